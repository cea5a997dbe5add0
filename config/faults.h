/* Tells the caller of a load what is wrong, and where. */
#pragma once

#include "config/config.h"

struct faults {
    config_fault_handler *handler;
    void *user;
    const char *file;
    unsigned line; /* being read; 0 for the whole file */
    unsigned count;
};

/* Reports a fault on the current line. Returns false, so that a parser can return the call. */
bool faults_add(struct faults *faults, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
