/* A radix tree from strings to pointers, which finds every key that a text starts or ends with. */
#pragma once

#include <stdint.h>

#include "config/arena.h"

enum trie_direction { TRIE_BACKWARD = -1, TRIE_FORWARD = 1 };

/* A zeroed node is an empty tree. One tree is always used in the same direction. */
struct trie {
    struct trie *children, *sibling;
    const char *label; /* borrowed from a key, and read in the tree's direction */
    uint32_t label_length;
    char first; /* of the label */
    void *value;
};

/* What is left of a key or text. */
struct trie_cursor {
    const char *at;
    size_t left;
    enum trie_direction step;
};

static inline struct trie_cursor trie_cursor(const char *text, size_t length,
                                             enum trie_direction step)
{
    return (struct trie_cursor){step == TRIE_BACKWARD && length ? text + length - 1 : text, length,
                                step};
}

/* Where the key's value is kept, which holds NULL for a new key; or NULL without memory. The key
 * must outlive the tree. */
void **trie_slot(struct trie *root, struct arena *arena, struct trie_cursor key);

/* The next node down whose key the text goes on with, or NULL. */
static inline const struct trie *trie_descend(const struct trie *node, struct trie_cursor *text)
{
    node = node->children;
    if (!node || !text->left)
        return NULL;
    char first = *text->at;
    while (node->first != first)
        if (!(node = node->sibling))
            return NULL;
    size_t length = node->label_length;
    if (length > text->left)
        return NULL;
    size_t back = text->step == TRIE_BACKWARD ? length - 1 : 0;
    if (length > 1 && __builtin_memcmp(node->label - back, text->at - back, length) != 0)
        return NULL;
    text->left -= length;
    if (text->left)
        text->at += (ptrdiff_t)length * text->step;
    return node;
}
