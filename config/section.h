/* One section of the file, as the table of keys fills it in. */
#pragma once

#include "config/config.h"

enum { ROLLOUT_ALL = 100000 }; /* in thousandths of a percent */

struct section {
    struct settings settings;
    uint32_t rollout;

    /* In a rule only. An empty list matches everything. */
    struct word_list hosts, paths, methods, programs;

    /* In [default] only. */
    bool enabled;
    struct log_target log;
    struct state_options state;

    bool is_default;
    unsigned line;  /* of the heading */
    uint64_t given; /* a bit for each key */
    const struct class_move **moves_end;
    struct section *next;
};
