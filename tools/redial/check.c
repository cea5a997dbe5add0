/* redial check: would the library accept this file? */
#include <getopt.h>
#include <stdlib.h>

#include "tools/redial/commands.h"
#include "tools/redial/load.h"
#include "tools/redial/text.h"

int command_check(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option != -1)
        return usage_for_option(option);
    if (argc - optind > 1)
        return usage_error("takes one file");

    const char *path = optind < argc ? argv[optind] : config_path_of_process();
    struct config *config = load_config(path, "");
    if (!config)
        return EXIT_FAILURE;
    if (path)
        print_line(stdout, "%s: ok", path);
    else
        puts("REDIAL_CONFIG is not set and there is no " CONFIG_DEFAULT_PATH ": defaults apply");
    config_free(config);
    return EXIT_SUCCESS;
}
