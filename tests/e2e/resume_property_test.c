/* Whatever a server does between cuts, the program gets the exact body with success, or a prefix of
 * it with an error. The server may misbehave in any way but one: it never gives two versions the
 * same validator. */
#include <stdlib.h>

#include "tests/e2e/resume.h"

enum { ROUNDS = 300, MAX_STEPS = 6, LARGEST_BYTES = 150000 };

static unsigned short seed[3];
static const char *versions[2];

static size_t below(size_t limit)
{
    return (size_t)nrand48(seed) % limit;
}

static bool one_in(size_t chances)
{
    return below(chances) == 0;
}

/* The ends are where mistakes hide. */
static size_t draw_point(size_t size)
{
    const size_t points[] = {0, 1, size - 1, size};
    return one_in(3) ? points[below(COUNT_OF(points))] : below(size);
}

static struct step draw_file(void)
{
    struct step file = {.body = versions[0],
                        .body_size = 2 + below(one_in(2) ? 200 : LARGEST_BYTES - 2),
                        .ranges = !one_in(4)};
    if (!one_in(4))
        file.etag = one_in(8) ? "W/" V1 : V1;
    if (one_in(2))
        file.last_modified = OLD_DATE;
    return file;
}

static struct step changed(struct step file)
{
    file.body = versions[1];
    file.body_size -= below(2);
    file.etag = file.etag && !one_in(4) ? "\"v2\"" : NULL;
    file.last_modified = one_in(4) ? NULL : "Mon, 07 Nov 1994 08:49:37 GMT";
    return file;
}

/* A 206 of the server's own choosing, whatever was asked. */
static struct step some_range(struct step file, size_t likely_start)
{
    const size_t total = file.body_size;
    const size_t first = (one_in(2) ? likely_start : draw_point(total)) % total;
    file.status = 206;
    file.ranges = false;
    file.body += first;
    file.body_size = one_in(2) ? total - first : 1 + below(total - first);
    file.headers =
        text_of("Content-Range: bytes %zu-%zu/%s\r\n", first, first + (size_t)file.body_size - 1,
                one_in(8) ? "*" : text_of("%zu", total));
    return file;
}

static struct step draw_answer(struct step file, size_t first_cut)
{
    static const int refusals[] = {204, 304, 403, 404, 416, 500};
    switch (below(12)) {
    case 0:
        return one_in(2) ? BUSY_503 : RESET;
    case 1:
        return STEP(.status = refusals[below(COUNT_OF(refusals))], .etag = file.etag);
    case 2:
        return STEP(.raw = "HTTP/1.1 206 Partial Content\r\nETag: ", .fault = FAULT_CLOSE);
    case 3:
        file = changed(file);
        break;
    case 4:
        file = some_range(one_in(2) ? changed(file) : file, first_cut);
        break;
    case 5:
        file.ranges = !file.ranges;
        break;
    default:
        break;
    }
    file.chunked = one_in(3);
    file.unframed = !file.chunked && one_in(6);
    file.fault = one_in(2) ? FAULT_NONE : one_in(4) ? FAULT_RESET : FAULT_CLOSE;
    file.fault_after = draw_point(file.body_size);
    return file;
}

struct round {
    pthread_mutex_t lock;
    struct step steps[MAX_STEPS];
    size_t next;
};

static struct step next_step(const struct received *request, void *context)
{
    (void)request;
    struct round *round = context;
    pthread_mutex_lock(&round->lock);
    const struct step step = round->steps[round->next];
    round->next += round->next < MAX_STEPS - 1;
    pthread_mutex_unlock(&round->lock);
    return step;
}

/* Returns the size of the file. */
static size_t draw_round(struct round *round)
{
    const struct step file = draw_file();
    struct step first = file;
    first.chunked = one_in(3);
    first.fault = FAULT_CLOSE;
    first.fault_after = draw_point(file.body_size - !first.chunked);

    pthread_mutex_lock(&round->lock);
    round->next = 0;
    round->steps[0] = first;
    for (size_t i = 1; i < MAX_STEPS; i++)
        round->steps[i] = draw_answer(file, first.fault_after);
    pthread_mutex_unlock(&round->lock);
    return file.body_size;
}

TransferScenario(resume_property, the_body_is_exact_or_a_prefix_with_an_error,
                 .config = "[default]\nbase_delay = 0\nbudget = off\nlog_level = err\n",
                 .limit_ms = 4 * PATIENCE_MS)
{
    static struct round round = {.lock = PTHREAD_MUTEX_INITIALIZER};
    versions[0] = pattern_bytes(LARGEST_BYTES).data;
    versions[1] = pattern_bytes(LARGEST_BYTES + 3).data + 3;
    struct client *client =
        client_new(SERVE_WITH(.pick = next_step, .context = &round, .unrecorded = true)->url);
    seed[0] = (unsigned short)current_driver;

    int successes = 0;
    for (int number = 0; number < ROUNDS; number++) {
        const size_t size = draw_round(&round);
        const CURLcode code = client_perform(client);
        const struct bytes body = client->body;
        if (body.size > size || memcmp(body.data, versions[0], body.size) != 0 ||
            (code == CURLE_OK && body.size != size))
            fail("round %d: code %d with %zu bytes of %zu", number, code, body.size, size);
        must(code == CURLE_OK || code == CURLE_PARTIAL_FILE);
        must_int(client_status(client), 200);
        must_int(occurrences(client->headers.data, "HTTP/"), 1);
        successes += code == CURLE_OK;
    }
    must_between(successes, ROUNDS / 5, ROUNDS * 4 / 5);
}
