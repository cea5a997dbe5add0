/* The program's request headers with redial's own among them. The program's list is not touched. */
#pragma once

#include "shim/policy/span.h"

struct handle;

struct added_header {
    const char *name;
    struct span value;
};

/* Gives the call a key if its request wants one. If that fails, the request is keyless. */
void header_list_inject_key(struct handle *handle);

/* The program can edit its list in place, with no setopt to show it. A write's key could then
 * appear or change between attempts, so its list is noted at the start and compared. */
void header_list_note(struct handle *handle);
bool header_list_was_edited(const struct handle *handle);

/* Hands libcurl a list with the call's key and its resume's range. False if memory ran out. */
bool header_list_apply(struct handle *handle);
