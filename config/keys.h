/* Every key, described once. Parsing, defaults, scopes and suggestions all come from this table,
 * and a test holds docs/configuration.md to it. */
#pragma once

#include "config/section.h"

enum key_scope {
    SCOPE_ANY,
    SCOPE_DEFAULT,
    SCOPE_RULE,
    SCOPE_MATCHER, /* in a rule too, which needs one at least */
};

enum key_type {
    /* One word or number. */
    TYPE_FLAG,
    TYPE_MODE,
    TYPE_BACKOFF,
    TYPE_JITTER,
    TYPE_IDEMPOTENT,
    TYPE_LOG_LEVEL,
    TYPE_ATTEMPTS,
    TYPE_DURATION,
    TYPE_TIMEOUT,
    TYPE_SIZE,
    TYPE_PERCENT,
    TYPE_BUDGET,
    TYPE_RATIO,
    TYPE_RATE,
    /* A place. */
    TYPE_LOG,
    TYPE_STATE,
    /* A list. */
    TYPE_HOSTS,
    TYPE_PATHS,
    TYPE_METHODS,
    TYPE_PROGRAMS,
    TYPE_HEADER_NAMES,
    /* Failures. */
    TYPE_KEYLESS,
    TYPE_MOVE_STATUS,
    TYPE_MOVE_ERROR,
    TYPE_MOVE_HEADER,
    TYPE_MOVE_BODY,
};

/* Holds no pointer, so that a program which never uses libcurl has none to relocate. */
struct key {
    char name[24];
    char fallback[36]; /* the default, as a file would give it; empty if there is none */
    enum key_type type;
    enum key_scope scope;
    uint16_t offset, size;    /* of its field in struct section */
    enum failure_class class; /* that a move leads to */
};

enum { KEY_COUNT = 60 };

extern const struct key config_keys[KEY_COUNT];

/* Both take a name in lower case. key_find returns NULL for an unknown one. */
const struct key *key_find(const char *name);
const struct key *key_nearest(const char *name);

bool key_may_repeat(const struct key *key);
