#include "config/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A small file fits the first block. The later ones stay under malloc's threshold for mmap. */
enum { FIRST_BLOCK_BYTES = 4096, BLOCK_BYTES = 32768 };

struct arena_block {
    struct arena_block *next;
    int64_t words[];
};

void *arena_take(struct arena *arena, size_t bytes)
{
    bytes = (bytes / sizeof(int64_t) + (bytes % sizeof(int64_t) || !bytes)) * sizeof(int64_t);
    if (bytes > arena->free_bytes) {
        size_t capacity = arena->blocks ? BLOCK_BYTES : FIRST_BLOCK_BYTES;
        if (capacity < bytes)
            capacity = bytes;
        struct arena_block *block = calloc(1, sizeof *block + capacity);
        if (!block) {
            arena->exhausted = true;
            return NULL;
        }
        block->next = arena->blocks;
        arena->blocks = block;
        arena->free_bytes = capacity;
    }
    arena->free_bytes -= bytes;
    return (char *)arena->blocks->words + arena->free_bytes;
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_take(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}
