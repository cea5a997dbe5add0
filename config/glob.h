/* Shell patterns in which `*` crosses `/`, and an index that finds those that match a text. */
#pragma once

#include "config/trie.h"
#include "shim/policy/span.h"

/* Any number of patterns. Starts zeroed.
 *
 * A pattern is filed under the plain text that it starts with, then under the plain text that it
 * ends with, then under the longest plain text between its stars. So a look-up tries only the
 * patterns of which that much already fits. */
struct glob_index {
    struct trie heads;
};

/* Where this pattern's value is kept, which holds NULL for a new pattern; or NULL without memory.
 * The pattern must outlive the index. */
void **glob_index_slot(struct glob_index *index, struct arena *arena, const char *pattern);

typedef void glob_visitor(const void *value, void *context);

/* Visits the value of each pattern that matches, in no order and perhaps more than once. A NUL
 * follows the text. */
void glob_index_visit(const struct glob_index *index, struct span text, glob_visitor *visitor,
                      void *context);
