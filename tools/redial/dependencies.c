#include "tools/redial/dependencies.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "tools/redial/paths.h"
#include "tools/redial/text.h"

struct library {
    struct library *next;
    const struct library *needed_by;
    const char *name;
    char *path;
    struct binary binary;
};

/* The folders that ldconfig indexes, then the built-in ones, with colons between. */
static char *system_folders(void)
{
    char *folders = NULL;
    size_t length;
    FILE *list = allocated(open_memstream(&folders, &length));
    glob_t files = {0};
    glob("/etc/ld.so.conf.d/*.conf", 0, NULL, &files);
    glob("/etc/ld.so.conf", GLOB_APPEND, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "re");
        if (!file)
            continue;
        for (char line[4096]; fgets(line, sizeof line, file);)
            if (line[0] == '/')
                fprintf(list, "%.*s:", (int)strcspn(line, " \t\n#"), line);
        fclose(file);
    }
    globfree(&files);
    fputs("/lib64:/usr/lib64:/lib:/usr/lib", list);
    fclose(list);
    return allocated(folders);
}

static char *path_in(const char *folder, const char *name, const char *origin)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strncmp(folder, spellings[i], strlen(spellings[i])) == 0)
            return text_format("%.*s./%s/%s", (int)(path_last_part(origin) - origin), origin,
                               folder + strlen(spellings[i]), name);
    return text_format("%s/%s", *folder ? folder : ".", name);
}

/* Takes ownership of `path`. The loader passes over a library of another architecture. */
static bool open_at(struct library *library, char *path)
{
    if (binary_open(&library->binary, path)) {
        if (binary_same_architecture(&library->binary, &library->needed_by->binary)) {
            library->path = path;
            return true;
        }
        binary_close(&library->binary);
    }
    free(path);
    return false;
}

static bool open_in(struct library *library, const char *folders, const char *origin)
{
    if (!folders)
        return false;
    char *copy = allocated(strdup(folders));
    char *rest = copy;
    bool found = false;
    while (rest && !found)
        found = open_at(library, path_in(strsep(&rest, ":"), library->name, origin));
    free(copy);
    return found;
}

/* In the order of ld.so(8). */
static bool open_library(struct library *library, const char *system)
{
    const struct library *parent = library->needed_by;
    if (strchr(library->name, '/'))
        return open_at(library, allocated(strdup(library->name)));
    if (!parent->binary.runpath)
        for (const struct library *above = parent; above; above = above->needed_by)
            if (open_in(library, above->binary.rpath, above->path))
                return true;
    return open_in(library, getenv("LD_LIBRARY_PATH"), parent->path) ||
           open_in(library, parent->binary.runpath, parent->path) ||
           open_in(library, system, parent->path);
}

static void note_first(char **first, const char *name)
{
    if (!*first)
        *first = allocated(strdup(name));
}

static int compare_names(const struct library *a, const struct library *b)
{
    return strcmp(a->name, b->name);
}

static void append_once(struct library *list, const struct library *wanted)
{
    struct library *listed;
    LL_SEARCH(list, listed, wanted, compare_names);
    if (listed)
        return;
    struct library *library = allocated(malloc(sizeof *library));
    *library = *wanted;
    LL_APPEND(list, library);
}

static void append_needs(struct library *list, const struct library *library)
{
    for (size_t i = 0; i < library->binary.needed_count; i++)
        append_once(list,
                    &(struct library){.name = library->binary.needed[i], .needed_by = library});
}

static void free_libraries(struct library *list)
{
    struct library *library, *next;
    LL_FOREACH_SAFE (list, library, next) {
        if (library->path)
            binary_close(&library->binary);
        free(library->path);
        free(library);
    }
}

struct dependencies dependencies_survey(const struct binary *program, const char *path)
{
    struct dependencies found = {0};
    struct library root = {.name = path, .path = allocated(strdup(path)), .binary = *program};
    char *system = system_folders();
    append_needs(&root, &root);
    for (struct library *at = root.next; at && !found.calls_libcurl; at = at->next) {
        if (!open_library(at, system)) {
            note_first(&found.not_found, at->name);
            continue;
        }
        if (at->binary.imports_libcurl)
            note_first(&found.calls_libcurl, at->name);
        else if (binary_embeds_libcurl(&at->binary))
            note_first(&found.embeds_libcurl, at->name);
        else if (binary_may_open_libcurl(&at->binary))
            note_first(&found.may_open_libcurl, at->name);
        append_needs(&root, at);
    }
    free_libraries(root.next);
    free(root.path);
    free(system);
    return found;
}

void dependencies_free(struct dependencies *dependencies)
{
    free(dependencies->calls_libcurl);
    free(dependencies->embeds_libcurl);
    free(dependencies->may_open_libcurl);
    free(dependencies->not_found);
}
