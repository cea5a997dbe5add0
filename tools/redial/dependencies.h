/* Follows a program's shared libraries as the loader would, without asking the loader: even ldd can
 * run code from the file. */
#pragma once

#include "tools/redial/binary.h"

/* The first library of each kind, or NULL. */
struct dependencies {
    char *calls_libcurl;
    char *embeds_libcurl;
    char *may_open_libcurl;
    char *not_found;
};

/* `path` has its links resolved. */
struct dependencies dependencies_survey(const struct binary *program, const char *path);
void dependencies_free(struct dependencies *dependencies);
