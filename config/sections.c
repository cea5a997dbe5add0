#include "config/sections.h"

#include <string.h>

#include "config/reader.h"
#include "config/text.h"
#include "config/trie.h"
#include "config/values.h"

enum {
    MAX_NAME_BYTES = 255,
    MAX_FAULTS_WITH_HINTS = 1000, /* hints for a whole file of junk would stall a transfer */
};

struct builder {
    struct arena *arena;
    struct faults *faults;
    struct section *defaults;
    struct section *last; /* of the list */
    struct trie by_name;  /* in lower case */

    struct section *current; /* NULL before the first heading */
    unsigned key_lines[KEY_COUNT];
    bool has_matcher; /* or a line that may have been meant as one */
    /* Takes the keys under a bad heading. They are checked, but their scope is unknown. */
    struct section discarded;
};

static uint64_t key_bit(const struct key *key)
{
    return UINT64_C(1) << (key - config_keys);
}

static struct section *new_section(struct arena *arena, const char *name)
{
    struct section *section = arena_take(arena, sizeof *section);
    if (section) {
        section->settings.rule_name = name;
        section->moves_end = &section->settings.moves;
    }
    return section;
}

static void report_at_heading(struct builder *builder, const struct section *rule,
                              const char *cause)
{
    unsigned line = builder->faults->line;
    builder->faults->line = rule->line;
    faults_add(builder->faults, "rule [%.80s] %s", rule->settings.rule_name, cause);
    builder->faults->line = line;
}

static void close_section(struct builder *builder)
{
    const struct section *section = builder->current;
    if (section && section != &builder->discarded && !section->is_default && !builder->has_matcher)
        report_at_heading(builder, section,
                          "has no matcher; give it a host, path, method or program, or name it "
                          "[default]");
    builder->has_matcher = false;
}

static struct section *add_rule(struct builder *builder, const char *name)
{
    struct section *rule =
        new_section(builder->arena, arena_copy(builder->arena, name, strlen(name)));
    if (!rule || !rule->settings.rule_name)
        return NULL;
    builder->last->next = rule;
    builder->last = rule;
    return rule;
}

/* NULL after a fault, or without memory. */
static struct section *open_section(struct builder *builder, const char *name)
{
    size_t length = strlen(name);
    if (length > MAX_NAME_BYTES) {
        faults_add(builder->faults, "the section's name is longer than the limit of 255 bytes");
        return NULL;
    }
    char *folded = arena_copy(builder->arena, name, length);
    void **slot = folded ? trie_slot(&builder->by_name, builder->arena,
                                     trie_cursor(text_lower(folded), length, TRIE_FORWARD))
                         : NULL;
    if (!slot)
        return NULL;
    struct section *section = *slot;
    if (section) {
        faults_add(builder->faults, "section [%.80s] is given twice, first on line %u", name,
                   section->line);
        return NULL;
    }
    section = strcmp(folded, "default") == 0 ? builder->defaults : add_rule(builder, name);
    if (section)
        section->line = builder->faults->line;
    *slot = section;
    return section;
}

static void discard_keys(struct builder *builder)
{
    builder->discarded = (struct section){.moves_end = &builder->discarded.settings.moves};
    builder->current = &builder->discarded;
}

static void take_heading(void *user, char *name)
{
    struct builder *builder = user;
    close_section(builder);
    builder->current = name ? open_section(builder, name) : NULL;
    if (!builder->current)
        discard_keys(builder);
}

static void take_bad_line(void *user)
{
    struct builder *builder = user;
    builder->has_matcher = true;
}

static void report_unknown_key(struct builder *builder, const char *name)
{
    if (builder->faults->count >= MAX_FAULTS_WITH_HINTS) {
        faults_add(builder->faults, "unknown key '%.80s'", name);
        return;
    }
    const struct key *nearest = key_nearest(name);
    bool persistent = strncmp(name, "persistent.", strlen("persistent.")) == 0;
    bool shape = persistent && (strstr(name, "attempts") || strstr(name, "delay"));
    faults_add(builder->faults, "unknown key '%.80s'%s; the nearest valid key is '%s'", name,
               shape ? ", since persistent failures are never retried" : "", nearest->name);
    builder->has_matcher |= nearest->scope == SCOPE_MATCHER;
}

static bool check_place(struct builder *builder, const struct key *key)
{
    const struct section *section = builder->current;
    if ((section->given & key_bit(key)) && !key_may_repeat(key))
        return faults_add(builder->faults, "%s is given twice in this section, first on line %u",
                          key->name, builder->key_lines[key - config_keys]);
    if (section == &builder->discarded || key->scope == SCOPE_ANY ||
        section->is_default == (key->scope == SCOPE_DEFAULT))
        return true;
    return faults_add(builder->faults, "%s is allowed only in %s", key->name,
                      section->is_default ? "a rule, not in [default]"
                                          : "[default], not in a rule");
}

static void take_entry(void *user, char *name, char *value)
{
    struct builder *builder = user;
    if (!builder->current) {
        faults_add(builder->faults, "'%.80s' is outside any section; put [default] above it", name);
        discard_keys(builder);
    }
    const struct key *key = key_find(text_lower(name));
    if (!key) {
        report_unknown_key(builder, name);
        return;
    }
    if (!check_place(builder, key))
        return;
    builder->current->given |= key_bit(key);
    builder->key_lines[key - config_keys] = builder->faults->line;
    builder->has_matcher |= key->scope == SCOPE_MATCHER;
    value_assign(&(struct assignment){key, builder->current, builder->arena, builder->faults},
                 value);
}

static struct section *new_defaults(struct arena *arena)
{
    struct section *defaults = new_section(arena, "default");
    if (!defaults)
        return NULL;
    defaults->is_default = true;
    defaults->state.shared = true;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        defaults->settings.shapes[i] = (struct class_shape){INHERIT, INHERIT, INHERIT};
    return defaults;
}

static void assign_fallbacks(struct builder *builder)
{
    for (const struct key *key = config_keys; key < config_keys + KEY_COUNT; key++) {
        if (!*key->fallback || (builder->defaults->given & key_bit(key)))
            continue;
        char text[sizeof key->fallback];
        memcpy(text, key->fallback, sizeof text);
        value_assign(&(struct assignment){key, builder->defaults, builder->arena, builder->faults},
                     text);
    }
}

/* Starts from [default], and puts back what the rule gave itself. */
static void inherit(struct section *rule, const struct section *defaults)
{
    *rule->moves_end = defaults->settings.moves;
    const struct section own = *rule;
    rule->settings = defaults->settings;
    rule->settings.rule_name = own.settings.rule_name;
    rule->settings.moves = own.settings.moves;
    rule->rollout = defaults->rollout;
    for (uint64_t given = own.given; given; given &= given - 1) {
        const struct key *key = &config_keys[__builtin_ctzll(given)];
        memcpy((char *)rule + key->offset, (const char *)&own + key->offset, key->size);
    }
}

struct section *sections_read(char *text, size_t length, struct arena *arena, struct faults *faults)
{
    struct section *defaults = new_defaults(arena);
    if (!defaults)
        return NULL;
    struct builder builder = {
        .arena = arena, .faults = faults, .defaults = defaults, .last = defaults};
    reader_run(text, length, faults,
               &(struct reader_events){take_heading, take_entry, take_bad_line, &builder});
    close_section(&builder);
    assign_fallbacks(&builder);
    for (struct section *rule = defaults->next; rule && !arena->exhausted; rule = rule->next) {
        inherit(rule, defaults);
        if (rule->settings.inject_key && !rule->settings.key_headers.count)
            report_at_heading(&builder, rule, "has inject_key, but no key_headers to put a key in");
    }
    return defaults;
}
