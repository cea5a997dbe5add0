/* Works out which libcurl the dynamic linker would have bound a caller to. Slow: for a module
 * it takes the dynamic linker's locks. */
#pragma once

#include "shim/real/library.h"

struct binding {
    const struct library *library; /* NULL if no libcurl is loaded */
    bool is_direct;                /* the caller is deep-bound, and skips other preloads */
    struct layout caller;          /* empty for code outside any object, such as a JIT's */
};

struct binding binding_of(const void *caller);
