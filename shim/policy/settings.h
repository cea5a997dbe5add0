/* What one rule of the config says. Immutable once loaded, and owned by its config. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum failure_class {
    CLASS_TRANSIENT,
    CLASS_THROTTLED,
    CLASS_TIMEOUT,
    CLASS_AMBIGUOUS,
    CLASS_PERSISTENT,
    CLASS_COUNT
};

/* In order of strength. */
enum mode { MODE_OFF, MODE_OBSERVE, MODE_ENFORCE };
enum backoff { BACKOFF_EXPONENTIAL, BACKOFF_FIXED };
enum jitter { JITTER_NONE, JITTER_FULL, JITTER_EQUAL, JITTER_ADDITIVE, JITTER_DECORRELATED };
enum idempotent { IDEMPOTENT_AUTO, IDEMPOTENT_YES, IDEMPOTENT_NO };
/* The values are syslog's. */
enum log_level { LEVEL_ERR = 3, LEVEL_WARNING, LEVEL_NOTICE, LEVEL_INFO };

enum { INHERIT = -1 };

/* One class's own limits. Each is INHERIT where the rule's general one applies. */
struct class_shape {
    int32_t attempts;
    int64_t base_delay_ms;
    int64_t max_delay_ms;
};

enum move_kind { MOVE_BODY, MOVE_HEADER, MOVE_STATUS, MOVE_ERROR };

/* Moves some failures into a class. A rule's list ends in that of [default]. */
struct class_move {
    const struct class_move *next;
    enum move_kind kind;
    enum failure_class to;
    bool in_default;  /* written in [default], so any move of the rule itself outranks it */
    int first, last;  /* statuses, or CURLcodes for MOVE_ERROR */
    const char *text; /* the header's name, or what to find in the body */
    const char *glob; /* for the header's value; NULL takes any */
};

struct status_range {
    const struct status_range *next;
    int first, last;
};

struct word_list {
    const char *const *words;
    size_t count;
};

struct budget {
    bool enabled;
    uint32_t tokens;
    uint32_t ratio_millitokens;
    uint32_t refill_millitokens_per_s;
};

struct settings {
    const char *rule_name;
    enum mode mode; /* as it holds here: after enabled, rollout and REDIAL_MODE */

    int32_t attempts;
    int64_t max_time_ms;
    enum backoff backoff;
    enum jitter jitter;
    int64_t base_delay_ms;
    int64_t max_delay_ms;
    struct class_shape shapes[CLASS_COUNT];
    const struct class_move *moves;
    struct budget budget;

    struct word_list key_headers;
    enum idempotent idempotent;
    bool inject_key;
    bool retry_keyless_unsent;
    const struct status_range *retry_keyless_statuses;

    int64_t attempt_timeout_ms; /* 0 for none */
    int64_t stall_timeout_ms;   /* 0 for none */
    size_t replay_limit_bytes;
    bool resume;

    enum log_level log_level;
    bool log_path;
};
