/* Reads the dynamic tables of one loaded ELF object. Takes no lock and leaves dlerror alone, so
 * the caller sees to it that the object stays loaded. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* Marks what dlsym runs for any name. A sanitizer calls dlsym before it can serve instrumented code
 * or the libc functions that it intercepts, so these functions use neither. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define EARLY                                                                                      \
    __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "undefined")))
#else
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

struct object {
    const struct link_map *map;
    const Elf64_Sym *symbols;
    const char *strings;
    const Elf64_Word *gnu_hash, *sysv_hash;
    const Elf64_Half *versions;
};

/* A place where the dynamic linker stores a symbol's address for the object's use. */
struct import {
    const char *name;
    const Elf64_Sym *symbol;
    void **slot;
    bool may_be_lazy; /* until its first call, the slot may point into the object itself */
};

/* A walk over an object's imports. */
struct imports {
    struct object object;
    const Elf64_Rela *data, *calls;
    size_t data_count, call_count;
};

void object_read(const struct link_map *map, struct object *object);

/* The function that the object itself exports under this name, or NULL. */
void *object_function(const struct object *object, const char *name);
void *map_function(const struct link_map *map, const char *name);

/* The version that a symbol is defined or wanted in, or NULL if it has none. */
const char *object_version(const struct object *object, const Elf64_Sym *symbol);
const char *map_function_version(const struct link_map *map, const char *name);

/* Whether `map` names `dependency` among the libraries that it needs. */
bool map_needs(const struct link_map *map, const struct link_map *dependency);

struct imports map_imports(const struct link_map *map);
bool imports_next(struct imports *imports, struct import *import);

/* False for a pointer in a packed structure. */
bool import_is_aligned(const struct import *import);
const void *import_target(const struct import *import);

/* What follows `prefix` in `name`, or NULL if it starts otherwise. */
const char *name_after(const char *name, const char *prefix);
const char *name_of_file(const char *path);
Elf64_Word name_hash(const char *name);
