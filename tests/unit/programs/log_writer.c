/* log_writer TARGET ACTION...: logs, or changes its own standard error, one action at a time. It
 * leaves every signal at its default, and exits with 1 if logging changed errno or the mask. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "shim/log/log.h"

static bool log_event(const struct log_target *target, enum event_kind kind, enum mode mode)
{
    const struct settings settings = {.mode = mode, .log_level = LEVEL_INFO};
    const struct transfer_event event = {kind, &settings, .verdict.reason = REASON_ATTEMPTS};
    errno = EDOM;
    log_transfer(target, &event);
    sigset_t mask;
    return errno == EDOM && sigprocmask(SIG_BLOCK, NULL, &mask) == 0 &&
           !sigismember(&mask, SIGPIPE);
}

static bool act(const struct log_target *target, const char *action)
{
    if (strcmp(action, "abort") == 0)
        return log_event(target, EVENT_ABORT, MODE_ENFORCE);
    if (strcmp(action, "retry") == 0)
        return log_event(target, EVENT_RETRY, MODE_ENFORCE);
    if (strcmp(action, "observe") == 0)
        return log_event(target, EVENT_RETRY, MODE_OBSERVE);
    if (strcmp(action, "limit-files") == 0)
        return setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0;
    if (strcmp(action, "reuse-2") == 0)
        return close(STDERR_FILENO) == 0 && creat("data", 0600) == STDERR_FILENO;
    return false;
}

int main(int argc, char **argv)
{
    struct log_target target;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if (argc < 2 || !log_target_parse(argv[1], &target))
        return 2;
    for (int i = 2; i < argc; i++) {
        if (!act(&target, argv[i]))
            return 1;
    }
    return 0;
}
