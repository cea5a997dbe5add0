/* Loads a config from text, for the config_* suites. */
#pragma once

#include <criterion/criterion.h>

#include "config/config.h"
#include "tests/support/bytes.h"
#include "tests/support/check.h"

struct loaded {
    struct config *config;
    const char *faults; /* "LINE: message\n" for each */
    int fault_count;
};

/* The configs live until the process ends. A NULL context is that of a program called "app". */
struct loaded load_file(const char *path, const struct config_context *context);
struct loaded load_bytes(const char *text, size_t size, const struct config_context *context);

/* These fail the test on any fault. */
const struct config *load_good(const char *text);
const struct config *load_good_for(const char *text, struct config_context context);

const struct settings *settings_for(const struct config *config, const char *method,
                                    const char *url);

/* The same numbers in every run. */
unsigned draw_below(unsigned limit);
#define DRAW(choices) ((choices)[draw_below(COUNT_OF(choices))])
