/* A handle under test, and the random options that it is given. */
#pragma once

#include <curl/curl.h>

#include "tests/differential/dice.h"

/* The rules of the test's config. Each but the first is chosen by a path on the second port. */
enum rule { RULE_NONE, RULE_BODY, RULE_SMALL, RULE_LIMITS, RULE_OBSERVE, RULE_OFF, RULE_COUNT };

struct subject {
    CURL *easy;
    /* What the player must know of its options: */
    enum rule rule;
    long auth; /* 0 until it has had credentials */
    int output_changes;
    bool has_old_credentials, has_url_object, made_referers, limits_size, has_proxy, resumes;
    bool splits_reads;
    bool shows_progress, has_progress_callback;
    bool has_header_callback, echoes_headers, hides_connect;
};

extern const char *ports[2];
extern char error_buffer[CURL_ERROR_SIZE];

/* For a new handle, or one that has been reset. */
void subject_start(struct subject *subject, struct dice *dice);
void subject_set_any(struct subject *subject, struct dice *dice);
/* An option that a program may change from inside a callback. */
void subject_set_live(struct subject *subject, struct dice *dice, bool reading);

/* Frees the lists, forms and URLs that options pointed to, once the handles are gone. */
void subjects_free_values(void);
