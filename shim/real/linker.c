#include "shim/real/linker.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

/* The list as debuggers find it: glibc has the first name and musl the second. Asking a function
 * instead would mean dlsym, which is ours, or dl_iterate_phdr, which sanitizers intercept. */
extern struct r_debug glibc_debug __asm__("_r_debug") __attribute__((weak));
extern struct r_debug *musl_debug __asm__("_dl_debug_addr") __attribute__((weak));

extern const Elf64_Dyn own_dynamic[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

EARLY static const struct r_debug *debug_interface(void)
{
    return &musl_debug ? musl_debug : &glibc_debug;
}

EARLY static const struct link_map *map_with_dynamic(const void *dynamic)
{
    const struct link_map *map = debug_interface()->r_map;
    while (map && map->l_ld != dynamic)
        map = map->l_next;
    return map;
}

EARLY const struct link_map *linker_self(void)
{
    return map_with_dynamic(own_dynamic);
}

bool linker_precedes_self(const struct link_map *map)
{
    for (const struct link_map *earlier = linker_self()->l_prev; earlier; earlier = earlier->l_prev)
        if (earlier == map)
            return true;
    return false;
}

const struct link_map *linker_next_permanent(const struct link_map *map)
{
    /* The dynamic linker lists itself among the start-up objects, behind the preloads and the
     * libraries that the program names. */
    const struct link_map *next = map->l_next;
    return next && next->l_addr != debug_interface()->r_ldbase ? next : NULL;
}

bool linker_is_permanent(const struct link_map *map)
{
    const struct link_map *permanent = debug_interface()->r_map;
    while (permanent && permanent != map)
        permanent = linker_next_permanent(permanent);
    return permanent != NULL;
}

EARLY const char *linker_call_name(enum linker_call call)
{
    if (call == LINKER_OPEN)
        return "dlopen";
    return call == LINKER_SYMBOL ? "dlsym" : "dlclose";
}

/* The first definition of `call` behind redial in an object that also defines `mark`. The search
 * ends at libc, which is never unloaded. It wraps round in case redial was loaded after libc. */
EARLY static void *find_call(void **cache, enum linker_call call, const char *mark)
{
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (function)
        return function;
    const struct link_map *self = linker_self(), *map = self;
    do {
        map = map->l_next ? map->l_next : debug_interface()->r_map;
        if (map != self && map_function(map, mark))
            function = map_function(map, linker_call_name(call));
    } while (!function && map != self);
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    return function;
}

EARLY void *linker_next(enum linker_call call)
{
    static void *functions[LINKER_CALL_COUNT];
    return find_call(&functions[call], call, linker_call_name(call));
}

EARLY void *linker_system(enum linker_call call)
{
    static void *functions[LINKER_CALL_COUNT];
    return find_call(&functions[call], call, "dlinfo");
}

struct held_work {
    void (*work)(void *context);
    void *context;
};

static int run_once(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info, (void)size;
    const struct held_work *held = context;
    held->work(held->context);
    return 1;
}

void linker_hold_list(void (*work)(void *context), void *context)
{
    /* glibc holds a recursive lock on the list during the callback, and musl unloads nothing. */
    dl_iterate_phdr(run_once, &(struct held_work){work, context});
}

struct search {
    const void *address;
    const struct link_map *map;
    struct layout layout;
};

static int match_address(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    uintptr_t start = UINTPTR_MAX, end = 0, dynamic = 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t first = info->dlpi_addr + segment->p_vaddr, last = first + segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = first;
        if (segment->p_type == PT_LOAD) {
            start = first < start ? first : start;
            end = last > end ? last : end;
        }
    }
    if ((uintptr_t)search->address < start || (uintptr_t)search->address >= end)
        return 0;
    search->map = map_with_dynamic((const void *)dynamic);
    search->layout =
        (struct layout){start, end - start, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    return 1;
}

/* The ELF header of a library that was linked for address 0 is at its base, and a table close
 * behind shows that this page is there to be read. NULL for any other layout. */
static const Elf64_Ehdr *header_of(const struct link_map *map)
{
    enum { SMALLEST_PAGE_BYTES = 4096 };
    struct object object;
    object_read(map, &object);
    const uintptr_t tables[] = {(uintptr_t)object.gnu_hash, (uintptr_t)object.sysv_hash,
                                (uintptr_t)object.symbols};
    bool is_mapped = false;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        is_mapped |= tables[i] && tables[i] - map->l_addr < SMALLEST_PAGE_BYTES;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)map->l_addr;
    if (!is_mapped || !header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    size_t end = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    return end <= SMALLEST_PAGE_BYTES ? header : NULL;
}

/* What dl_iterate_phdr would say of a permanent object, or no segments if it has to be asked. */
static struct dl_phdr_info segments_of(const struct link_map *map)
{
    struct dl_phdr_info info = {.dlpi_addr = map->l_addr};
    const Elf64_Ehdr *header = header_of(map);
    if (header) {
        info.dlpi_phdr = (const Elf64_Phdr *)(map->l_addr + header->e_phoff);
        info.dlpi_phnum = header->e_phnum;
    } else if (!map->l_prev && !map->l_addr && getauxval(AT_BASE)) {
        /* A program at a fixed address, which the kernel has loaded. */
        info.dlpi_phdr = (const Elf64_Phdr *)getauxval(AT_PHDR);
        info.dlpi_phnum = (Elf64_Half)getauxval(AT_PHNUM);
    }
    return info;
}

static bool match_permanent(struct search *search)
{
    for (const struct link_map *map = debug_interface()->r_map; map;
         map = linker_next_permanent(map)) {
        struct dl_phdr_info info = segments_of(map);
        if (match_address(&info, sizeof info, search))
            return true;
    }
    return false;
}

const struct link_map *linker_object_at(const void *address, struct layout *layout)
{
    struct search search = {.address = address};
    if (!match_permanent(&search))
        dl_iterate_phdr(match_address, &search);
    if (layout)
        *layout = search.layout;
    return search.map;
}

static void climb_to_root(void *context)
{
    /* An object that needs a later one must have been loaded together with it. */
    const struct link_map **root = context;
    for (const struct link_map *map = (*root)->l_prev; map; map = map->l_prev)
        if (map_needs(map, *root))
            *root = map;
}

const struct link_map *linker_root_of(const struct link_map *map)
{
    linker_hold_list(climb_to_root, (void *)&map);
    return map;
}

/* Being called on a result also keeps the call before it from becoming a jump, which would show
 * the dynamic linker some other caller than redial. */
static void *without_error(void *result)
{
    if (!result)
        (void)dlerror();
    return result;
}

void *linker_retain(const struct link_map *map)
{
    dlopen_function *system_dlopen = linker_system(LINKER_OPEN);
    return without_error(system_dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD));
}

void linker_release(void *handle)
{
    dlclose_function *system_dlclose = linker_system(LINKER_CLOSE);
    system_dlclose(handle);
}

void *linker_find(void *handle, const char *name)
{
    dlsym_function *system_dlsym = linker_system(LINKER_SYMBOL);
    return without_error(system_dlsym(handle, name));
}

void *linker_find_beside(const struct link_map *map, const char *name)
{
    const struct link_map *root = linker_root_of(map);
    /* The program's own scope is the global one. */
    void *handle = root->l_prev ? linker_retain(root) : NULL;
    if (!handle)
        return NULL;
    void *symbol = linker_find(handle, name);
    linker_release(handle);
    return symbol;
}
