/* Rules with the same hosts form a group. One index leads from the request's host to its groups,
 * and each group's own index from the path to its rules. Of those, the first in the file wins. */
#include "config/rules.h"

#include <fnmatch.h>
#include <string.h>
#include <utlist.h>

#include "config/hosts.h"

struct candidate {
    struct candidate *prev, *next; /* in the order of the file */
    uint32_t order;
    const struct section *rule;
};

struct group {
    struct candidate first;
    struct glob_index by_path; /* to a list of candidates */
};

struct group_link {
    const struct group_link *next;
    const struct group *group;
};

struct search {
    const char *method;
    struct span path;
    uint32_t order; /* of the best rule so far */
    const struct section *rule;
};

static const struct word_list *or_everything(const struct word_list *patterns)
{
    static const char *const star[] = {"*"};
    static const struct word_list everything = {star, 1};
    return patterns->count ? patterns : &everything;
}

static bool program_matches(const struct word_list *patterns, const char *program)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->words[i], program, 0) == 0)
            return true;
    return !patterns->count;
}

static bool link_host(struct rules *rules, struct arena *arena, const char *host,
                      const struct group *group)
{
    struct glob_index *index = host_has_port(host) ? &rules->by_name_and_port : &rules->by_name;
    void **slot = glob_index_slot(index, arena, host);
    struct group_link *link = arena_take(arena, sizeof *link);
    if (!slot || !link)
        return false;
    *link = (struct group_link){*slot, group};
    *slot = link;
    return true;
}

/* A tree of trees, one level for each host in the list. */
static void **group_slot(struct rules *rules, struct arena *arena, const struct word_list *hosts)
{
    struct trie *level = &rules->groups;
    for (size_t i = 0; i < hosts->count; i++) {
        const char *host = hosts->words[i];
        void **slot = trie_slot(level, arena, trie_cursor(host, strlen(host), TRIE_FORWARD));
        if (slot && !*slot)
            *slot = arena_take(arena, sizeof *level);
        if (!slot || !*slot)
            return NULL;
        level = *slot;
    }
    return &level->value;
}

static struct group *group_of(struct rules *rules, struct arena *arena, struct candidate candidate)
{
    const struct word_list *hosts = or_everything(&candidate.rule->hosts);
    void **slot = group_slot(rules, arena, hosts);
    if (!slot || *slot)
        return slot ? *slot : NULL;
    struct group *group = *slot = arena_take(arena, sizeof *group);
    if (!group)
        return NULL;
    group->first = candidate;
    for (size_t i = 0; i < hosts->count; i++)
        if (!link_host(rules, arena, hosts->words[i], group))
            return NULL;
    return group;
}

static bool link_path(struct group *group, struct arena *arena, const char *path,
                      struct candidate candidate)
{
    void **slot = glob_index_slot(&group->by_path, arena, path);
    struct candidate *copy = arena_take(arena, sizeof *copy);
    if (!slot || !copy)
        return false;
    *copy = candidate;
    struct candidate *list = *slot;
    DL_APPEND(list, copy);
    *slot = list;
    return true;
}

static bool host_decides(const struct section *rule)
{
    return !rule->paths.count && !rule->methods.count;
}

bool rules_add(struct rules *rules, struct arena *arena, const struct section *rule,
               const char *program)
{
    if (!program_matches(&rule->programs, program))
        return true;
    struct candidate candidate = {.order = rules->count++, .rule = rule};
    struct group *group = group_of(rules, arena, candidate);
    if (!group)
        return false;
    if (host_decides(group->first.rule))
        return true;
    const struct word_list *paths = or_everything(&rule->paths);
    for (size_t i = 0; i < paths->count; i++)
        if (!link_path(group, arena, paths->words[i], candidate))
            return false;
    return true;
}

static void visit_hosts(const struct rules *rules, const struct origin *origin, glob_visitor *visit,
                        struct search *search)
{
    const char *name = origin->text + origin->host_offset;
    const char *port = name + origin->host_length;
    size_t length = origin->host_length - (port[-1] == '.' ? 1U : 0U);
    char text[ORIGIN_TEXT_BYTES];
    memcpy(text, name, length);
    text[length] = '\0';
    glob_index_visit(&rules->by_name, (struct span){text, length}, visit, search);
    if (rules->by_name_and_port.heads.children || rules->by_name_and_port.heads.value) {
        length = (size_t)(stpcpy(text + length, port) - text);
        glob_index_visit(&rules->by_name_and_port, (struct span){text, length}, visit, search);
    }
}

/* Patterns are in upper case. */
static bool method_matches(const char *pattern, const char *method)
{
    for (size_t i = 0;; i++) {
        char wanted = pattern[i];
        if (wanted == '*' || wanted == '?' || wanted == '[')
            return fnmatch(pattern + i, method + i, FNM_CASEFOLD) == 0;
        if (wanted != (method[i] >= 'a' && method[i] <= 'z' ? method[i] - 0x20 : method[i]))
            return false;
        if (!wanted)
            return true;
    }
}

static bool any_method_matches(const struct word_list *patterns, const char *method)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (method_matches(patterns->words[i], method))
            return true;
    return !patterns->count;
}

static void choose(struct search *search, const struct candidate *candidate)
{
    search->order = candidate->order;
    search->rule = candidate->rule;
}

static void try_candidates(const void *list, void *context)
{
    struct search *search = context;
    for (const struct candidate *each = list; each && each->order < search->order;
         each = each->next)
        if (any_method_matches(&each->rule->methods, search->method))
            choose(search, each);
}

static void try_groups(const void *list, void *context)
{
    struct search *search = context;
    for (const struct group_link *link = list; link; link = link->next) {
        const struct group *group = link->group;
        if (group->first.order >= search->order)
            continue;
        if (!search->method || host_decides(group->first.rule))
            choose(search, &group->first);
        else
            glob_index_visit(&group->by_path, search->path, try_candidates, search);
    }
}

const struct settings *rules_match(const struct rules *rules, const struct origin *origin,
                                   const char *method, const char *path,
                                   const struct settings *otherwise)
{
    struct search search = {method, span_of(path), UINT32_MAX, NULL};
    visit_hosts(rules, origin, try_groups, &search);
    return search.rule ? &search.rule->settings : otherwise;
}

const struct settings *rules_match_origin(const struct rules *rules, const struct origin *origin,
                                          const struct settings *otherwise)
{
    struct search search = {.order = UINT32_MAX}; /* without a method, only hosts are compared */
    if (rules->count)
        visit_hosts(rules, origin, try_groups, &search);
    if (!search.rule)
        return otherwise;
    return host_decides(search.rule) ? &search.rule->settings : NULL;
}
