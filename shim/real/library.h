/* The libcurls that redial has met in this process. Any thread may call; none waits for long. */
#pragma once

#include <stdatomic.h>

#include "shim/real/libcurl.h"
#include "shim/real/linker.h"

enum { LIBRARY_LIMIT = 32 };

/* A function that every libcurl exports, and that neither redial nor a tracer stands in for. */
#define LIBCURL_MARK "curl_getdate"

struct library {
    atomic_bool is_ready;
    /* False for a stand-in that lacks part of libcurl's interface. Every caller counts as inside
     * it, so that its calls are only passed on. */
    bool is_complete;
    bool is_permanent;
    struct layout layout;
    _Atomic(const struct link_map *) map; /* NULL in a free place */
    /* For calls through the global scope, where a later preload's functions come first. */
    struct libcurl global;
    /* For calls that would have skipped all preloads: from dlsym or a deep-bound module. The same
     * pointer unless one of them hooks libcurl. */
    const struct libcurl *direct;
    struct libcurl own;
};

extern struct library libraries[LIBRARY_LIMIT];
extern atomic_uint libraries_used;

static inline const struct library *library_containing(const void *address)
{
    unsigned used = atomic_load_explicit(&libraries_used, memory_order_relaxed);
    for (const struct library *library = libraries; library < libraries + used; library++)
        if (atomic_load_explicit(&library->is_ready, memory_order_acquire) &&
            layout_contains(&library->layout, address))
            return library;
    return NULL;
}

bool map_is_libcurl(const struct link_map *map);

/* Reads the library's functions and keeps it loaded. NULL past LIBRARY_LIMIT. */
const struct library *library_of(const struct link_map *map);

/* The complete libcurl behind redial that holds `function`, or NULL. */
const struct library *library_exporting(const void *function);

/* Whether `find` gives the library's own function for every name that redial hooks. If not, redial
 * would miss some of the calls on a handle, and must leave them all alone. */
bool library_serves(const struct library *library, dlsym_function *find, void *handle);

/* For after a dlclose: a library first met in a destructor was past being kept loaded. */
void libraries_forget_unloaded(void);
