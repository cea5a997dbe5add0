#include "tests/differential/player/reply.h"

#include <string.h>

#include "tests/differential/player/journal.h"

enum { CHUNK_BYTES = 3000 };

struct part {
    int status;
    size_t start, size;
};

const char *request_header(const char *head, const char *name)
{
    const size_t size = strlen(name);
    for (const char *line = head; (line = strchr(line, '\n')) && *++line != '\r';)
        if (strncasecmp(line, name, size) == 0 && line[size] == ':')
            return line + size + 1 + strspn(line + size + 1, " ");
    return NULL;
}

void put_interim(struct bytes *out, int status, const char *lines, bool closes)
{
    put(out, "HTTP/1.1 %d Interim" INTERIM_EOL "X-Hop: yes" INTERIM_EOL "%s", status, lines);
    if (closes)
        put(out, "Connection: close" INTERIM_EOL);
    put(out,
        status < 300 ? "X-Last: yes" INTERIM_EOL "\r\n" : "Content-Length: 5" INTERIM_EOL "\r\n");
}

static struct part choose_part(const struct ending *ending, const char *head)
{
    const struct part whole = {ending->status, 0, ending->body_size};
    const char *range = request_header(head, "Range");
    const char *condition = request_header(head, "If-Range");
    if (!range || !ending->ranges || ending->status != 200 ||
        (condition && strtol(condition + 1, NULL, 10) != ending->etag))
        return whole;
    char *dash;
    const size_t start = strtoul(range + strlen("bytes="), &dash, 10);
    size_t end = dash[1] == '\r' ? whole.size : strtoul(dash + 1, NULL, 10) + 1;
    if (end > whole.size)
        end = whole.size;
    return start < end ? (struct part){206, start, end - start} : whole;
}

static bool is_chunked(const struct ending *ending)
{
    return ending->framing == FRAMING_CHUNKS || ending->framing == FRAMING_TRAILERS;
}

static void put_body(struct bytes *out, const struct ending *ending, struct part part)
{
    const size_t size = ending->damage == DAMAGE_BODY ? part.size / 2 : part.size;
    const size_t start = part.start + (size_t)ending->status / 300 + (size_t)ending->etag;
    for (size_t done = 0; done < size; done += CHUNK_BYTES) {
        const size_t piece = size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
        if (is_chunked(ending))
            put(out, "%zx\r\n", piece);
        put_letters(out, start + done, piece);
        if (ending->says_busy && !done && piece >= 4)
            memcpy(out->data + out->size - 4, "BUSY", 4);
        if (is_chunked(ending))
            put(out, "\r\n");
    }
    if (is_chunked(ending) && ending->damage == DAMAGE_NONE)
        put(out, "0\r\n%s\r\n", ending->framing == FRAMING_TRAILERS ? "X-Trailer: yes\r\n" : "");
}

void put_ending(struct bytes *out, const struct ending *ending, const char *request_head,
                bool closes)
{
    const struct part part = choose_part(ending, request_head);
    put(out, "HTTP/1.1 %d Final\r\nContent-Type: text/x-%d\r\n", part.status, ending->status);
    if (is_chunked(ending))
        put(out, "Transfer-Encoding: chunked\r\n");
    else if (ending->framing == FRAMING_LENGTH)
        put(out, "Content-Length: %zu\r\n", part.size);
    if (part.status == 206)
        put(out, "Content-Range: bytes %zu-%zu/%zu\r\n", part.start, part.start + part.size - 1,
            ending->body_size);
    if (ending->etag)
        put(out, "ETag: \"%d\"\r\n", ending->etag);
    put(out, "X-Mark: yes\r\n%s%s", ending->header, closes ? "Connection: close\r\n" : "");
    if (ending->damage == DAMAGE_HEAD)
        return;
    put(out, "Last-Modified: Sat, 01 Jan 2000 00:00:%02d GMT\r\n\r\n", ending->status / 10);
    if (strncmp(request_head, "HEAD ", 5) != 0)
        put_body(out, ending, part);
}
