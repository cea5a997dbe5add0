/* Turns a file's text, as people and their editors save it, into headings and entries. */
#pragma once

#include "config/faults.h"

enum { CONFIG_MAX_LINE_BYTES = 4096 };

/* The strings may be changed, and last until the call returns. Their line is in the faults. */
struct reader_events {
    void (*heading)(void *user, char *name); /* NULL after a fault in the heading */
    void (*entry)(void *user, char *key, char *value);
    void (*bad_line)(void *user); /* after a fault in any other line */
    void *user;
};

/* Writes into `text`, which has a NUL at `length`. */
void reader_run(char *text, size_t length, struct faults *faults,
                const struct reader_events *events);

/* Whether there is nothing but white space. */
bool reader_is_empty(const char *text, size_t length);
