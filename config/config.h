/* A loaded policy file. Immutable, so any thread may read it. */
#pragma once

#include "shim/log/log.h"
#include "shim/policy/settings.h"
#include "shim/policy/url.h"
#include "shim/state/account.h"

#define CONFIG_DEFAULT_PATH "/etc/redial/redial.ini"

struct config;

/* Who is asking. A config is loaded for one program on one machine. */
struct config_context {
    const char *program;
    const char *rollout_id; /* NULL for the host name */
    const char *mode;       /* REDIAL_MODE, REDIAL_LOG and REDIAL_STATE, or NULL */
    const char *log;
    const char *state;
};

/* This process's name and variables. */
struct config_context config_context_of_process(void);

/* `line` is 0 for a fault of the whole file. */
typedef void config_fault_handler(void *user, const char *file, unsigned line, const char *message);

/* Reports every fault, and returns NULL if there was one. A NULL `path` gives the defaults. */
struct config *config_load(const char *path, const struct config_context *context,
                           config_fault_handler *on_fault, void *user);
void config_free(struct config *config);

/* REDIAL_CONFIG, else the default file if there is one, else NULL. */
const char *config_path_of_process(void);

/* The first matching rule, else [default]. `path` comes from url_path. */
const struct settings *config_match(const struct config *config, const struct origin *origin,
                                    const char *method, const char *path);

/* What config_match gives every request to this origin, or NULL if method or path decides. */
const struct settings *config_match_origin(const struct config *config,
                                           const struct origin *origin);

const struct settings *config_defaults(const struct config *config);
bool config_enabled(const struct config *config);
const struct log_target *config_log(const struct config *config);
const struct state_options *config_state(const struct config *config);
