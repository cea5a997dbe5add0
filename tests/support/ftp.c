#include "tests/support/ftp.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/check.h"

struct ftp_session {
    struct ftp_server *server;
    struct wire *control;
    int data_listener;
};

static const struct ftp_fault *note_command(struct ftp_server *server, const char *command)
{
    const struct ftp_fault *fault = NULL;
    const char *entry = text_of("<%s>", command);
    pthread_mutex_lock(&server->lock);
    bytes_add(&server->commands, entry, strlen(entry));
    if (server->faults < server->faults_end && strcmp(server->faults->command, command) == 0)
        fault = server->faults++;
    pthread_mutex_unlock(&server->lock);
    return fault;
}

static const char *enter_passive_mode(struct ftp_session *session)
{
    int port = 0;
    if (session->data_listener >= 0)
        close(session->data_listener);
    session->data_listener = loopback_bind(&port);
    must_int(listen(session->data_listener, 1), 0);
    return text_of("229 Passive (|||%d|)", port);
}

/* Sends `size` bytes of the file, or with `upload` takes what the client sends. */
static void move_data(struct ftp_session *session, bool upload, size_t size)
{
    wire_print(session->control, "150 Opening\r\n");
    struct wire data = {.fd = accept4(session->data_listener, NULL, NULL, SOCK_CLOEXEC)};
    if (data.fd < 0)
        return;
    if (upload)
        wire_drain(&data);
    else
        wire_send(&data, session->server->file, size);
    close(data.fd);
}

static const char *obey(struct ftp_session *session, const char *command)
{
    static const char *const replies[][2] = {
        {"", "220 Ready"},    {"USER", "331 Password"}, {"PASS", "230 Welcome"},
        {"PWD", "257 \"/\""}, {"CWD", "250 Done"},      {"TYPE", "200 Done"},
        {"NOOP", "200 Done"}, {"DELE", "250 Done"},     {"QUIT", "221 Bye"},
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++)
        if (strcmp(command, replies[i][0]) == 0)
            return replies[i][1];

    size_t size = strlen(session->server->file);
    bool upload = strcmp(command, "STOR") == 0;
    if (strcmp(command, "EPSV") == 0)
        return enter_passive_mode(session);
    if (strcmp(command, "SIZE") == 0)
        return text_of("213 %zu", size);
    if (!upload && strcmp(command, "RETR") != 0 && strcmp(command, "LIST") != 0)
        return "502 Unknown";
    move_data(session, upload, size);
    return "226 Done";
}

static bool answer(struct ftp_session *session, const char *command)
{
    const struct ftp_fault *fault = note_command(session->server, command);
    if (fault && fault->data_bytes)
        move_data(session, false, fault->data_bytes);
    const char *reply = fault ? fault->reply : obey(session, command);
    return reply && wire_print(session->control, "%s\r\n", reply);
}

static void serve(struct wire *wire, void *server)
{
    struct ftp_session session = {.server = server, .control = wire, .data_listener = -1};
    char line[1024] = "";
    while (answer(&session, line) && wire_read_line(wire, line, sizeof line))
        line[strcspn(line, " \r\n")] = '\0';
    if (session.data_listener >= 0)
        close(session.data_listener);
}

struct ftp_server *ftp_start(const char *file, const struct ftp_fault *faults, size_t count)
{
    struct ftp_server *server = lasting(sizeof *server);
    server->file = file;
    server->faults = memcpy(lasting(count * sizeof *faults), faults, count * sizeof *faults);
    server->faults_end = server->faults + count;
    server->commands = NO_BYTES;
    pthread_mutex_init(&server->lock, NULL);
    server->listener = (struct listener){.serve = serve, .context = server};
    listener_start(&server->listener);
    server->url = text_of("ftp://127.0.0.1:%d/file", server->listener.port);
    return server;
}

int ftp_count(struct ftp_server *server, const char *command)
{
    pthread_mutex_lock(&server->lock);
    int count = occurrences(server->commands.data, text_of("<%s>", command));
    pthread_mutex_unlock(&server->lock);
    return count;
}
