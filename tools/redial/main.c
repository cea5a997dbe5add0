/* The redial command: picks a subcommand, and owns the help text. */
#include <err.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/redial/commands.h"

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *arguments;
    const char *summary;
    const char *options;
};

static const struct command commands[] = {
    {"run", command_run, "[-c FILE] [--] COMMAND...", "Run a command with redial preloaded",
     "  -c, --config FILE        the config for COMMAND and its children\n"},
    {"check", command_check, "[FILE]", "Report every fault in a config file", ""},
    {"explain", command_explain, "[OPTION...] URL",
     "Show what would follow a failed request, without sending it",
     "  -c, --config FILE        the config to go by\n"
     "  -X, --request METHOD     the request's method (GET)\n"
     "  -H, --header HEADER      a header of the request; may repeat\n"
     "      --program NAME       the program that sends it (curl)\n"
     "      --timeout SECONDS    that program's own total timeout (none)\n"
     "      --status N           it fails with this status (503)\n"
     "      --error CODE         or with this CURLcode, by number or name\n"
     "      --reply-header LINE  a header of the failed reply; may repeat\n"
     "      --reply-body TEXT    the body of the failed reply\n"},
    {"doctor", command_doctor, "PROGRAM",
     "Say whether redial can reach a program, without running it", ""},
    {"stats", command_stats, "[OPTION...]", "Show each origin's calls, retries, aborts and budget",
     "      --json               as JSON\n"
     "      --prometheus         as Prometheus text\n"
     "  -c, --config FILE        the config that names the state folder\n"
     "      --state FOLDER...    these folders instead, added up; root may name any user's\n"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static const struct command *running;
static char invocation[32] = "redial";

static void print_overview(FILE *stream)
{
    fputs("Usage: redial COMMAND [ARGUMENT...]\n"
          "       redial --help | --version\n\n"
          "Gives unmodified libcurl programs a sound retry policy.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nSee 'redial COMMAND --help', redial(1) and redial.ini(5).\n", stream);
}

static int usage_help(void)
{
    if (running)
        printf("Usage: %s %s\n\n%s.\n\nOptions:\n%s  -h, --help               show this help\n",
               invocation, running->arguments, running->summary, running->options);
    else
        print_overview(stdout);
    return EXIT_SUCCESS;
}

static int point_to_help(void)
{
    fprintf(stderr, "Try '%s --help'.\n", invocation);
    return EXIT_USAGE;
}

int usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", invocation);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return point_to_help();
}

int usage_for_option(int option)
{
    return option == 'h' ? usage_help() : point_to_help();
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int start(const struct command *command, int argc, char **argv)
{
    running = command;
    snprintf(invocation, sizeof invocation, "redial %s", command->name);
    argv[0] = invocation;
    return argc > 1 && asks_for_help(argv[1]) ? usage_help() : command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0)
        return usage_help();
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("redial " REDIAL_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return start(&commands[i], argc - 1, argv + 1);
    return usage_error("unknown command '%s'", argv[1]);
}

int main(int argc, char **argv)
{
    int code = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the output");
    return code;
}
