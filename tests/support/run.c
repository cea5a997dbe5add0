#include "tests/support/run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/rig.h"
#include "tests/support/threads.h"

enum { MAX_VARIABLES = 64 };

struct environment {
    const char *entries[MAX_VARIABLES + 1];
    size_t count;
};

struct feed {
    int fd;
    struct bytes input;
};

static struct child *children;

static void set_variable(struct environment *environment, const char *entry)
{
    size_t size = strcspn(entry, "=");
    for (size_t i = 0; i < environment->count; i++)
        if (!strncmp(environment->entries[i], entry, size) && environment->entries[i][size] == '=')
            environment->entries[i] = environment->entries[--environment->count];
    must(environment->count < MAX_VARIABLES);
    if (entry[size])
        environment->entries[environment->count++] = entry;
    environment->entries[environment->count] = NULL;
}

static void inherit(struct environment *environment, const char *name)
{
    const char *value = getenv(name);
    if (value)
        set_variable(environment, text_of("%s=%s", name, value));
}

static void build_environment(struct environment *environment, const struct command *command)
{
    const char *path = getenv("PATH"), *ours = build_path("tests/");
    set_variable(environment, text_of("PATH=%s:/usr/sbin:/sbin", path ? path : "/usr/bin:/bin"));
    set_variable(environment, text_of("HOME=%s", rig_path("")));
    set_variable(environment, text_of("REDIAL_CONFIG=%s", rig_path("redial.ini")));
    set_variable(environment, text_of("REDIAL_LOG=syslog:%s", rig_path("log")));
    set_variable(environment, text_of("REDIAL_STATE=%s", rig_path("state")));
    if (!command->bare)
        set_variable(environment, text_of("LD_PRELOAD=%s", rig_preload()));
    inherit(environment, "UBSAN_OPTIONS");
    inherit(environment, "TSAN_OPTIONS");
    if (strncmp(command->argv[0], ours, strlen(ours)) == 0) {
        inherit(environment, "LD_LIBRARY_PATH");
        inherit(environment, "ASAN_OPTIONS");
        inherit(environment, "LSAN_OPTIONS");
    } else {
        /* Other people's programs leak at exit. */
        set_variable(environment, "ASAN_OPTIONS=detect_leaks=0");
    }
    for (const char *const *entry = command->env; entry && *entry; entry++)
        set_variable(environment, *entry);
}

static void *feed_input(void *argument)
{
    const struct feed *feed = argument;
    ssize_t sent = 0;
    for (size_t done = 0; sent >= 0 && done < feed->input.size; done += (size_t)sent)
        sent = write(feed->fd, feed->input.data + done, feed->input.size - done);
    close(feed->fd);
    return NULL;
}

static void stop_children(void)
{
    for (struct child *child = children; child; child = child->next) {
        if (child->ended || child->parent != getpid())
            continue;
        kill(-child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
}

static int create_file(const char *name)
{
    int fd = open(rig_path(name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    must(fd >= 0);
    return fd;
}

static pid_t spawn(const struct command *command, const int streams[3])
{
    struct environment environment = {.count = 0};
    build_environment(&environment, command);
    const char *folder = rig_path("");
    pid_t pid = fork();
    must(pid >= 0);
    /* On both sides, so that the group exists whichever runs first. */
    setpgid(pid, pid);
    if (pid)
        return pid;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    for (int fd = 0; fd < 3; fd++)
        dup2(streams[fd], fd);
    environ = (char **)environment.entries;
    if (chdir(folder) == 0)
        execvp(command->argv[0], (char *const *)command->argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command->argv[0], strerror(errno));
    _exit(127);
}

struct child *child_start(const struct command *command)
{
    static int serial;
    const char *stem = text_of("child-%d-%d", getpid(), serial++);
    struct child *child = lasting(sizeof *child);
    *child = (struct child){.name = text_of("%s", command->argv[0]),
                            .out_file = text_of("%s.out", stem),
                            .err_file = text_of("%s.err", stem),
                            .started_ms = clock_ms(),
                            .limit_ms = command->limit_ms ? command->limit_ms : PATIENCE_MS,
                            .parent = getpid(),
                            .next = children};
    int input[2];
    must_int(pipe2(input, O_CLOEXEC), 0);
    int streams[] = {input[0], create_file(child->out_file), create_file(child->err_file)};
    child->pid = spawn(command, streams);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        close(streams[i]);
    if (!children)
        must_int(atexit(stop_children), 0);
    children = child;

    struct feed *feed = lasting(sizeof *feed);
    *feed = (struct feed){input[1], command->input};
    in_background(feed_input, feed);
    return child;
}

bool child_running(struct child *child)
{
    int status;
    if (!child->ended && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->ended = true;
        child->elapsed_ms = clock_ms() - child->started_ms;
        child->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        child->out = child_output(child);
        child->err = rig_read(child->err_file);
    }
    return !child->ended;
}

struct child *child_wait(struct child *child)
{
    for (int64_t give_up_ms = clock_ms() + child->limit_ms; child_running(child); nap_ms(2))
        if (clock_ms() > give_up_ms)
            fail("%s still runs after %d ms\n%s", child->name, child->limit_ms,
                 rig_read(child->err_file).data);
    return child;
}

struct child *child_stop(struct child *child, int signal_number)
{
    if (child_running(child))
        kill(-child->pid, signal_number);
    return child_wait(child);
}

struct bytes child_output(const struct child *child)
{
    return rig_read(child->out_file);
}
