/* The dynamic linker: its list of loaded objects, and the dl* functions behind redial's own. */
#pragma once

#include <stdint.h>

#include "shim/real/object.h"

enum linker_call { LINKER_OPEN, LINKER_SYMBOL, LINKER_CLOSE, LINKER_CALL_COUNT };

typedef void *dlopen_function(const char *path, int flags);
typedef void *dlsym_function(void *handle, const char *name);
typedef int dlclose_function(void *handle);

/* Where an object lies in memory. */
struct layout {
    uintptr_t start, size;
    uintptr_t base;
    const Elf64_Phdr *segments;
    size_t segment_count;
};

const char *linker_call_name(enum linker_call call);

/* What the program would have called without redial: another preloaded library's, or libc's. */
void *linker_next(enum linker_call call);

/* libc's, which is what redial's own look-ups use. */
void *linker_system(enum linker_call call);

/* redial's place in the list. */
const struct link_map *linker_self(void);

/* Whether `map` is in front of redial in the list: the program, or an earlier preload. */
bool linker_precedes_self(const struct link_map *map);

/* Walks the objects behind redial that are known to have been loaded at start-up, and so are in the
 * global scope for good. Start from linker_self(); NULL at the end. Needs no lock. */
const struct link_map *linker_next_permanent(const struct link_map *map);

bool linker_is_permanent(const struct link_map *map); /* the program and earlier preloads too */

/* Runs `work` while no object can leave the list. It must not call dlopen, dlsym or dlclose. glibc
 * leaves the list's lock held in a child that is forked meanwhile, so use it as a last resort. */
void linker_hold_list(void (*work)(void *context), void *context);

/* The object that holds `address`, or NULL. `layout` may be NULL. Takes the list's lock,
 * unless the object is permanent and laid out as usual. */
const struct link_map *linker_object_at(const void *address, struct layout *layout);

/* The object that was asked for by the dlopen that brought in `map`. Takes the list's lock. */
const struct link_map *linker_root_of(const struct link_map *map);

/* The next three clear the thread's dlerror, and leave none of their own. */

/* A new reference to a loaded object, or NULL. */
void *linker_retain(const struct link_map *map);
void linker_release(void *handle);

/* libc's dlsym. RTLD_NEXT stands for the global scope behind redial. */
void *linker_find(void *handle, const char *name);

/* Looks in the libraries that were loaded along with `map`, or that those depend on. */
void *linker_find_beside(const struct link_map *map, const char *name);

static inline bool layout_contains(const struct layout *layout, const void *address)
{
    return (uintptr_t)address - layout->start < layout->size;
}
