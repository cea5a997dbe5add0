/* What `redial explain` is asked, read from its arguments. */
#pragma once

#include "shim/policy/verdict.h"

struct question {
    const char *url;
    const char *config_path; /* NULL for the defaults */
    const char *method;
    const char *program;
    const char **headers;
    size_t header_count;
    int64_t timeout_ms; /* the program's own, or 0 */
    int status, code;   /* at most one is not 0 */
    char *reply_headers;
    const char *reply_body;
};

/* False if there is nothing to answer, after help or a usage error. Free it either way. */
bool question_read(struct question *question, int argc, char **argv, int *exit_code);
void question_free(struct question *question);
