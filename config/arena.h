/* Memory that is taken piece by piece and freed at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct arena {
    struct arena_block *blocks;
    size_t free_bytes; /* in the newest block */
    bool exhausted;    /* some call has returned NULL */
};

/* Zeroed memory, or NULL. */
void *arena_take(struct arena *arena, size_t bytes);

/* A copy that ends in NUL, or NULL. */
char *arena_copy(struct arena *arena, const char *text, size_t length);

void arena_free(struct arena *arena);
