/* The subcommands. Each gets its own arguments, with "redial NAME" as argv[0], and returns the
 * exit code. */
#pragma once

enum { EXIT_USAGE = 2 };

int command_run(int argc, char **argv);
int command_check(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_stats(int argc, char **argv);

/* Says what is wrong with the arguments and where to find help. Returns EXIT_USAGE. */
__attribute__((format(printf, 1, 2))) int usage_error(const char *format, ...);

/* The end of a getopt_long switch: help for 'h', else EXIT_USAGE after getopt's own message. */
int usage_for_option(int option);
