#include "shim/real/library.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>

enum { NAME_SIZE = 28, MAX_YIELDS = 10000 };

struct function {
    char name[NAME_SIZE];
    unsigned offset; /* in struct libcurl */
};

#define FUNCTION(result, name, ...) {"curl_" #name, offsetof(struct libcurl, name)},
static const struct function functions[] = {LIBCURL_HOOKED(FUNCTION) LIBCURL_CALLED(FUNCTION)};
#undef FUNCTION

#define NUMBER(result, name, ...) HOOKED_##name,
enum { LIBCURL_HOOKED(NUMBER) HOOKED_COUNT, FUNCTION_COUNT = sizeof functions / sizeof *functions };
#undef NUMBER

struct library libraries[LIBRARY_LIMIT];
atomic_uint libraries_used;

bool map_is_libcurl(const struct link_map *map)
{
    return map_function(map, LIBCURL_MARK) && map_function(map, "curl_easy_init");
}

/* Enters those of the first `count` functions that `map` defines. Returns whether it has any. */
static bool enter_functions(struct libcurl *table, const struct link_map *map, size_t count)
{
    struct object object;
    object_read(map, &object);
    bool any = false;
    for (const struct function *function = functions; function < functions + count; function++) {
        void *address = object_function(&object, function->name);
        if (address)
            memcpy((char *)table + function->offset, (const void *)&address, sizeof address);
        any |= address != NULL;
    }
    return any;
}

/* Puts the hooks of the libraries between redial and libcurl in front, the first one last. */
static bool enter_other_hooks(struct libcurl *table, const struct link_map *libcurl)
{
    const struct link_map *self = linker_self(), *last = self, *next;
    while ((next = linker_next_permanent(last)) && next != libcurl && !map_is_libcurl(next))
        last = next;
    bool any = false;
    for (; last != self; last = last->l_prev)
        any |= enter_functions(table, last, HOOKED_COUNT);
    return any;
}

static unsigned read_version(const struct link_map *map)
{
    curl_version_info_data *(*version_info)(CURLversion) = map_function(map, "curl_version_info");
    const curl_version_info_data *info = version_info ? version_info(CURLVERSION_FIRST) : NULL;
    return info ? info->version_num : 0;
}

/* Everything slow happens here, before a place is taken. */
static void describe(const struct link_map *map, struct library *library)
{
    library->is_permanent = linker_is_permanent(map);
    if (!library->is_permanent)
        (void)linker_retain(map);
    linker_object_at(map->l_ld, &library->layout);

    struct libcurl *own = &library->own;
    enter_functions(own, map, FUNCTION_COUNT);
    own->version = map_is_libcurl(map) ? read_version(map) : 0;
    library->is_complete = own->version && own->easy_setopt && own->easy_getinfo &&
                           own->easy_strerror && own->multi_init && own->free;
    own->start = library->is_complete ? library->layout.start : 0;
    own->size = library->is_complete ? library->layout.size : UINTPTR_MAX;

    library->global = *own;
    library->direct = enter_other_hooks(&library->global, map) ? own : &library->global;
}

static void publish(struct library *place, const struct library *draft)
{
    place->is_complete = draft->is_complete;
    place->is_permanent = draft->is_permanent;
    place->layout = draft->layout;
    place->global = draft->global;
    place->own = draft->own;
    place->direct = draft->direct == &draft->own ? &place->own : &place->global;
    atomic_store(&place->is_ready, true);

    unsigned needed = (unsigned)(place - libraries) + 1, used = 0;
    while (used < needed && !atomic_compare_exchange_weak(&libraries_used, &used, needed))
        continue;
}

/* Another thread is copying the same library in. The wait has an end, since after a fork that
 * thread is gone. */
static bool becomes_ready(const struct library *place)
{
    for (unsigned i = 0; i < MAX_YIELDS && !atomic_load(&place->is_ready); i++)
        sched_yield();
    return atomic_load(&place->is_ready);
}

const struct library *library_of(const struct link_map *map)
{
    const struct library *known = library_containing(map->l_ld);
    if (known)
        return known;
    struct library draft = {0};
    describe(map, &draft);
    for (struct library *place = libraries; place < libraries + LIBRARY_LIMIT; place++) {
        const struct link_map *owner = NULL;
        if (atomic_compare_exchange_strong(&place->map, &owner, map)) {
            publish(place, &draft);
            return place;
        }
        if (owner == map && becomes_ready(place))
            return place;
    }
    return NULL;
}

const struct library *library_exporting(const void *function)
{
    const struct library *library = library_containing(function);
    if (!library) {
        const struct link_map *map = linker_object_at(function, NULL);
        if (map && map_is_libcurl(map) && !linker_precedes_self(map))
            library = library_of(map);
    }
    return library && library->is_complete ? library : NULL;
}

bool library_serves(const struct library *library, dlsym_function *find, void *handle)
{
    for (size_t i = 0; i < HOOKED_COUNT; i++) {
        void *own;
        memcpy((void *)&own, (const char *)&library->own + functions[i].offset, sizeof own);
        if (own && find(handle, functions[i].name) != own)
            return false;
    }
    return true;
}

void libraries_forget_unloaded(void)
{
    unsigned used = atomic_load(&libraries_used);
    for (struct library *library = libraries; library < libraries + used; library++) {
        if (!atomic_load(&library->is_ready) || library->is_permanent)
            continue;
        if (linker_object_at(library->own.easy_init, NULL) != atomic_load(&library->map) &&
            atomic_exchange(&library->is_ready, false))
            atomic_store(&library->map, NULL);
    }
}
