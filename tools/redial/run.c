/* redial run: sets up the environment, and becomes the command. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/redial/commands.h"
#include "tools/redial/load.h"
#include "tools/redial/paths.h"
#include "tools/redial/text.h"

#define LIBRARY_NAME "libredial.so"
/* `make install` leaves the library here, or a relative link to it if LIBDIR is elsewhere. */
#define INSTALLED_LIBRARY "../lib/redial/" LIBRARY_NAME
#define PRELOAD_SEPARATORS " :"

/* As env(1) has them. */
enum { EXIT_NOT_SET_UP = 125, EXIT_NOT_RUNNABLE, EXIT_NOT_FOUND };

static char *find_library(void)
{
    char *tool = path_of_tool();
    if (!tool)
        err(EXIT_NOT_SET_UP, "cannot find my own file");
    char *library = path_beside(tool, LIBRARY_NAME);
    if (!library)
        library = path_beside(tool, INSTALLED_LIBRARY);
    if (!library)
        errx(EXIT_NOT_SET_UP, "no " LIBRARY_NAME " beside %s, or at " INSTALLED_LIBRARY, tool);
    /* The loader has no quoting, and it would run the command without the library. */
    if (strpbrk(library, PRELOAD_SEPARATORS "$"))
        errx(EXIT_NOT_SET_UP,
             "LD_PRELOAD cannot hold a path with a space, a colon or a '$': move redial from '%s'",
             library);
    free(tool);
    return library;
}

/* Takes ownership of `value`. */
static void export(const char *name, char *value)
{
    if (setenv(name, value, 1) != 0)
        err(EXIT_NOT_SET_UP, "cannot set %s", name);
    free(value);
}

/* Others keep their place in front, since some (sanitizers) must be first. Any other copy of redial
 * goes: two would multiply each other's attempts. */
static void preload(const char *library)
{
    const char *inherited = getenv("LD_PRELOAD");
    char *entries = allocated(strdup(inherited ? inherited : ""));
    char *list = allocated(malloc(strlen(entries) + strlen(library) + 2));
    char *end = list;
    char *rest = entries;
    for (const char *entry; (entry = strsep(&rest, PRELOAD_SEPARATORS));)
        if (*entry && strcmp(path_last_part(entry), LIBRARY_NAME) != 0)
            end = stpcpy(stpcpy(end, entry), ":");
    stpcpy(end, library);
    export("LD_PRELOAD", list);
    free(entries);
}

/* Children change directory. Links stay unresolved, since swapping one is a way to reload. */
static char *made_absolute(const char *path)
{
    if (path[0] == '/')
        return allocated(strdup(path));
    char *folder = get_current_dir_name();
    if (!folder)
        err(EXIT_NOT_SET_UP, "cannot find the current directory");
    char *absolute = text_format("%s/%s", folder, path);
    free(folder);
    return absolute;
}

static void warn_of_bad_config(const char *path, const char *command)
{
    struct config *config = load_config(path, path_last_part(command));
    if (config)
        config_free(config);
    else
        warnx("warning: %s runs without retries until the config is fixed", command);
}

int command_run(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *named = getenv("REDIAL_CONFIG");
    for (int option; (option = getopt_long(argc, argv, "+c:h", options, NULL)) != -1;) {
        if (option != 'c')
            return usage_for_option(option);
        if (!*optarg)
            return usage_error("the config's name is empty");
        named = optarg;
    }
    char **command = argv + optind;
    if (!*command)
        return usage_error("needs a command to run");

    char *library = find_library();
    preload(library);
    free(library);
    bool is_named = named && *named;
    warn_of_bad_config(is_named ? named : config_path_of_process(), *command);
    if (is_named)
        export("REDIAL_CONFIG", made_absolute(named));

    execvp(*command, command);
    int code = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE;
    warn("cannot run %s", *command);
    return code;
}
