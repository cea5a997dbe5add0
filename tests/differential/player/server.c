#include "tests/differential/player/server.h"

#include <ctype.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/differential/player/journal.h"
#include "tests/differential/player/reply.h"
#include "tests/support/check.h"

enum { MOST_CONNECTIONS = 32 };

struct connection {
    bool open;
    bool used;
    bool continued; /* the request in hand has had its 100 */
    bool deaf;      /* its last reply has gone out */
    int fd, client_fd;
    struct bytes input;
};

struct visit visit = {.first = {.data = ""}, .last = {.data = ""}};

static int listener;
static struct connection connections[MOST_CONNECTIONS];
static const struct script *script;
static size_t next_attempt;
static bool may_be_stale;
static struct bytes request = {.data = ""}, output = {.data = ""};

/* Mime boundaries are random: 24 dashes, and then letters and digits. */
static void mask_boundaries(struct bytes *text)
{
    static const char dashes[] = "------------------------";
    for (char *at = text->data; (at = strstr(at, dashes));)
        for (at += strspn(at, "-"); isalnum((unsigned char)*at); at++)
            *at = 'x';
}

/* Puts what has come of the request into `request`, without chunk framing. True if that is all. */
static bool parse_request(const struct bytes *input, size_t head_size)
{
    const char *end = input->data + input->size, *at = input->data + head_size;
    bytes_clear(&request);
    bytes_add(&request, input->data, head_size);
    if (!request_header(input->data, "Transfer-Encoding")) {
        const char *length = request_header(input->data, "Content-Length");
        bytes_add(&request, at, (size_t)(end - at));
        return !length || end - at >= strtol(length, NULL, 10);
    }
    for (const char *data; at < end && (data = strchr(at, '\n'));) {
        const size_t size = strtoul(at, NULL, 16);
        at = ++data + size + 2;
        if (at > end)
            break;
        bytes_add(&request, data, size);
        if (!size)
            return true;
    }
    return false;
}

/* libcurl makes one connection at a time, so the one that waits is this one. */
static int fd_of(struct connection *connection)
{
    if (connection->fd < 0)
        connection->fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    return connection->fd;
}

static void hang_up(struct connection *connection)
{
    close(fd_of(connection));
    connection->open = false;
}

static void send_output(struct connection *connection)
{
    const ssize_t sent = send(connection->fd, output.data, output.size, MSG_NOSIGNAL);
    must(sent < 0 || (size_t)sent == output.size);
    bytes_clear(&output);
}

static void note_request(struct connection *connection)
{
    mask_boundaries(&request);
    put(&trace, "wire %zu", connection->input.size);
    put_data(&trace, request.data, request.size);
    bytes_clear(&connection->input);
    connection->used = true;
    connection->continued = false;
}

static void stop_sending(struct connection *connection)
{
    shutdown(connection->fd, SHUT_WR);
    connection->deaf = true;
}

static void send_interim(struct connection *connection, int status, const char *lines, bool closes)
{
    note_request(connection);
    put_interim(&output, status, lines, closes);
    if (status >= 300 && strncmp(request.data, "HEAD ", 5) != 0)
        put(&output, "moved");
    send_output(connection);
    if (closes)
        stop_sending(connection);
}

static void send_ending(struct connection *connection, const struct ending *ending, bool complete)
{
    note_request(connection);
    bytes_clear(&visit.last);
    bytes_add(&visit.last, request.data, request.size);
    visit.ended = true;
    next_attempt++;

    const bool closes = ending->closes || ending->early || script->never_keeps || !complete ||
                        ending->framing == FRAMING_CLOSE;
    if (ending->hints && ending->status && strncmp(request.data, "CONNECT ", 8) != 0)
        put_interim(&output, 103, "", false);
    if (ending->status)
        put_ending(&output, ending, request.data, closes);
    send_output(connection);
    if (ending->resets) {
        /* Closing with input unread is a reset. */
        must_int(write(connection->client_fd, "", 1), 1);
        hang_up(connection);
    } else if (closes || ending->damage) {
        stop_sending(connection);
    }
}

/* The status of the interim reply that the request gets, with its lines; or 0. */
static int choose_interim(char *lines, size_t capacity)
{
    const char *head = request.data, *target = strchr(head, ' ') + 1;
    const size_t hop = strncmp(strchr(target, ' ') - 5, "/hop", 4) == 0
                           ? (size_t)(strchr(target, ' ')[-1] - '0')
                           : 0;
    if (*target != '/' && script->proxy_challenge && !request_header(head, "Proxy-Authorization")) {
        snprintf(lines, capacity, "Proxy-Authenticate: Basic realm=\"p\"" INTERIM_EOL);
        return 407;
    }
    if (strncmp(head, "CONNECT ", 8) == 0)
        return 0;
    if (script->rejects_expect && request_header(head, "Expect"))
        return 417;
    if (script->redirects[hop]) {
        snprintf(lines, capacity, "Location: /hop%zu" INTERIM_EOL, hop + 1);
        return script->redirects[hop];
    }
    if (script->challenge && !request_header(head, "Authorization")) {
        snprintf(lines, capacity, "WWW-Authenticate: %s" INTERIM_EOL, script->challenge);
        return 401;
    }
    return 0;
}

static void note_attempt(void)
{
    visit.attempt = next_attempt;
    visit.ended = false;
}

static void answer(struct connection *connection, size_t head_size)
{
    const bool complete = parse_request(&connection->input, head_size);
    const bool tunnels = strncmp(request.data, "CONNECT ", 8) == 0;
    const struct ending *ending = script_ending(script, next_attempt);
    char lines[128] = "";
    const int interim = choose_interim(lines, sizeof lines);
    const bool stale = may_be_stale && connection->used;
    may_be_stale = may_be_stale && stale && !complete;
    note_attempt();
    if (!interim && strstr(request.data, "Content-Length: 0\r"))
        visit.probed = true;
    if (!tunnels && !visit.first.size)
        bytes_add(&visit.first, request.data, head_size);

    if (!complete && interim != 417 && (interim || stale || !ending->early)) {
        if (request_header(request.data, "Expect") && !connection->continued) {
            connection->continued = true;
            put_interim(&output, 100, "", false);
            send_output(connection);
        }
    } else if (stale && complete && !connection->continued) {
        note_request(connection);
        stop_sending(connection);
    } else if (interim) {
        send_interim(connection, interim, lines, script->never_keeps || !complete);
    } else if (tunnels && !ending->from_proxy) {
        send_interim(connection, 200, "", false);
        connection->used = false;
    } else {
        send_ending(connection, ending, complete);
    }
}

static void serve(struct connection *connection)
{
    char piece[65536];
    ssize_t got;
    const size_t before = connection->input.size;
    while ((got = recv(fd_of(connection), piece, sizeof piece, 0)) > 0)
        bytes_add(&connection->input, piece, (size_t)got);
    const char *blank = strstr(connection->input.data, "\r\n\r\n");
    if (connection->input.size > before && blank && !connection->deaf)
        answer(connection, (size_t)(blank + 4 - connection->input.data));
}

static int on_debug(CURL *easy, curl_infotype type, char *data, size_t size, void *unused)
{
    (void)easy, (void)unused;
    if (type == CURLINFO_TEXT && (memmem(data, size, "necessary data rewind", 21) ||
                                  memmem(data, size, "seek callback returned", 22)))
        visit.rewind_failed = true;
    if (type != CURLINFO_HEADER_OUT && type != CURLINFO_DATA_OUT)
        return 0;
    for (size_t i = 0; i < MOST_CONNECTIONS; i++)
        if (connections[i].open)
            serve(&connections[i]);
    return 0;
}

static curl_socket_t on_open(void *unused, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)unused, (void)purpose;
    if (visit.stalled)
        return CURL_SOCKET_BAD;
    note_attempt();
    put(&trace, "connect\n");
    if (script_ending(script, next_attempt)->damage == DAMAGE_REFUSED) {
        bytes_clear(&visit.last);
        visit.ended = true;
        next_attempt++;
        return CURL_SOCKET_BAD;
    }
    struct connection *connection = connections;
    while (connection->open)
        must(++connection < connections + MOST_CONNECTIONS);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    must(fd >= 0);
    *connection =
        (struct connection){.open = true, .fd = -1, .client_fd = fd, .input = connection->input};
    bytes_clear(&connection->input);
    address->family = AF_UNIX;
    address->addrlen = sizeof address->addr;
    must_int(getsockname(listener, &address->addr, &address->addrlen), 0);
    return fd;
}

/* What was sent and never answered is part of the wire too. */
static void note_rest(struct connection *connection)
{
    const char *blank = strstr(connection->input.data, "\r\n\r\n");
    if (connection->deaf && connection->input.size) {
        put(&trace, "wire %zu unheard\n", connection->input.size);
    } else if (blank) {
        parse_request(&connection->input, (size_t)(blank + 4 - connection->input.data));
        note_request(connection);
    }
}

static int on_close(void *unused, curl_socket_t fd)
{
    (void)unused;
    for (size_t i = 0; i < MOST_CONNECTIONS; i++) {
        if (connections[i].open && connections[i].client_fd == fd) {
            note_rest(&connections[i]);
            hang_up(&connections[i]);
        }
    }
    return close(fd);
}

void server_listen(void)
{
    /* Without a name the kernel picks a free one, short enough for libcurl's struct sockaddr. */
    const struct sockaddr unnamed = {.sa_family = AF_UNIX};
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    must_int(bind(listener, &unnamed, sizeof unnamed.sa_family), 0);
    must_int(listen(listener, MOST_CONNECTIONS), 0);
}

void server_attach(CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    curl_easy_setopt(easy, CURLOPT_DEBUGFUNCTION, on_debug);
    curl_easy_setopt(easy, CURLOPT_VERBOSE, 1L);
}

void server_begin(const struct script *new_script, size_t first_attempt)
{
    script = new_script;
    next_attempt = first_attempt;
    may_be_stale = script->stale;
    visit.stalled = visit.probed = visit.rewind_failed = false;
    note_attempt();
    bytes_clear(&visit.first);
    bytes_clear(&visit.last);
    if (script->never_keeps)
        server_hang_up();
}

void server_end(void)
{
    for (size_t i = 0; i < MOST_CONNECTIONS; i++) {
        if (connections[i].open && (connections[i].input.size || connections[i].deaf)) {
            note_rest(&connections[i]);
            hang_up(&connections[i]);
        }
    }
}

bool server_reached_origin(void)
{
    return visit.ended && visit.last.size && strncmp(visit.last.data, "CONNECT ", 8) != 0;
}

void server_break_stall(void)
{
    for (size_t i = 0; i < MOST_CONNECTIONS; i++) {
        if (connections[i].open && connections[i].input.size && !connections[i].deaf) {
            stop_sending(&connections[i]);
            visit.stalled = true;
        }
    }
}

void server_hang_up(void)
{
    for (size_t i = 0; i < MOST_CONNECTIONS; i++)
        if (connections[i].open)
            hang_up(&connections[i]);
}
