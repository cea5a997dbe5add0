#include "config/config.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "config/file.h"
#include "config/parse.h"
#include "config/rules.h"
#include "config/sections.h"
#include "config/values.h"
#include "shim/process/process.h"

struct config {
    struct arena arena; /* holds all of it */
    const struct section *defaults;
    struct rules rules;
};

struct config_context config_context_of_process(void)
{
    return (struct config_context){.program = process_name(),
                                   .rollout_id = process_variable(VARIABLE_ROLLOUT_ID),
                                   .mode = process_variable(VARIABLE_MODE),
                                   .log = process_variable(VARIABLE_LOG),
                                   .state = process_variable(VARIABLE_STATE)};
}

const char *config_path_of_process(void)
{
    const char *named = process_variable(VARIABLE_CONFIG);
    if (named)
        return named;
    int saved_errno = errno;
    struct stat status;
    bool absent = stat(CONFIG_DEFAULT_PATH, &status) != 0 && config_file_is_absent(errno);
    errno = saved_errno;
    return absent ? NULL : CONFIG_DEFAULT_PATH;
}

/* Reads a variable as the key that it stands for, with any fault under the variable's name. */
static void read_variable(const char *name, const char *value, const char *key_name,
                          struct section *section, struct arena *arena, struct faults *faults)
{
    char *text = value ? arena_copy(arena, value, strlen(value)) : NULL;
    if (!text)
        return;
    struct key key = *key_find(key_name);
    stpcpy(key.name, name);
    struct faults own = {faults->handler, faults->user, name, 0, 0};
    value_assign(&(struct assignment){&key, section, arena, &own}, text);
    faults->count += own.count;
}

/* Returns the strongest mode that the variables and the kill switch leave. */
static enum mode apply_variables(const struct config_context *context, struct section *defaults,
                                 struct arena *arena, struct faults *faults)
{
    struct section ceiling = {.settings.mode = MODE_ENFORCE};
    read_variable("REDIAL_MODE", context->mode, "mode", &ceiling, arena, faults);
    read_variable("REDIAL_LOG", context->log, "log", defaults, arena, faults);
    read_variable("REDIAL_STATE", context->state, "state", defaults, arena, faults);
    defaults->state.log = &defaults->log;
    return defaults->enabled ? ceiling.settings.mode : MODE_OFF;
}

/* The machine's fixed place in the queue, below ROLLOUT_ALL. All rules share it, so the same
 * machines go first each time. Changing the hash would reshuffle every fleet. */
static uint32_t rollout_place(const char *id)
{
    char host_name[HOST_NAME_MAX + 1] = "";
    if (!id && gethostname(host_name, sizeof host_name - 1) != 0)
        return ROLLOUT_ALL - 1;
    id = id ? id : host_name;
    return (uint32_t)(XXH64(id, strlen(id), 0) % ROLLOUT_ALL);
}

static void settle_modes(struct section *sections, enum mode ceiling, const char *rollout_id)
{
    uint32_t place = ROLLOUT_ALL; /* until it is needed, since it costs a system call */
    for (struct section *section = sections; section; section = section->next) {
        enum mode *mode = &section->settings.mode;
        if (*mode > ceiling)
            *mode = ceiling;
        if (*mode != MODE_ENFORCE || section->rollout == ROLLOUT_ALL)
            continue;
        if (place == ROLLOUT_ALL)
            place = rollout_place(rollout_id);
        if (place >= section->rollout)
            *mode = MODE_OBSERVE;
    }
}

static struct config *build(char *text, size_t length, const struct config_context *context,
                            struct arena *arena, struct faults *faults)
{
    struct config *config = arena_take(arena, sizeof *config);
    struct section *defaults = sections_read(text, length, arena, faults);
    if (arena->exhausted)
        return NULL;
    enum mode ceiling = apply_variables(context, defaults, arena, faults);
    if (faults->count)
        return NULL;
    settle_modes(defaults, ceiling, context->rollout_id);
    config->defaults = defaults;
    for (const struct section *rule = defaults->next; rule; rule = rule->next)
        if (!rules_add(&config->rules, arena, rule, context->program ? context->program : ""))
            return NULL;
    return arena->exhausted ? NULL : config;
}

struct config *config_parse(char *text, size_t length, const struct config_context *context,
                            struct faults *faults, bool *may_pass)
{
    struct arena arena = {0};
    struct config *config = build(text, length, context, &arena, faults);
    faults->line = 0;
    *may_pass = arena.exhausted;
    if (arena.exhausted)
        faults_add(faults, "out of memory");
    if (config)
        config->arena = arena;
    else
        arena_free(&arena);
    return config;
}

struct config *config_load(const char *path, const struct config_context *context,
                           config_fault_handler *on_fault, void *user)
{
    struct faults faults = {on_fault, user, path ? path : CONFIG_DEFAULT_PATH, 0, 0};
    bool may_pass;
    if (!path)
        return config_parse((char[1]){0}, 0, context, &faults, &may_pass);
    struct config_file file;
    int error = config_file_read(path, &file);
    if (error) {
        config_file_report(&faults, error);
        return NULL;
    }
    struct config *config = config_parse(file.text, file.length, context, &faults, &may_pass);
    free(file.text);
    return config;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    struct arena arena = config->arena;
    arena_free(&arena);
}

const struct settings *config_match(const struct config *config, const struct origin *origin,
                                    const char *method, const char *path)
{
    return rules_match(&config->rules, origin, method, path, config_defaults(config));
}

const struct settings *config_match_origin(const struct config *config, const struct origin *origin)
{
    return rules_match_origin(&config->rules, origin, config_defaults(config));
}

const struct settings *config_defaults(const struct config *config)
{
    return &config->defaults->settings;
}

bool config_enabled(const struct config *config)
{
    return config->defaults->enabled;
}

const struct log_target *config_log(const struct config *config)
{
    return &config->defaults->log;
}

const struct state_options *config_state(const struct config *config)
{
    return &config->defaults->state;
}
