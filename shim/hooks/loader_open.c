/* dlopen and dlclose: notices the modules that RTLD_DEEPBIND would bind past the hooks. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "shim/hooks/hooks.h"
#include "shim/hooks/loader.h"

/* Tells which object a dlopen adds, without keeping the program's string. */
struct arrival {
    Elf64_Word file_hash;
    unsigned rank; /* from 1, among the objects with that file name; 0 if none is awaited */
};

static _Thread_local struct arrival awaited;

struct roll_call {
    struct arrival arrival;
    unsigned namesakes;
    const struct link_map *found;
};

static void call_roll(void *context)
{
    struct roll_call *roll = context;
    for (const struct link_map *map = linker_self(); map; map = map->l_next)
        if (name_hash(name_of_file(map->l_name)) == roll->arrival.file_hash &&
            ++roll->namesakes == roll->arrival.rank)
            roll->found = map;
}

static struct arrival expect(const char *path)
{
    struct roll_call roll = {.arrival.file_hash = name_hash(name_of_file(path))};
    linker_hold_list(call_roll, &roll);
    return (struct arrival){roll.arrival.file_hash, roll.namesakes + 1};
}

/* Nothing arrives if the dlopen failed, or if the module was loaded, and so bound, already. */
static void patch_arrival(struct arrival arrival)
{
    int saved_errno = errno;
    struct roll_call roll = {.arrival = arrival};
    linker_hold_list(call_roll, &roll);
    void *handle = roll.found ? linker_retain(roll.found) : NULL;
    if (handle) {
        loader_patch(handle, roll.found);
        linker_release(handle);
    }
    errno = saved_errno;
}

EARLY void loader_finish_dlopen(void)
{
    if (!awaited.rank)
        return;
    struct arrival arrival = awaited;
    awaited.rank = 0;
    patch_arrival(arrival);
}

static void *open_and_patch(dlopen_function *forward, const char *path, int flags)
{
    struct arrival arrival = expect(path);
    void *handle = forward(path, flags);
    if (handle)
        patch_arrival(arrival);
    return handle;
}

static void *open_by_next(const char *path, int flags)
{
    return open_and_patch(linker_next(LINKER_OPEN), path, flags);
}

static void *open_by_system(const char *path, int flags)
{
    return open_and_patch(linker_system(LINKER_OPEN), path, flags);
}

EARLY dlopen_function *loader_route_dlopen(const char *path, int flags, const void *caller,
                                           bool is_deep_bound)
{
    (void)caller;
    loader_finish_dlopen();
    if (path && (flags & LOADER_DEEP_BIND) && !(flags & RTLD_NOLOAD)) {
        bool is_same_for_any_caller = strchr(path, '/') && !strchr(path, '$');
        if (is_same_for_any_caller)
            return is_deep_bound ? open_by_system : open_by_next;
        awaited = expect(path);
    }
    return loader_forward(LINKER_OPEN, is_deep_bound);
}

static int close_object(void *handle, bool is_deep_bound)
{
    loader_finish_dlopen();
    dlclose_function *forward = loader_forward(LINKER_CLOSE, is_deep_bound);
    libcurl_unload_begins();
    int result = forward(handle);
    libcurl_unload_ends();
    return result;
}

HOOK int dlclose(void *handle)
{
    return close_object(handle, false);
}

int loader_deep_dlclose(void *handle)
{
    return close_object(handle, true);
}
