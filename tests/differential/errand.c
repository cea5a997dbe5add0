#include "tests/differential/errand.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/net.h"

struct request {
    struct errand errand;
    uint64_t range_start;
    bool keyed;
};

struct errand_counts errand_counts;

static _Atomic uint64_t last_serials[MOST_CALLERS];

bool is_pattern(const char *data, uint64_t offset, size_t size)
{
    char expected[32 * 1024];
    must(size <= sizeof expected);
    pattern_fill(expected, offset, size);
    return memcmp(data, expected, size) == 0;
}

static bool read_head(struct wire *wire, struct request *request)
{
    char line[256];
    if (!wire_read_line(wire, line, sizeof line))
        return false;
    struct errand *errand = &request->errand;
    uint64_t *fields[] = {&errand->caller, &errand->serial, &errand->kind, &errand->mishap,
                          &errand->size};
    char *text = strchr(line, '/');
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = strtoull(text + 1, &text, 10);
    must(errand->caller < MOST_CALLERS && errand->size <= MOST_ERRAND_BYTES);

    while (wire_read_line(wire, line, sizeof line)) {
        if (*line == '\r')
            return true;
        if (strstr(line, "Range: bytes=") == line)
            request->range_start = strtoull(strchr(line, '=') + 1, NULL, 10);
        request->keyed = request->keyed || strstr(line, "Idempotency-Key:");
    }
    return false;
}

static void check_body(struct wire *wire, const struct errand *errand)
{
    const char *data;
    for (size_t done = 0, got; errand->kind != ERRAND_GET && done < errand->size; done += got) {
        must(got = wire_read(wire, &data, errand->size - done));
        must(is_pattern(data, errand->serial + done, got));
    }
}

static bool send_content(struct wire *wire, const struct request *request, bool cut)
{
    char reply[MOST_ERRAND_BYTES + 256];
    const uint64_t start = request->range_start, total = request->errand.size;
    int size = sprintf(reply, "HTTP/1.1 %d OK\r\nETag: \"1\"\r\nContent-Length: %" PRIu64 "\r\n",
                       start ? 206 : 200, total - start);
    if (start)
        size +=
            sprintf(reply + size, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64 "\r\n",
                    start, total - 1, total);
    size += sprintf(reply + size, "\r\n");
    const size_t body_size = cut ? total / 2 : total - start;
    pattern_fill(reply + size, request->errand.serial + start, body_size);
    return wire_send(wire, reply, (size_t)size + body_size) && !cut;
}

static bool answer(struct wire *wire, const struct request *request)
{
    const struct errand *errand = &request->errand;
    const bool repeated =
        atomic_exchange(&last_serials[errand->caller], errand->serial) == errand->serial;
    errand_counts.repeats += repeated;
    errand_counts.resumes += request->range_start != 0;
    if (errand->kind == ERRAND_POST) {
        must(request->keyed || !repeated);
        ++*(request->keyed ? &errand_counts.keyed_posts : &errand_counts.keyless_posts);
    }
    check_body(wire, errand);

    const uint64_t mishap = repeated ? MISHAP_NONE : errand->mishap;
    if (mishap == MISHAP_RESET) {
        wire_reset(wire);
        return false;
    }
    if (mishap == MISHAP_BUSY || mishap == MISHAP_NOT_FOUND)
        return wire_print(wire, "HTTP/1.1 %d No\r\nContent-Length: 2\r\n\r\nno",
                          mishap == MISHAP_BUSY ? 503 : 404);
    return send_content(wire, request, mishap == MISHAP_CUT);
}

static void serve(struct wire *wire, void *unused)
{
    (void)unused;
    for (bool open = true; open;) {
        struct request request = {0};
        open = read_head(wire, &request) && answer(wire, &request);
    }
}

int errand_server_start(void)
{
    static struct listener listener = {.serve = serve};
    listener_start(&listener);
    return listener.port;
}
