#include "tests/differential/player/view.h"

#include <string.h>

#include "tests/differential/player/callbacks.h"
#include "tests/differential/player/journal.h"
#include "tests/differential/player/server.h"
#include "tests/differential/player/streams.h"
#include "tests/support/client.h"

#define FACT(name, excused_by)                                                                     \
    {                                                                                              \
#name, CURLINFO_##name, excused_by                                                         \
    }

/* What getinfo says about HTTP, but for times, speeds and addresses. */
static const struct fact {
    const char *name;
    CURLINFO info;
    unsigned excused_by;
} facts[] = {
    FACT(RESPONSE_CODE, ANY_STALE_REPLY),
    FACT(HTTP_VERSION, ANY_STALE_REPLY),
    FACT(CONTENT_TYPE, ANY_READ_AHEAD),
    FACT(CONTENT_LENGTH_DOWNLOAD_T, ANY_READ_AHEAD | ANY_CONTENT_LENGTH),
    FACT(SIZE_DOWNLOAD_T, ANY_READ_AHEAD),
    FACT(FILETIME, ANY_READ_AHEAD),
    FACT(RETRY_AFTER, ANY_READ_AHEAD),
    FACT(EFFECTIVE_URL, 0),
    FACT(EFFECTIVE_METHOD, 0),
    FACT(REDIRECT_URL, 0),
    FACT(REDIRECT_COUNT, ANY_ROUNDS),
    FACT(REFERER, ANY_ROUNDS),
    FACT(CONDITION_UNMET, 0),
    FACT(CONTENT_LENGTH_UPLOAD_T, ANY_UPLOAD_SIZE),
    FACT(SIZE_UPLOAD_T, ANY_UPLOAD_SIZE),
    FACT(HTTP_CONNECTCODE, ANY_INTERIM | ANY_READ_AHEAD),
    FACT(NUM_CONNECTS, ANY_INTERIM),
    FACT(REQUEST_SIZE, ANY_INTERIM),
    FACT(HTTPAUTH_AVAIL, ANY_INTERIM),
    FACT(PROXYAUTH_AVAIL, ANY_INTERIM),
    FACT(HEADER_SIZE, ANY_INTERIM | ANY_READ_AHEAD),
};

static void describe_fact(const struct fact *fact)
{
    union {
        long number;
        curl_off_t offset;
        const char *text;
    } answer = {0};
    const CURLcode code = curl_easy_getinfo(actor.subject->easy, fact->info, &answer);
    const unsigned type = fact->info & CURLINFO_TYPEMASK;
    if (code != CURLE_OK)
        put(&journal, "%s fails with %d\n", fact->name, code);
    else if (type == CURLINFO_STRING)
        put(&journal, "%s %s\n", fact->name, answer.text ? answer.text : "NULL");
    else
        put(&journal, "%s %ld\n", fact->name,
            type == CURLINFO_LONG ? answer.number : (long)answer.offset);
}

static void describe_headers(void)
{
    if (!libcurl_at_least(7, 84))
        return;
    put(&journal, "headers");
    for (struct curl_header *header = NULL;
         (header = curl_easy_nextheader(actor.subject->easy, CURLH_HEADER, -1, header));)
        put(&journal, " %s=%s", header->name, header->value);
    put(&journal, "\n");
}

/* Each attempt's interim blocks add to the header size, as they do to the output. */
static void describe_final_header_size(void)
{
    const struct subject *subject = actor.subject;
    long size = 0;
    curl_easy_getinfo(subject->easy, CURLINFO_HEADER_SIZE, &size);
    if (subject->has_header_callback && !subject->hides_connect && !actor.acted)
        put(&journal, "final header size %ld\n", size - (long)actor.interim_header_bytes);
}

/* Some of libcurl's messages say how long it took. */
static void describe_error_text(void)
{
    const char *time = strstr(error_buffer, " after ");
    put(&journal, "error \"%.*s\"\n", time ? (int)(time - error_buffer) : CURL_ERROR_SIZE,
        error_buffer);
}

static bool starts_with(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0;
}

static void describe_events(unsigned leeway)
{
    for (const char *line = trace.data, *next; *line; line = next) {
        next = strchr(line, '\n') + 1;
        if (!(leeway & ANY_PROGRESS && starts_with(line, "progress")) &&
            !(leeway & ANY_REFUSED_SEEK && starts_with(line, "no seek")))
            bytes_add(&journal, line, (size_t)(next - line));
    }
}

void view_describe(unsigned leeway, CURLcode code)
{
    if (leeway & ANY_EVENTS) {
        if (!(leeway & ANY_OUTPUT))
            sinks_describe(&journal, !(leeway & ANY_ORDER));
        if (!(leeway & ANY_FINAL_HEADER_SIZE))
            describe_final_header_size();
    } else {
        describe_events(leeway);
    }
    if (leeway & ANY_EVENTS && !(leeway & ANY_REQUEST)) {
        put(&journal, "last request");
        put_data(&journal, visit.last.data, visit.last.size);
    }
    put(&journal, "result %d\n", code);
    if (!(leeway & ANY_ERROR_TEXT))
        describe_error_text();
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (!(leeway & facts[i].excused_by))
            describe_fact(&facts[i]);
    if (!(leeway & (ANY_HEADER_LIST | ANY_STALE_REPLY)))
        describe_headers();
}
