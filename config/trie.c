#include "config/trie.h"

static uint32_t shared_length(const struct trie *node, struct trie_cursor key)
{
    uint32_t length = 0;
    for (ptrdiff_t i = 0;
         length < node->label_length && length < key.left && node->label[i] == key.at[i];
         i += key.step)
        length++;
    return length;
}

/* Puts a new node in the place of `*link`, with the first `length` bytes of its label. */
static bool split(struct trie **link, uint32_t length, enum trie_direction step,
                  struct arena *arena)
{
    struct trie *lower = *link;
    struct trie *upper = arena_take(arena, sizeof *upper);
    if (!upper)
        return false;
    *upper = (struct trie){lower, lower->sibling, lower->label, length, lower->first, NULL};
    lower->sibling = NULL;
    lower->label += (ptrdiff_t)length * step;
    lower->label_length -= length;
    lower->first = *lower->label;
    *link = upper;
    return true;
}

void **trie_slot(struct trie *root, struct arena *arena, struct trie_cursor key)
{
    struct trie *node = root;
    while (key.left) {
        struct trie **link = &node->children;
        while (*link && (*link)->first != *key.at)
            link = &(*link)->sibling;
        if (!*link) {
            struct trie *leaf = *link = arena_take(arena, sizeof *leaf);
            if (!leaf)
                return NULL;
            *leaf = (struct trie){NULL, NULL, key.at, (uint32_t)key.left, *key.at, NULL};
            return &leaf->value;
        }
        uint32_t length = shared_length(*link, key);
        if (length < (*link)->label_length && !split(link, length, key.step, arena))
            return NULL;
        node = *link;
        key.left -= length;
        if (key.left)
            key.at += (ptrdiff_t)length * key.step;
    }
    return &node->value;
}
