/* Reads a key's value into its section. */
#pragma once

#include "config/arena.h"
#include "config/faults.h"
#include "config/keys.h"

struct assignment {
    const struct key *key;
    struct section *section;
    struct arena *arena;
    struct faults *faults;
};

/* Writes into `text`. A bad value is reported, and a lack of memory shows in the arena. */
void value_assign(const struct assignment *to, char *text);

/* The rest is for the readers of each family of types. */

void value_assign_scalar(const struct assignment *to, char *text);
void value_assign_list(const struct assignment *to, char *text);
void value_assign_failures(const struct assignment *to, char *text);

static inline void *value_field(const struct assignment *to)
{
    return (char *)to->section + to->key->offset;
}

/* Reports "KEY: 'TEXT' CAUSE", and returns false. */
bool value_refuse(const struct assignment *to, const char *text, const char *cause);

bool value_is(const char *text, const char *word); /* in any letter case */
bool value_is_none(const char *text);              /* or off, or the like */
