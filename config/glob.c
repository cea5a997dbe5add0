#include "config/glob.h"

#include <fnmatch.h>
#include <string.h>

/* Trying a bucket's patterns in turn is quicker if they are few, and bounds the cost of a long
 * text, in which a piece could be found over and over. */
enum { FEW_GLOBS = 4, LONG_TEXT_BYTES = 512 };

enum glob_kind {
    GLOB_PLAIN,
    GLOB_ONE_STAR,
    GLOB_STARS,
    GLOB_GENERAL, /* only these need fnmatch, which is slow in a multibyte locale */
};

/* A pattern, cut into a plain head, a middle, and a plain tail. */
struct glob {
    struct glob *next;            /* in its bucket */
    struct glob *next_with_piece; /* with the same longest piece */
    const char *pattern;
    uint16_t head_length, middle_length, tail_length;
    enum glob_kind kind;
    void *value;
};

/* The patterns that share a head and a tail. */
struct bucket {
    struct glob *globs;
    size_t count;
    struct trie by_middle;
    struct trie by_piece;
};

static struct glob analyse(const char *pattern)
{
    size_t length = strlen(pattern);
    size_t head = strcspn(pattern, "*?[\\");
    size_t end = length;
    while (end > head && !strchr("*?[]\\", pattern[end - 1]))
        end--;
    struct glob glob = {.pattern = pattern,
                        .head_length = (uint16_t)head,
                        .middle_length = (uint16_t)(end - head),
                        .tail_length = (uint16_t)(length - end)};
    if (head == length)
        glob.kind = GLOB_PLAIN;
    else if (strpbrk(pattern + head, "?[]\\"))
        glob.kind = GLOB_GENERAL;
    else
        glob.kind = end - head == 1 ? GLOB_ONE_STAR : GLOB_STARS;
    return glob;
}

/* Whether the pieces between the middle's stars come in order in the text. */
static bool pieces_fit(const struct glob *glob, struct span text)
{
    const char *piece = glob->pattern + glob->head_length + 1;
    const char *pieces_end = piece + glob->middle_length - 1;
    const char *at = text.data + glob->head_length;
    const char *end = text.data + text.length - glob->tail_length;
    while (piece < pieces_end) {
        size_t length = (size_t)(strchr(piece, '*') - piece);
        for (; length; at++) {
            at = memchr(at, *piece, (size_t)(end - at));
            if (!at || (size_t)(end - at) < length)
                return false;
            if (memcmp(at, piece, length) == 0)
                break;
        }
        at += length;
        piece += length + 1;
    }
    return true;
}

/* For a text that has the pattern's head and, after that, its tail. */
static bool middle_fits(const struct glob *glob, struct span text)
{
    if (glob->kind == GLOB_ONE_STAR)
        return true;
    if (glob->kind == GLOB_PLAIN)
        return text.length == glob->head_length;
    if (glob->kind == GLOB_STARS)
        return pieces_fit(glob, text);
    return fnmatch(glob->pattern, text.data, 0) == 0;
}

/* The zeroed object of `bytes` that a key leads to, made if need be. */
static void *find_or_make(struct trie *trie, struct arena *arena, struct trie_cursor key,
                          size_t bytes)
{
    void **slot = trie ? trie_slot(trie, arena, key) : NULL;
    if (slot && !*slot)
        *slot = arena_take(arena, bytes);
    return slot ? *slot : NULL;
}

/* The longest plain text between two stars, which any match must hold. It may be empty. */
static struct trie_cursor longest_piece(const struct glob *glob)
{
    const char *piece = glob->pattern + glob->head_length;
    const char *end = piece + glob->middle_length;
    struct trie_cursor longest = trie_cursor(piece, 0, TRIE_FORWARD);
    while (glob->kind == GLOB_STARS && piece < end) {
        size_t length = strcspn(piece, "*");
        if (length > longest.left)
            longest = trie_cursor(piece, length, TRIE_FORWARD);
        piece += length + 1;
    }
    return longest;
}

static bool bucket_add_glob(struct bucket *bucket, struct arena *arena, struct glob *glob)
{
    void **slot = trie_slot(&bucket->by_piece, arena, longest_piece(glob));
    if (!slot)
        return false;
    glob->next_with_piece = *slot;
    *slot = glob;
    glob->next = bucket->globs;
    bucket->globs = glob;
    bucket->count++;
    return true;
}

void **glob_index_slot(struct glob_index *index, struct arena *arena, const char *pattern)
{
    struct glob parts = analyse(pattern);
    const char *middle = pattern + parts.head_length;
    const char *tail = middle + parts.middle_length;
    struct trie *tails = find_or_make(
        &index->heads, arena, trie_cursor(pattern, parts.head_length, TRIE_FORWARD), sizeof *tails);
    struct bucket *bucket = find_or_make(
        tails, arena, trie_cursor(tail, parts.tail_length, TRIE_BACKWARD), sizeof *bucket);
    if (!bucket)
        return NULL;
    struct glob *glob =
        find_or_make(&bucket->by_middle, arena,
                     trie_cursor(middle, parts.middle_length, TRIE_FORWARD), sizeof *glob);
    if (!glob)
        return NULL;
    if (!glob->pattern) {
        *glob = parts;
        if (!bucket_add_glob(bucket, arena, glob))
            return NULL;
    }
    return &glob->value;
}

struct visit {
    struct span text;
    glob_visitor *visitor;
    void *context;
};

static void try_glob(const struct glob *glob, const struct visit *visit)
{
    if (middle_fits(glob, visit->text))
        visit->visitor(glob->value, visit->context);
}

static void try_piece(const struct trie *node, const struct visit *visit)
{
    for (const struct glob *glob = node->value; glob; glob = glob->next_with_piece)
        try_glob(glob, visit);
}

/* `middle` is the text between the bucket's head and tail. */
static void try_bucket(const struct bucket *bucket, struct span middle, const struct visit *visit)
{
    if (bucket->count <= FEW_GLOBS || middle.length > LONG_TEXT_BYTES) {
        for (const struct glob *glob = bucket->globs; glob; glob = glob->next)
            try_glob(glob, visit);
        return;
    }
    try_piece(&bucket->by_piece, visit);
    for (size_t i = 0; i < middle.length; i++) {
        struct trie_cursor rest = trie_cursor(middle.data + i, middle.length - i, TRIE_FORWARD);
        for (const struct trie *node = &bucket->by_piece; (node = trie_descend(node, &rest));)
            try_piece(node, visit);
    }
}

void glob_index_visit(const struct glob_index *index, struct span text, glob_visitor *visitor,
                      void *context)
{
    const struct visit visit = {text, visitor, context};
    struct trie_cursor front = trie_cursor(text.data, text.length, TRIE_FORWARD);
    for (const struct trie *head = &index->heads; head; head = trie_descend(head, &front)) {
        if (!head->value)
            continue;
        struct trie_cursor back = trie_cursor(front.at, front.left, TRIE_BACKWARD);
        for (const struct trie *tail = head->value; tail; tail = trie_descend(tail, &back))
            if (tail->value)
                try_bucket(tail->value, (struct span){front.at, back.left}, &visit);
    }
}
