#include "tests/differential/player/allowance.h"

#include <string.h>

#include "tests/differential/player/callbacks.h"
#include "tests/differential/player/reply.h"
#include "tests/differential/player/server.h"
#include "tests/differential/player/streams.h"

static bool method_is(const char *method)
{
    return strncmp(visit.first.data, method, strlen(method)) == 0;
}

static bool has_key(void)
{
    for (const char *line = visit.first.data; (line = strcasestr(line, "Idempotency-Key:"));) {
        line += strlen("Idempotency-Key:");
        if (line[strspn(line, " ")] != '\r')
            return true;
    }
    return false;
}

static bool needs_key(void)
{
    return method_is("POST ") || method_is("PATCH ") ||
           ((method_is("PUT ") || method_is("DELETE ")) &&
            request_header(visit.first.data, "If-Match"));
}

bool ending_is_retryable(const struct ending *ending, const struct subject *subject)
{
    /* libcurl shows redial no more of a proxy's refusal than it would show the program. */
    if (ending->from_proxy && subject->hides_connect && ending->status == 503)
        return true;
    if (strstr(ending->header, "Should-Retry"))
        return strstr(ending->header, "true");
    if (ending->status < 400)
        return ending->damage != DAMAGE_NONE;
    if (ending->says_busy)
        return subject->rule == RULE_BODY;
    return !*ending->header && ending->status != 501 &&
           (ending->status >= 429 || ending->status == 408);
}

static bool leaves_doubt(const struct ending *ending)
{
    if (ending->status < 400)
        return ending->damage != DAMAGE_REFUSED;
    return ending->status == 500 || ending->status == 502 || ending->status == 504 ||
           ending->status == 408;
}

static bool seems_a_no(const struct ending *ending)
{
    if (method_is("DELETE ") && ending->status == 404)
        return true;
    return (has_key() || !visit.first.size) && (!server_reached_origin() || ending->status == 409 ||
                                                ending->status == 429 || ending->status == 503);
}

static bool hides_reply(const struct subject *subject, CURLcode code)
{
    long status = -1;
    curl_easy_getinfo(subject->easy, CURLINFO_RESPONSE_CODE, &status);
    return status == 0 && code != CURLE_OK && !sinks_hold_anything();
}

bool ending_is_held_long(const struct ending *ending, enum rule rule)
{
    return ending->damage == DAMAGE_HEAD ||
           (rule == RULE_BODY && (ending->status == 400 || ending->status == 503));
}

struct allowance allowance_of(const struct script *script, const struct subject *subject,
                              CURLcode code)
{
    const struct allowance plain = {.course = COURSE_PLAIN};
    if (!visit.attempt || subject->rule >= RULE_OBSERVE || (needs_key() && !has_key()))
        return plain;

    bool doubt = false;
    for (size_t i = 0; i < visit.attempt; i++) {
        const struct ending *ending = script_ending(script, i);
        if (!ending_is_retryable(ending, subject) && !(doubt && ending->status == 409))
            return plain;
        doubt = doubt || leaves_doubt(ending);
    }
    const struct ending *last = script_ending(script, visit.attempt);
    if (doubt && visit.ended && seems_a_no(last) && hides_reply(subject, code))
        return (struct allowance){.course = COURSE_WITHHELD};
    if (script->resumable && method_is("GET "))
        return (struct allowance){COURSE_RESUMED,
                                  visit.ended && last->etag == 1 ? visit.attempt : 0, false};
    return (struct allowance){COURSE_RETRIED, visit.attempt,
                              actor.acted && actor.attempt < visit.attempt};
}
