/* A config file's bytes. */
#pragma once

#include <sys/stat.h>

#include "config/faults.h"

enum { CONFIG_MAX_FILE_BYTES = 1 << 20 };

struct config_file {
    char *text; /* from malloc, with a NUL after the last byte */
    size_t length;
    struct stat status; /* from before the read */
};

/* Reads the whole file, without blocking on a pipe or a terminal. Returns 0, or an
 * errno value for config_file_report. */
int config_file_read(const char *path, struct config_file *file);

void config_file_report(struct faults *faults, int error);

/* Whether the error means that there is no such file, as against one that cannot be read. */
bool config_file_is_absent(int error);
