/* Remembers each calling object's libcurl, so that only its first call takes a lock. */
#include "shim/real/libcurl.h"

#include <errno.h>

#include "shim/real/binding.h"

/* No system's pages are smaller, so no two objects share one of these. */
enum { PAGE_SHIFT = 12, FIRST_PAGE_BITS = 37, PAGE_COUNT_BITS = 21, CALLER_LIMIT = 64 };

/* One word, to be read and written whole. Empty when `page_count` is 0. */
union caller {
    uint64_t word;
    struct {
        uint64_t first_page : FIRST_PAGE_BITS;
        uint64_t page_count : PAGE_COUNT_BITS;
        uint64_t library : 5;
        uint64_t is_direct : 1;
    };
};
_Static_assert(sizeof(union caller) == sizeof(uint64_t) && LIBRARY_LIMIT == 32, "must fit a word");

static _Atomic uint64_t callers[CALLER_LIMIT];
static atomic_uint callers_added;
static atomic_uint unloads_running;

static const struct libcurl *table_of(const struct library *library, bool is_direct)
{
    return is_direct ? library->direct : &library->global;
}

static const struct libcurl *recall(const void *address)
{
    if (atomic_load(&unloads_running))
        return NULL;
    uint64_t page = (uintptr_t)address >> PAGE_SHIFT;
    for (size_t i = 0; i < CALLER_LIMIT; i++) {
        union caller caller = {atomic_load_explicit(&callers[i], memory_order_acquire)};
        if (page - (uint64_t)caller.first_page < (uint64_t)caller.page_count)
            return table_of(&libraries[caller.library], caller.is_direct);
    }
    return NULL;
}

static void remember(const void *address, const struct binding *binding)
{
    const struct layout *layout = &binding->caller;
    uintptr_t start = layout->size ? layout->start : (uintptr_t)address;
    uintptr_t last = layout->size ? start + layout->size - 1 : start;
    uint64_t first_page = start >> PAGE_SHIFT, page_count = (last >> PAGE_SHIFT) - first_page + 1;
    if (first_page >> FIRST_PAGE_BITS || page_count >> PAGE_COUNT_BITS)
        return;
    union caller caller = {
        .first_page = first_page & ((UINT64_C(1) << FIRST_PAGE_BITS) - 1),
        .page_count = page_count & ((UINT64_C(1) << PAGE_COUNT_BITS) - 1),
        .library = (uint64_t)(binding->library - libraries) & (LIBRARY_LIMIT - 1),
        .is_direct = binding->is_direct,
    };
    atomic_store(&callers[atomic_fetch_add(&callers_added, 1) % CALLER_LIMIT], caller.word);
}

__attribute__((noinline, cold)) static const struct libcurl *for_other_caller(const void *caller)
{
    const struct library *inside = library_containing(caller);
    if (inside)
        return &inside->global;
    const struct libcurl *known = recall(caller);
    if (known)
        return known;
    int saved_errno = errno;
    struct binding binding = binding_of(caller);
    errno = saved_errno;
    if (!binding.library)
        return NULL;
    remember(caller, &binding);
    return table_of(binding.library, binding.is_direct);
}

const struct libcurl *libcurl_for_caller(const void *caller)
{
    /* Short enough to inline: libcurl calls its own exports several times in each transfer. */
    const struct library *first = &libraries[0];
    if (atomic_load_explicit(&first->is_ready, memory_order_acquire) &&
        layout_contains(&first->layout, caller))
        return &first->global;
    return for_other_caller(caller);
}

void libcurl_unload_begins(void)
{
    atomic_fetch_add(&unloads_running, 1);
}

void libcurl_unload_ends(void)
{
    libraries_forget_unloaded();
    for (size_t i = 0; i < CALLER_LIMIT; i++)
        atomic_store_explicit(&callers[i], 0, memory_order_relaxed);
    atomic_store(&callers_added, 0);
    atomic_fetch_sub(&unloads_running, 1);
}
