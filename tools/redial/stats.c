/* redial stats: what the shared counters and budgets hold. It only reads. */
#include "tools/redial/stats.h"

#include "shim/process/process.h"
#include "shim/state/file.h"
#include "tools/redial/commands.h"
#include "tools/redial/load.h"
#include "tools/redial/text.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

typedef void printer(const struct stats *stats, FILE *out);

enum { PLAIN_ARGUMENT = 1 }; /* getopt's name for one, after a leading "-" */

enum naming { NAMED_BY_CONFIG, NAMED_BY_ARGUMENT };

/* `configured` is NULL for the default folder. */
static bool add_folder(struct stats *stats, const char *configured, enum naming naming)
{
    static struct state_table table;
    struct state_fault fault;
    if (state_file_read(configured, &table, &fault)) {
        if (!stats_add_table(stats, &table, clock_epoch_ms()))
            err(EXIT_FAILURE, NULL);
        return true;
    }
    char folder[STATE_PATH_BYTES];
    state_folder(configured, geteuid(), folder);
    /* The first transfer makes both folder and file, but a missing argument is likely a typo. */
    if (fault.error == ENOENT && (naming == NAMED_BY_CONFIG || access(folder, F_OK) == 0))
        return true;
    char cause[STATE_FAULT_BYTES];
    state_fault_describe(fault, cause, sizeof cause);
    print_line(stderr, "redial stats: %s: %s", folder, cause);
    return false;
}

static bool add_configured_folder(struct stats *stats, const char *config_path)
{
    const char *path = config_path ? config_path : config_path_of_process();
    /* The variable beats the file, so a bad edit there need not hide the numbers. */
    struct config *config = load_config(process_variable(VARIABLE_STATE) ? NULL : path, "");
    if (!config)
        return false;
    const struct state_options *state = config_state(config);
    if (!state->shared)
        print_line(stderr, "redial stats: state is off, so each process keeps its own numbers");
    bool added = state->shared && add_folder(stats, state->folder, NAMED_BY_CONFIG);
    config_free(config);
    return added;
}

/* One bad folder fails the command, but does not hide the others. */
static int show(printer *print, const char *config_path, char **folders, int folder_count)
{
    struct stats stats = {0};
    bool complete = folder_count > 0 || add_configured_folder(&stats, config_path);
    for (int i = 0; i < folder_count; i++)
        complete &= add_folder(&stats, folders[i], NAMED_BY_ARGUMENT);
    stats_merge(&stats);
    if (complete || stats.count > 0)
        print(&stats, stdout);
    free(stats.rows);
    return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_stats(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"json", no_argument, NULL, 'j'},
        {"prometheus", no_argument, NULL, 'p'},   {"state", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},         {0}};
    const char *config_path = NULL;
    bool json = false, prometheus = false;
    int folder_count = 0;
    for (int option; (option = getopt_long(argc, argv, "-c:h", options, NULL)) != -1;) {
        if (option == 'c')
            config_path = optarg;
        else if (option == 'j')
            json = true;
        else if (option == 'p')
            prometheus = true;
        else if (option == PLAIN_ARGUMENT && folder_count == 0)
            return usage_error("name a folder with --state");
        else if (option == 's' || option == PLAIN_ARGUMENT)
            argv[++folder_count] = optarg; /* over an argument that has been read */
        else
            return usage_for_option(option);
    }
    if (json && prometheus)
        return usage_error("choose one of --json and --prometheus");
    printer *print = json ? stats_print_json : stats_print_table;
    return show(prometheus ? stats_print_prometheus : print, config_path, argv + 1, folder_count);
}
