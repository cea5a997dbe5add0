/* The hooks by name, for handing to callers that the dynamic linker did not bind to them. */
#include <string.h>

#include "shim/hooks/hooks.h"
#include "shim/hooks/loader.h"

/* In an FFI program the return address names no libcurl, so each place in `libraries` has a pair of
 * init functions to itself. All later calls are told apart by their handle. */
#define EIGHT(X, high)                                                                             \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_PLACE_IN_OCTAL(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)

#define DEFINE_PAIR(place)                                                                         \
    static CURL *easy_init_##place(void)                                                           \
    {                                                                                              \
        return easy_init_at(place);                                                                \
    }                                                                                              \
    static CURLM *multi_init_##place(void)                                                         \
    {                                                                                              \
        return multi_init_at(place);                                                               \
    }
#define LIST_PAIR(place) {easy_init_##place, multi_init_##place},

__attribute__((noinline)) static CURL *easy_init_at(unsigned place)
{
    return hook_easy_init(libraries[place].direct);
}

__attribute__((noinline)) static CURLM *multi_init_at(unsigned place)
{
    return hook_multi_init(libraries[place].direct);
}

EACH_PLACE_IN_OCTAL(DEFINE_PAIR)

static const struct {
    CURL *(*easy)(void);
    CURLM *(*multi)(void);
} init_functions[] = {EACH_PLACE_IN_OCTAL(LIST_PAIR)};
_Static_assert(sizeof init_functions / sizeof *init_functions == LIBRARY_LIMIT, "a pair a place");

void *loader_init_function(const char *name, const struct library *library)
{
    if (!strcmp(name, "curl_easy_init"))
        return init_functions[library - libraries].easy;
    if (!strcmp(name, "curl_multi_init"))
        return init_functions[library - libraries].multi;
    return NULL;
}

EARLY void *loader_hook(const char *name)
{
    return name_after(name, "curl_") ? map_function(linker_self(), name) : NULL;
}
