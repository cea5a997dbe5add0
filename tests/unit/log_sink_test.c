#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "shim/log/log.h"
#include "shim/process/process.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/run.h"

#define WRITER build_path("tests/programs/log_writer")
#define WRITE(...) succeeded(RUN_WITH(ARGV(WRITER, __VA_ARGS__), .bare = true))

static struct child *succeeded(struct child *child)
{
    must_int(child->exit_code, 0);
    return child;
}

static void abort_with_stderr(int descriptor)
{
    const char *script = text_of("exec \"$0\" syslog:absent abort 2>&%d", descriptor);
    succeeded(RUN_WITH(ARGV("bash", "-c", script, WRITER), .bare = true));
}

static const char *waiting_in(int descriptor)
{
    char *text = lasting(8192);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    return read(descriptor, text, 8191) > 0 ? text : "";
}

static void fill(int descriptor)
{
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    while (write(descriptor, "x", 1) == 1)
        continue;
    fcntl(descriptor, F_SETFL, 0);
}

static int bound_socket(int type, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", rig_path(name));
    int descriptor = socket(AF_UNIX, type | SOCK_NONBLOCK, 0);
    must_int(bind(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    return descriptor;
}

Test(log_sink, without_a_socket_errors_and_observations_go_to_stderr)
{
    struct child *child = WRITE("syslog:absent", "retry", "observe", "abort");
    must_int(occurrences(child->err.data, "\n"), 2);
    must_contain(child->err.data, text_of("redial[%d]: event=would_retry ", child->pid));
    must_contain(child->err.data, "event=abort");
    must_lack(child->err.data, "suppressed");

    close(bound_socket(SOCK_DGRAM, "stale"));
    must_contain(WRITE("syslog:stale", "abort")->err.data, "event=abort");
    must_contain(WRITE(text_of("syslog:%0200d", 0), "abort")->err.data, "event=abort");
    must_str(WRITE("syslog:log", "abort")->err.data, "");
    must_contain(WRITE("stderr", "retry")->err.data, "event=retry");
}

Test(log_sink, a_reused_descriptor_2_is_left_alone)
{
    WRITE("syslog:absent", "reuse-2", "abort");
    must_str(rig_read("data").data, "");
    WRITE("stderr", "reuse-2", "abort");
    must_str(rig_read("data").data, "");
}

static void check_open_full_and_closed(const int ends[2])
{
    abort_with_stderr(ends[1]);
    must_contain(waiting_in(ends[0]), "event=abort");
    fill(ends[1]);
    abort_with_stderr(ends[1]);
    must_int(fcntl(ends[1], F_GETFL) & O_NONBLOCK, 0);
    close(ends[0]);
    abort_with_stderr(ends[1]);
}

Test(log_sink, a_pipe_on_stderr_neither_blocks_nor_kills)
{
    int ends[2];
    must_int(pipe(ends), 0);
    check_open_full_and_closed(ends);
}

Test(log_sink, a_socket_on_stderr_neither_blocks_nor_kills)
{
    int ends[2];
    must_int(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    check_open_full_and_closed(ends);
}

Test(log_sink, a_file_size_limit_raises_no_signal)
{
    must_str(WRITE("stderr", "limit-files", "abort")->err.data, "");
    WRITE("file:out", "limit-files", "abort");
    must_str(rig_read("out").data, "");
}

Test(log_sink, a_file_is_private_and_appended_to)
{
    WRITE("file:out", "retry");
    WRITE("file:out", "abort");
    must_int(occurrences(rig_read("out").data, "\n"), 2);
    struct stat file;
    must_int(stat(rig_path("out"), &file), 0);
    must_int(file.st_mode & (S_IRWXO | S_IWGRP), 0);
}

Test(log_sink, only_the_systems_links_are_followed)
{
    must_int(symlink(rig_write_text("precious", "kept"), rig_path("link")), 0);
    must_contain(WRITE("file:link", "abort")->err.data, "event=abort");
    must_str(rig_read("precious").data, "kept");
    must_contain(WRITE("file:/dev/stdout", "retry")->out.data, "event=retry");
}

Test(log_sink, a_fifo_with_no_reader_does_not_block)
{
    must_int(mkfifo(rig_path("fifo"), 0600), 0);
    must_contain(WRITE("file:fifo", "abort")->err.data, "event=abort");
}

Test(log_sink, a_stream_socket_gets_a_record_that_ends_in_nul)
{
    int listener = bound_socket(SOCK_STREAM, "stream");
    must_int(listen(listener, 1), 0);
    WRITE("syslog:stream", "abort");
    char record[4096] = "";
    ssize_t length = read(accept(listener, NULL, NULL), record, sizeof record - 1);
    must_contain(record, "event=abort");
    must_int(length, strlen(record) + 1);
}

Test(log_sink, a_full_socket_is_skipped_for_a_second_and_the_loss_is_told)
{
    int deaf = bound_socket(SOCK_DGRAM, "deaf");
    struct sockaddr_un address;
    socklen_t length = sizeof address;
    must_int(getsockname(deaf, (struct sockaddr *)&address, &length), 0);
    /* A sender's own buffer can run out before the queue does, so each sends once. */
    for (ssize_t sent = 1; sent == 1;) {
        int sender = socket(AF_UNIX, SOCK_DGRAM, 0);
        sent = sendto(sender, "x", 1, MSG_DONTWAIT, (struct sockaddr *)&address, length);
        close(sender);
    }

    const struct log_target target = {SINK_SYSLOG, rig_path("deaf")};
    int64_t began_ms = clock_monotonic_ms();
    log_state_error(&target, "/state", "full");
    must_at_least(clock_monotonic_ms() - began_ms, 10);
    while (*waiting_in(deaf))
        continue;

    int lost = 0;
    const char *line = "";
    for (; !*line && lost < 100; lost++) {
        usleep(50000);
        log_state_error(&target, "/state", "full");
        line = waiting_in(deaf);
    }
    must_at_least(clock_monotonic_ms() - began_ms, 1000);
    must_contain(line, text_of("message=full suppressed=%d", lost));
}
