#include "shim/real/object.h"

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__LP64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, GOT_SLOT = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#elif defined(__aarch64__) && defined(__LP64__)
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, GOT_SLOT = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#else
#error "redial runs on x86-64 and aarch64"
#endif

enum { VERSION_HIDDEN = 0x8000, BLOOM_BITS = 64 };

EARLY const char *name_after(const char *name, const char *prefix)
{
    while (*prefix)
        if (*name++ != *prefix++)
            return NULL;
    return name;
}

const char *name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The hash of DT_GNU_HASH. */
EARLY Elf64_Word name_hash(const char *name)
{
    Elf64_Word hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

EARLY static Elf64_Word name_sysv_hash(const char *name)
{
    Elf64_Word hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash ^= (hash >> 24) & 0xf0;
    }
    return hash & 0x0fffffff;
}

EARLY static void *at_offset(const struct link_map *map, Elf64_Addr offset)
{
    return (void *)(map->l_addr + offset);
}

/* glibc turns these entries from offsets into addresses, but not the vDSO's; musl leaves them all.
 * The comparison is signed because old kernels link the vDSO at the very top of memory. */
EARLY static const void *table_at(const struct link_map *map, Elf64_Addr entry)
{
    bool is_offset = (intptr_t)entry < (intptr_t)map->l_addr;
    return at_offset(map, is_offset ? entry : entry - map->l_addr);
}

/* 0 if there is no such entry. */
static Elf64_Xword dynamic_entry(const struct link_map *map, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

EARLY void object_read(const struct link_map *map, struct object *object)
{
    object->map = map;
    object->symbols = NULL;
    object->strings = NULL;
    object->gnu_hash = object->sysv_hash = NULL;
    object->versions = NULL;
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        const void *table = table_at(map, entry->d_un.d_ptr);
        if (entry->d_tag == DT_SYMTAB)
            object->symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            object->strings = table;
        else if (entry->d_tag == DT_GNU_HASH)
            object->gnu_hash = table;
        else if (entry->d_tag == DT_HASH)
            object->sysv_hash = table;
        else if (entry->d_tag == DT_VERSYM)
            object->versions = table;
    }
}

EARLY static bool exports_function(const struct object *object, Elf64_Word index, const char *name)
{
    const Elf64_Sym *symbol = &object->symbols[index];
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    if (symbol->st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_NOTYPE))
        return false;
    if (object->versions && (object->versions[index] & VERSION_HIDDEN))
        return false;
    const char *rest = name_after(object->strings + symbol->st_name, name);
    return rest && !*rest;
}

EARLY static const Elf64_Sym *find_by_gnu_hash(const struct object *object, const char *name)
{
    const Elf64_Word *header = object->gnu_hash;
    Elf64_Word bucket_count = header[0], first_hashed = header[1], bloom_count = header[2];
    if (!bucket_count || !bloom_count)
        return NULL;
    const Elf64_Xword *bloom = (const Elf64_Xword *)(header + 4);
    const Elf64_Word *buckets = (const Elf64_Word *)(bloom + bloom_count);
    const Elf64_Word *hashes = buckets + bucket_count;

    Elf64_Word hash = name_hash(name);
    if (!((bloom[(hash / BLOOM_BITS) & (bloom_count - 1)] >> (hash % BLOOM_BITS)) & 1))
        return NULL;
    for (Elf64_Word index = buckets[hash % bucket_count]; index != STN_UNDEF; index++) {
        /* The lowest bit ends the chain. */
        Elf64_Word stored = hashes[index - first_hashed];
        if ((stored | 1) == (hash | 1) && exports_function(object, index, name))
            return &object->symbols[index];
        if (stored & 1)
            break;
    }
    return NULL;
}

EARLY static const Elf64_Sym *find_by_sysv_hash(const struct object *object, const char *name)
{
    Elf64_Word bucket_count = object->sysv_hash[0];
    if (!bucket_count)
        return NULL;
    const Elf64_Word *buckets = object->sysv_hash + 2, *next = buckets + bucket_count;
    for (Elf64_Word index = buckets[name_sysv_hash(name) % bucket_count]; index != STN_UNDEF;
         index = next[index])
        if (exports_function(object, index, name))
            return &object->symbols[index];
    return NULL;
}

EARLY static const Elf64_Sym *find_function(const struct object *object, const char *name)
{
    if (!object->symbols || !object->strings)
        return NULL;
    if (object->gnu_hash)
        return find_by_gnu_hash(object, name);
    return object->sysv_hash ? find_by_sysv_hash(object, name) : NULL;
}

EARLY void *object_function(const struct object *object, const char *name)
{
    const Elf64_Sym *symbol = find_function(object, name);
    return symbol ? at_offset(object->map, symbol->st_value) : NULL;
}

EARLY void *map_function(const struct link_map *map, const char *name)
{
    struct object object;
    object_read(map, &object);
    return object_function(&object, name);
}

/* The version tables are lists linked by distances in bytes, where 0 is the end. */
static const void *follow(const void *entry, Elf64_Word distance)
{
    return distance ? (const char *)entry + distance : NULL;
}

static const void *version_table(const struct link_map *map, Elf64_Sxword tag)
{
    Elf64_Addr offset = dynamic_entry(map, tag);
    return offset ? at_offset(map, offset) : NULL;
}

static const char *wanted_version(const struct object *object, unsigned number)
{
    for (const Elf64_Verneed *file = version_table(object->map, DT_VERNEED); file;
         file = follow(file, file->vn_next))
        for (const Elf64_Vernaux *version = follow(file, file->vn_aux); version;
             version = follow(version, version->vna_next))
            if (version->vna_other == number)
                return object->strings + version->vna_name;
    return NULL;
}

static const char *defined_version(const struct object *object, unsigned number)
{
    for (const Elf64_Verdef *version = version_table(object->map, DT_VERDEF); version;
         version = follow(version, version->vd_next)) {
        const Elf64_Verdaux *name = follow(version, version->vd_aux);
        if (name && version->vd_ndx == number)
            return object->strings + name->vda_name;
    }
    return NULL;
}

const char *object_version(const struct object *object, const Elf64_Sym *symbol)
{
    if (!object->versions)
        return NULL;
    unsigned number = object->versions[symbol - object->symbols] & (VERSION_HIDDEN - 1U);
    if (number <= VER_NDX_GLOBAL)
        return NULL;
    return symbol->st_shndx == SHN_UNDEF ? wanted_version(object, number)
                                         : defined_version(object, number);
}

const char *map_function_version(const struct link_map *map, const char *name)
{
    struct object object;
    object_read(map, &object);
    const Elf64_Sym *symbol = find_function(&object, name);
    return symbol ? object_version(&object, symbol) : NULL;
}

bool map_needs(const struct link_map *map, const struct link_map *dependency)
{
    /* A library that was loaded because it was needed bears the file name that was asked for. */
    const char *file = name_of_file(dependency->l_name);
    const char *strings = table_at(map, dynamic_entry(map, DT_STRTAB));
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && !strcmp(name_of_file(strings + entry->d_un.d_val), file))
            return true;
    return false;
}

struct imports map_imports(const struct link_map *map)
{
    struct imports imports = {
        .data = table_at(map, dynamic_entry(map, DT_RELA)),
        .data_count = dynamic_entry(map, DT_RELASZ) / sizeof(Elf64_Rela),
        .calls = table_at(map, dynamic_entry(map, DT_JMPREL)),
        .call_count = dynamic_entry(map, DT_PLTRELSZ) / sizeof(Elf64_Rela),
    };
    object_read(map, &imports.object);
    /* The relocations that name no symbol come first, and can number hundreds of thousands. */
    size_t nameless = dynamic_entry(map, DT_RELACOUNT);
    imports.data += nameless;
    imports.data_count -= nameless;
    return imports;
}

bool imports_next(struct imports *imports, struct import *import)
{
    while (imports->call_count || imports->data_count) {
        const Elf64_Rela *relocation = imports->call_count ? &imports->calls[--imports->call_count]
                                                           : &imports->data[--imports->data_count];
        Elf64_Xword type = ELF64_R_TYPE(relocation->r_info);
        if ((type != CALL_SLOT && type != GOT_SLOT && type != POINTER) || relocation->r_addend)
            continue;
        import->symbol = &imports->object.symbols[ELF64_R_SYM(relocation->r_info)];
        import->name = imports->object.strings + import->symbol->st_name;
        import->slot = at_offset(imports->object.map, relocation->r_offset);
        import->may_be_lazy = type == CALL_SLOT;
        return true;
    }
    return false;
}

bool import_is_aligned(const struct import *import)
{
    return (uintptr_t)import->slot % sizeof(void *) == 0;
}

const void *import_target(const struct import *import)
{
    if (import_is_aligned(import))
        return __atomic_load_n(import->slot, __ATOMIC_RELAXED);
    const void *target;
    memcpy((void *)&target, (const char *)import->slot, sizeof target);
    return target;
}
