/* dlsym: hands FFI programs the hooks, and denies the ones that have no libcurl behind them. */
#include <dlfcn.h>

#include "shim/hooks/loader.h"

/* A router returns a function rather than a value; the value waits here for that function. */
static _Thread_local void *prepared;

static void *give_prepared(void *handle, const char *name)
{
    (void)handle, (void)name;
    return prepared;
}

/* Repeats a look-up that has just failed, so that dlerror has its usual message. */
static void *give_nothing(void *handle, const char *name)
{
    (void)handle;
    dlsym_function *system_dlsym = linker_system(LINKER_SYMBOL);
    void *volatile result = system_dlsym(RTLD_NEXT, name); /* volatile: a call, not a jump */
    return result;
}

struct lookup {
    void *handle;
    const char *name;
    const struct link_map *caller; /* NULL for code outside any object */
    dlsym_function *forward;
};

/* A later preload or a stub library looks up the function that it stands in for. redial has been
 * through already, and the hook would call it again. */
static bool is_from_wrapper(const struct lookup *lookup)
{
    return lookup->caller && map_function(lookup->caller, lookup->name) &&
           !linker_precedes_self(lookup->caller);
}

/* For a `function` that was found in the scope of `handle`. */
static dlsym_function *route_found(const struct lookup *lookup, void *handle, const void *function)
{
    const struct library *library = library_exporting(function);
    if (!library || is_from_wrapper(lookup))
        return lookup->forward;
    void *init = loader_init_function(lookup->name, library);
    if (init && !library_serves(library, lookup->forward, handle))
        return lookup->forward;
    prepared = init ? init : loader_hook(lookup->name);
    return give_prepared;
}

/* The look-up may come upon the exported hook, which must not show where nothing else would. */
static dlsym_function *route_global(const struct lookup *lookup, bool sees_own_scope)
{
    bool exists = linker_find(RTLD_NEXT, lookup->name) ||
                  (sees_own_scope && linker_find_beside(lookup->caller, lookup->name));
    return exists ? lookup->forward : give_nothing;
}

static dlsym_function *route_default(const struct lookup *lookup)
{
    if (linker_find(RTLD_DEFAULT, lookup->name) != loader_hook(lookup->name))
        return lookup->forward;
    return route_global(lookup, lookup->caller != NULL);
}

/* A deep-bound module searches its own scope first. */
static dlsym_function *route_deep_default(const struct lookup *lookup)
{
    void *own_scope = lookup->caller ? linker_retain(linker_root_of(lookup->caller)) : NULL;
    if (!own_scope)
        return route_default(lookup);
    void *function = linker_find(own_scope, lookup->name);
    dlsym_function *target =
        function ? route_found(lookup, own_scope, function) : route_default(lookup);
    linker_release(own_scope);
    return target;
}

static dlsym_function *route_next(const struct lookup *lookup)
{
    if (!lookup->caller || !linker_precedes_self(lookup->caller))
        return lookup->forward;
    const struct link_map *map = lookup->caller->l_next;
    while (!map_function(map, lookup->name))
        map = map->l_next;
    return map == linker_self() ? route_global(lookup, false) : lookup->forward;
}

static dlsym_function *route_handle(const struct lookup *lookup)
{
    void *function = lookup->forward(lookup->handle, lookup->name);
    if (function == loader_hook(lookup->name))
        return route_global(lookup, false);
    return function ? route_found(lookup, lookup->handle, function) : lookup->forward;
}

__attribute__((noinline)) static dlsym_function *
route_hooked(void *handle, const char *name, const void *caller, bool is_deep_bound)
{
    struct lookup lookup = {handle, name, linker_object_at(caller, NULL),
                            loader_forward(LINKER_SYMBOL, is_deep_bound)};
    if (handle == RTLD_NEXT)
        return route_next(&lookup);
    if (handle != RTLD_DEFAULT)
        return route_handle(&lookup);
    return is_deep_bound ? route_deep_default(&lookup) : route_default(&lookup);
}

EARLY dlsym_function *loader_route_dlsym(void *handle, const char *name, const void *caller,
                                         bool is_deep_bound)
{
    /* Another preload's dlopen or malloc may use RTLD_NEXT while the module is still loading. */
    if (handle != RTLD_NEXT)
        loader_finish_dlopen();
    if (loader_hook(name))
        return route_hooked(handle, name, caller, is_deep_bound);
    return loader_forward(LINKER_SYMBOL, is_deep_bound);
}
