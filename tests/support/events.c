#include "tests/support/events.h"

#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/bytes.h"
#include "tests/support/threads.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bytes datagrams = {.data = ""};
static int sink = -1;

static void collect(void)
{
    char datagram[65536];
    ssize_t size;
    pthread_mutex_lock(&lock);
    while ((size = recv(sink, datagram, sizeof datagram, MSG_DONTWAIT)) > 0) {
        bytes_add(&datagrams, datagram, (size_t)size);
        if (datagram[size - 1] != '\n')
            bytes_add(&datagrams, "\n", 1);
    }
    pthread_mutex_unlock(&lock);
}

/* The socket's queue may hold as few as ten datagrams. */
static void *keep_collecting(void *unused)
{
    struct pollfd readable = {.fd = sink, .events = POLLIN};
    while (poll(&readable, 1, -1) > 0 && readable.revents == POLLIN)
        collect();
    return unused;
}

void events_listen(const char *socket_path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    must(strlen(socket_path) < sizeof address.sun_path);
    memcpy(address.sun_path, socket_path, strlen(socket_path) + 1);
    sink = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    unlink(socket_path);
    must_int(bind(sink, (struct sockaddr *)&address, sizeof address), 0);
    chmod(socket_path, 0666);
    in_background(keep_collecting, NULL);
}

const char *logged_text(void)
{
    collect();
    pthread_mutex_lock(&lock);
    const char *text = text_of("%s", datagrams.data);
    pthread_mutex_unlock(&lock);
    return text;
}

void logged_forget(void)
{
    collect();
    pthread_mutex_lock(&lock);
    bytes_clear(&datagrams);
    pthread_mutex_unlock(&lock);
}

/* Copies one word without its quotes, and returns what follows it. Escapes other than \" and \\
 * stay as they were written. */
static const char *read_word(const char *text, struct bytes *word)
{
    bytes_clear(word);
    for (bool quoted = false; *text && *text != '\n' && (quoted || *text != ' '); text++) {
        if (*text == '"') {
            quoted = !quoted;
            continue;
        }
        if (*text == '\\' && (text[1] == '"' || text[1] == '\\'))
            text++;
        bytes_add(word, text, 1);
    }
    return text + strspn(text, " ");
}

const char *logfmt_field(const char *line, const char *field)
{
    struct bytes word = NO_BYTES;
    size_t size = strlen(field);
    while (*line && *line != '\n') {
        line = read_word(line, &word);
        if (strncmp(word.data, field, size) == 0 && word.data[size] == '=')
            return word.data + size + 1;
    }
    return NULL;
}

/* The next line from *text on that reports the event; else NULL. */
static const char *next_event(const char **text, const char *event)
{
    while (**text) {
        const char *line = *text, *name = logfmt_field(line, "event");
        size_t size = strcspn(line, "\n");
        *text += size + 1;
        if (name && strcmp(name, event) == 0)
            return text_of("%.*s", (int)size, line);
    }
    return NULL;
}

const char *logged(const char *event, const char *field)
{
    struct bytes values = NO_BYTES;
    for (const char *text = logged_text(), *line; (line = next_event(&text, event));) {
        const char *value = logfmt_field(line, field);
        const char *item = text_of("%s%s", values.size ? "," : "", value ? value : "-");
        bytes_add(&values, item, strlen(item));
    }
    return values.data;
}

int logged_count(const char *event)
{
    int count = 0;
    for (const char *text = logged_text(); next_event(&text, event);)
        count++;
    return count;
}

const char *logged_line(const char *event, int index)
{
    int count = 0;
    for (const char *text = logged_text(), *line; (line = next_event(&text, event));)
        if (count++ == index)
            return line;
    fail("%d %s events, want more than %d", count, event, index);
}
