#include "shim/real/binding.h"

#include <dlfcn.h>
#include <string.h>

/* Only objects behind redial are ever chosen: one in front may be what called it. */
struct survey {
    const struct link_map *caller;
    const struct link_map *choice;
    const char *version; /* that the caller wants its curl_* symbols in */
    bool is_certain;
};

static const struct link_map *next_libcurl(const struct link_map *map)
{
    do
        map = map->l_next;
    while (map && !map_is_libcurl(map));
    return map;
}

/* A mock or a cut-down libcurl, whose program must keep working. */
static const struct link_map *first_stand_in(void)
{
    const struct link_map *map = linker_self()->l_next;
    while (map && !map_function(map, "curl_easy_init"))
        map = map->l_next;
    return map;
}

/* A symbol with no version satisfies any reference, and the other way round. */
static bool offers_version(const struct link_map *libcurl, const char *wanted)
{
    const char *offered = wanted ? map_function_version(libcurl, "curl_easy_init") : NULL;
    return !offered || !strcmp(offered, wanted);
}

static const struct link_map *libcurl_at(const void *address)
{
    const struct link_map *map = address ? linker_object_at(address, NULL) : NULL;
    return map && map_is_libcurl(map) && !linker_precedes_self(map) ? map : NULL;
}

static bool next_curl_import(struct imports *imports, struct import *import)
{
    while (imports_next(imports, import))
        if (name_after(import->name, "curl_"))
            return true;
    return false;
}

/* Where a function that redial does not hook has been bound already, there is no doubt. */
static void read_imports(struct survey *survey)
{
    struct imports imports = map_imports(survey->caller);
    struct import import;
    while (!survey->is_certain && next_curl_import(&imports, &import)) {
        if (!survey->version)
            survey->version = object_version(&imports.object, import.symbol);
        const struct link_map *bound = libcurl_at(import_target(&import));
        if (bound && !(import.may_be_lazy && bound == survey->caller)) {
            survey->choice = bound;
            survey->is_certain = true;
        }
    }
}

static void survey_list(void *context)
{
    struct survey *survey = context;
    const struct link_map *first = next_libcurl(linker_self());
    survey->choice = first ? first : first_stand_in();
    survey->is_certain = !first || !next_libcurl(first);
    if (survey->caller)
        read_imports(survey);
    if (survey->is_certain)
        return;
    while (first && !offers_version(first, survey->version))
        first = next_libcurl(first);
    if (first)
        survey->choice = first;
}

/* A caller that came with the program is bound within the global scope, where the objects that
 * were loaded at start-up come first. This needs no lock. */
static const struct link_map *permanent_libcurl_of(const struct link_map *caller)
{
    if (!caller || !linker_is_permanent(caller))
        return NULL;
    struct imports imports = map_imports(caller);
    struct import import;
    const char *version =
        next_curl_import(&imports, &import) ? object_version(&imports.object, import.symbol) : NULL;
    const struct link_map *map = linker_self();
    do
        map = linker_next_permanent(map);
    while (map && !(map_is_libcurl(map) && offers_version(map, version)));
    return map;
}

/* redial gives a deep-bound module init functions other than the ones that it exports. */
static bool is_deep_bound(const struct link_map *caller)
{
    if (!caller || linker_is_permanent(caller))
        return false;
    const struct link_map *self = linker_self();
    struct imports imports = map_imports(caller);
    struct import import;
    while (next_curl_import(&imports, &import)) {
        const void *bound = import_target(&import);
        if (bound != map_function(self, import.name) && linker_object_at(bound, NULL) == self)
            return true;
    }
    return false;
}

static const struct link_map *if_suitable(const void *mark, const struct survey *survey)
{
    const struct link_map *libcurl = libcurl_at(mark);
    return libcurl && offers_version(libcurl, survey->version) ? libcurl : NULL;
}

/* In the dynamic linker's order. */
static const struct link_map *search_scopes(const struct survey *survey)
{
    const struct link_map *found = NULL;
    if (!is_deep_bound(survey->caller))
        found = if_suitable(linker_find(RTLD_NEXT, LIBCURL_MARK), survey);
    if (!found && survey->caller)
        found = if_suitable(linker_find_beside(survey->caller, LIBCURL_MARK), survey);
    return found ? found : survey->choice;
}

struct binding binding_of(const void *caller)
{
    struct binding binding = {0};
    struct survey survey = {.caller = linker_object_at(caller, &binding.caller)};
    survey.choice = permanent_libcurl_of(survey.caller);
    survey.is_certain = survey.choice != NULL;
    if (!survey.is_certain)
        linker_hold_list(survey_list, &survey);
    if (!survey.choice)
        return binding;
    const struct library *library =
        library_of(survey.is_certain ? survey.choice : search_scopes(&survey));
    binding.library = library;
    binding.is_direct =
        library && library->direct != &library->global && is_deep_bound(survey.caller);
    return binding;
}
