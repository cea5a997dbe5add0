/* Rebinds a deep-bound module's imports to the hooks. Dropping the flag instead would change where
 * its other symbols come from. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "shim/hooks/loader.h"

struct plan {
    const struct link_map *module;
    const struct library *library; /* the module's own libcurl, or NULL */
    bool uses_system[LINKER_CALL_COUNT];
};

/* What an import is bound to now, and what it is to be bound to. */
struct change {
    const void *from;
    void *to;
};

/* The pages that the dynamic linker made read-only when it had filled them in. */
struct relro {
    char *start;
    size_t size;
    bool is_unlocked;
};

/* A handle is only safe to retry if redial sees every call on it. So the init functions are
 * patched last, and only if all else was. */
enum stage { STAGE_CALLS, STAGE_INITS };

static struct change linker_change(const struct plan *plan, const char *name)
{
    void *const entries[LINKER_CALL_COUNT] = {
        [LINKER_OPEN] = loader_deep_dlopen,
        [LINKER_SYMBOL] = loader_deep_dlsym,
        [LINKER_CLOSE] = loader_deep_dlclose,
    };
    for (enum linker_call call = 0; call < LINKER_CALL_COUNT; call++)
        if (plan->uses_system[call] && !strcmp(name, linker_call_name(call)))
            return (struct change){linker_system(call), entries[call]};
    return (struct change){0};
}

static struct change change_for(const struct plan *plan, const char *name, enum stage stage)
{
    if (stage == STAGE_CALLS && name_after(name, "dl"))
        return linker_change(plan, name);
    void *hook = plan->library ? loader_hook(name) : NULL;
    if (!hook)
        return (struct change){0};
    void *init = loader_init_function(name, plan->library);
    const void *real = map_function(atomic_load(&plan->library->map), name);
    if (!real || (init != NULL) != (stage == STAGE_INITS))
        return (struct change){0};
    return (struct change){real, init ? init : hook};
}

static struct relro relro_of(const struct layout *layout)
{
    uintptr_t page_mask = ~(getauxval(AT_PAGESZ) - 1);
    for (size_t i = 0; i < layout->segment_count; i++) {
        const Elf64_Phdr *segment = &layout->segments[i];
        if (segment->p_type != PT_GNU_RELRO)
            continue;
        uintptr_t first = layout->base + segment->p_vaddr;
        uintptr_t start = first & page_mask, end = (first + segment->p_memsz) & page_mask;
        return (struct relro){(char *)start, end - start, false};
    }
    return (struct relro){0};
}

static bool make_writable(void *const *slot, const struct layout *layout, struct relro *relro)
{
    if ((uintptr_t)slot - (uintptr_t)relro->start < relro->size) {
        if (!relro->is_unlocked)
            relro->is_unlocked = !mprotect(relro->start, relro->size, PROT_READ | PROT_WRITE);
        return relro->is_unlocked;
    }
    for (size_t i = 0; i < layout->segment_count; i++) {
        const Elf64_Phdr *segment = &layout->segments[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)slot - (layout->base + segment->p_vaddr) < segment->p_memsz)
            return segment->p_flags & PF_W;
    }
    return false;
}

static bool patch_object(const struct plan *plan, const struct link_map *map, enum stage stage)
{
    struct layout layout;
    linker_object_at(map->l_ld, &layout);
    struct relro relro = relro_of(&layout);
    struct imports imports = map_imports(map);
    struct import import;
    bool is_whole = true;
    while (is_whole && imports_next(&imports, &import)) {
        if (import.symbol->st_shndx != SHN_UNDEF)
            continue;
        struct change change = change_for(plan, import.name, stage);
        if (!change.to)
            continue;
        const void *bound = import_target(&import);
        if (bound != change.from && !(import.may_be_lazy && layout_contains(&layout, bound)))
            continue;
        is_whole = import_is_aligned(&import) && make_writable(import.slot, &layout, &relro);
        if (is_whole)
            __atomic_store_n(import.slot, change.to, __ATOMIC_RELEASE);
    }
    if (relro.is_unlocked)
        mprotect(relro.start, relro.size, PROT_READ);
    return is_whole;
}

/* The libraries that a dlopen brings in follow the module in the list. */
static bool came_with(const struct link_map *module, const struct link_map *later)
{
    for (const struct link_map *map = module; map != later; map = map->l_next)
        if (map_needs(map, later))
            return true;
    return later == module;
}

static bool patch_all(const struct plan *plan, enum stage stage)
{
    const struct link_map *map = plan->module;
    for (; map && came_with(plan->module, map); map = map->l_next)
        if (!map_is_libcurl(map) && !patch_object(plan, map, stage))
            return false;
    return true;
}

static void carry_out(void *context)
{
    const struct plan *plan = context;
    if (patch_all(plan, STAGE_CALLS) && plan->library)
        patch_all(plan, STAGE_INITS);
}

void loader_patch(void *handle, const struct link_map *module)
{
    struct plan plan = {.module = module};
    const void *mark = linker_find(handle, LIBCURL_MARK);
    const struct library *library = mark ? library_exporting(mark) : NULL;
    if (library && library_serves(library, linker_find, handle))
        plan.library = library;
    for (enum linker_call call = 0; call < LINKER_CALL_COUNT; call++)
        plan.uses_system[call] = linker_find(handle, linker_call_name(call)) == linker_system(call);
    linker_hold_list(carry_out, &plan);
}
