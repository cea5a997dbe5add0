/* Finds the first rule that matches a request, in a time that does not grow with their number. */
#pragma once

#include "config/glob.h"
#include "config/section.h"

/* Starts zeroed. */
struct rules {
    struct glob_index by_name, by_name_and_port; /* each leads to a list of groups */
    struct trie groups;                          /* by their list of hosts */
    uint32_t count;
};

/* Adds a rule below the others, unless it is for another program. After a failure, which is for
 * lack of memory, the rules are unusable. */
bool rules_add(struct rules *rules, struct arena *arena, const struct section *rule,
               const char *program);

/* As config_match and config_match_origin, with `otherwise` for [default]. */
const struct settings *rules_match(const struct rules *rules, const struct origin *origin,
                                   const char *method, const char *path,
                                   const struct settings *otherwise);
const struct settings *rules_match_origin(const struct rules *rules, const struct origin *origin,
                                          const struct settings *otherwise);
