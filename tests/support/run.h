/* Runs real programs in the rig's folder, with the library preloaded and the rig's config, state
 * folder and syslog socket in an otherwise bare environment.
 *
 *     must_str(RUN_CURL("-i", server->url)->out.data, OK_200_HEAD "ok");
 *     RUN_WITH(ARGV(build_path("redial"), "check"), .bare = true);
 *
 * LD_LIBRARY_PATH reaches only the programs under BUILD/tests, so another libcurl can be swapped
 * in for those while the system's programs keep their own. */
#pragma once

#include <sys/types.h>

#include "tests/support/bytes.h"

struct command {
    const char *const *argv;
    const char *const *env; /* "NAME=value" sets a variable, and "NAME" removes it */
    bool bare;              /* no LD_PRELOAD */
    struct bytes input;     /* standard input is a pipe that carries this */
    int limit_ms;           /* after which the test fails; 0: PATIENCE_MS */
};

struct child {
    pid_t pid;
    /* Filled in when it has ended: */
    int exit_code; /* 128 + N after signal N */
    struct bytes out, err;
    int64_t elapsed_ms;
    /* The rest is the rig's own. */
    const char *name, *out_file, *err_file;
    int64_t started_ms;
    int limit_ms;
    pid_t parent;
    bool ended;
    struct child *next;
};

#define ARGV(...) .argv = ((const char *const[]){__VA_ARGS__, NULL})
#define ENV(...) .env = ((const char *const[]){__VA_ARGS__, NULL})
#define START_WITH(...) child_start(&(struct command){__VA_ARGS__})
#define RUN_WITH(...) child_wait(START_WITH(__VA_ARGS__))
#define RUN(...) RUN_WITH(ARGV(__VA_ARGS__))
#define RUN_CURL(...) RUN("curl", "-q", "-s", __VA_ARGS__)

/* A child that still runs when the test ends is killed, with its process group. */
struct child *child_start(const struct command *command);
struct child *child_wait(struct child *child);
bool child_running(struct child *child);
/* Sends the signal to its process group, and waits. */
struct child *child_stop(struct child *child, int signal_number);
/* What it has written so far. */
struct bytes child_output(const struct child *child);
