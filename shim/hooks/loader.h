/* The dlopen, dlsym and dlclose hooks, which reach the callers that LD_PRELOAD alone misses.
 *
 * dlopen and dlsym go by their return address for RUNPATH, $ORIGIN, RTLD_DEFAULT and RTLD_NEXT. So
 * their entry points, in loader_entry.S, only ask a router where to go, and jump there. */
#pragma once

#include "shim/real/library.h"

/* musl has no such flag. */
enum { LOADER_DEEP_BIND = 8 };

/* A deep-bound module skips every preload, so it gets entry points of its own that lead to libc. */
dlopen_function loader_deep_dlopen;
dlsym_function loader_deep_dlsym;
dlclose_function loader_deep_dlclose;

dlopen_function *loader_route_dlopen(const char *path, int flags, const void *caller,
                                     bool is_deep_bound);
dlsym_function *loader_route_dlsym(void *handle, const char *name, const void *caller,
                                   bool is_deep_bound);

/* Patches the deep-bound module, if any, that this thread's last dlopen was left to load. */
void loader_finish_dlopen(void);

/* Points the imports of a module just loaded with RTLD_DEEPBIND at the hooks, and likewise those of
 * the libraries that came in with it. */
void loader_patch(void *handle, const struct link_map *module);

/* The exported hook of this name, or NULL. */
void *loader_hook(const char *name);

/* If `name` makes a handle, a function that makes it with `library`; else NULL. */
void *loader_init_function(const char *name, const struct library *library);

EARLY static inline void *loader_forward(enum linker_call call, bool is_deep_bound)
{
    return is_deep_bound ? linker_system(call) : linker_next(call);
}
