#include "tests/support/reply.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/support/threads.h"

enum { PIECE_BYTES = 64 * 1024 };

/* The part of a step's body that one reply carries. */
struct slice {
    int status;
    uint64_t start, size, total;
};

static bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static const char *honoured_range(const struct received *request, const struct step *step)
{
    const char *range = step->ranges ? received_header(request, "Range") : NULL;
    if (!range || strncmp(range, "bytes=", 6) != 0 || strchr(range, ','))
        return NULL;
    const char *condition = received_header(request, "If-Range");
    bool unchanged = same_text(condition, step->etag) || same_text(condition, step->last_modified);
    return !condition || unchanged ? range + 6 : NULL;
}

static struct slice choose_slice(const struct received *request, const struct step *step)
{
    uint64_t total = step->body && !step->body_size ? strlen(step->body) : step->body_size;
    struct slice whole = {step->status ? step->status : 200, 0, total, total};
    const char *range = honoured_range(request, step);
    const char *dash = range ? strchr(range, '-') : NULL;
    if (!dash || whole.status != 200)
        return whole;

    uint64_t second = strtoull(dash + 1, NULL, 10), start, end = total;
    if (dash == range) {
        start = second < total ? total - second : 0;
    } else {
        start = strtoull(range, NULL, 10);
        if (dash[1] && second < total)
            end = second + 1;
    }
    if (start >= end)
        return (struct slice){416, 0, 0, total};
    return (struct slice){206, start, end - start, total};
}

static void print_date(FILE *out)
{
    char date[64];
    struct tm parts;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%a, %d %b %Y %T GMT", gmtime_r(&now, &parts));
    fprintf(out, "Date: %s\r\n", date);
}

static void print_head(FILE *out, const struct step *step, struct slice slice)
{
    const char *headers = step->headers ? step->headers : "";
    fprintf(out, "HTTP/1.1 %d Status\r\n", slice.status);
    if (step->chunked)
        fputs("Transfer-Encoding: chunked\r\n", out);
    else if (!step->unframed)
        fprintf(out, "Content-Length: %" PRIu64 "\r\n", slice.size);
    if (step->ranges && slice.status == 206)
        fprintf(out, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64 "\r\n", slice.start,
                slice.start + slice.size - 1, slice.total);
    if (step->ranges && slice.status == 416)
        fprintf(out, "Content-Range: bytes */%" PRIu64 "\r\n", slice.total);
    if (step->ranges)
        fputs("Accept-Ranges: bytes\r\n", out);
    if (step->etag)
        fprintf(out, "ETag: %s\r\n", step->etag);
    if (step->last_modified)
        fprintf(out, "Last-Modified: %s\r\n", step->last_modified);
    if (step->last_modified && !strstr(headers, "Date:"))
        print_date(out);
    if (step->early)
        fputs("Connection: close\r\n", out);
    fprintf(out, "%s\r\n", headers);
}

static void print_piece(FILE *out, const struct step *step, uint64_t offset, size_t size)
{
    char generated[PIECE_BYTES];
    if (!step->body)
        pattern_fill(generated, offset, size);
    if (step->chunked)
        fprintf(out, "%zx\r\n", size);
    fwrite(step->body ? step->body + offset : generated, 1, size, out);
    if (step->chunked)
        fputs("\r\n", out);
}

static void print_body(FILE *out, const struct step *step, struct slice slice)
{
    bool cut = step->fault && step->fault_after <= slice.size;
    uint64_t size = cut ? step->fault_after : slice.size;
    size_t most =
        step->piece_size && step->piece_size < PIECE_BYTES ? step->piece_size : PIECE_BYTES;
    for (uint64_t sent = 0; sent < size && !ferror(out); sent += most) {
        if (step->piece_size || step->piece_gap_ms)
            fflush(out);
        nap_ms(step->piece_gap_ms);
        print_piece(out, step, slice.start + sent, size - sent < most ? size - sent : most);
    }
    if (step->chunked && !cut)
        fprintf(out, "0\r\n%s\r\n", step->trailers ? step->trailers : "");
}

static ssize_t write_to_wire(void *wire, const char *data, size_t size)
{
    return wire_send(wire, data, size) ? (ssize_t)size : 0;
}

/* Buffered, so that a small reply leaves in one segment, as a real server's does. */
static bool send_reply(struct wire *wire, const struct received *request, const struct step *step)
{
    FILE *out = fopencookie(wire, "w", (cookie_io_functions_t){.write = write_to_wire});
    must(out);
    struct slice slice = choose_slice(request, step);
    print_head(out, step, slice);
    if (strcmp(request->method, "HEAD") != 0)
        print_body(out, step, slice);
    bool intact = !ferror(out);
    return fclose(out) == 0 && intact;
}

bool send_step(struct wire *wire, const struct received *request, const struct step *step)
{
    bool sent = step->raw ? wire_print(wire, "%s", step->raw) : send_reply(wire, request, step);
    if (step->fault == FAULT_RESET)
        wire_reset(wire);
    if (step->fault == FAULT_HANG)
        wire_drain(wire);
    return sent && !step->fault && !step->unframed;
}
