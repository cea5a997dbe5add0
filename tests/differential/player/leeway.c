#include "tests/differential/player/leeway.h"

#include "tests/differential/player/callbacks.h"
#include "tests/differential/player/reply.h"
#include "tests/differential/player/server.h"

enum { ONE_PIECE_BYTES = 300 };

static bool acted_in_headers(void)
{
    return actor.acted && actor.cue >= CUE_INTERIM_LINE && actor.cue <= CUE_BLANK_LINE;
}

static bool paused(void)
{
    return actor.acted && (actor.deed == DEED_PAUSE || actor.deed == DEED_PAUSE_CALL);
}

static bool aborted(void)
{
    return actor.acted && actor.deed == DEED_ABORT;
}

static bool is_held(const struct ending *ending)
{
    return visit.ended && ending->status >= 400 && actor.subject->rule < RULE_OBSERVE;
}

/* An error reply is held until its headers end, or under CLASS.body until 4 KiB of its body have
 * come. libcurl is that far ahead when the program gets the first line. */
static unsigned leeway_for_holding(const struct ending *ending, CURLcode code)
{
    if (!is_held(ending))
        return 0;
    unsigned leeway = 0;
    if (ending_is_held_long(ending, actor.subject->rule))
        leeway |= ANY_PROGRESS |
                  (paused() || ending->body_size > ONE_PIECE_BYTES ? ANY_EVENTS : 0) |
                  (aborted() ? ANY_ERROR_TEXT | ANY_READ_AHEAD : 0);
    if (ending_is_held_long(ending, actor.subject->rule) && code == CURLE_HTTP_RETURNED_ERROR)
        leeway |= ANY_CONTENT_LENGTH;
    if (paused() && ending->early)
        leeway |= ANY_UPLOAD_SIZE;
    /* libcurl joins the lines that a pause kept back, and drops them if the transfer fails. */
    if (acted_in_headers() && paused())
        leeway |= ANY_EVENTS | ANY_HEADER_LIST |
                  (code != CURLE_OK || ending->damage == DAMAGE_HEAD ? ANY_OUTPUT : 0);
    /* A progress callback that it sets there would have run between the lines of a CONNECT. */
    if (acted_in_headers() && actor.deed == DEED_SETOPT && actor.subject->has_proxy)
        leeway |= ANY_PROGRESS;
    if (acted_in_headers() && aborted())
        leeway |= ANY_EVENTS | ANY_HEADER_LIST | ANY_READ_AHEAD | ANY_ERROR_TEXT;
    return leeway;
}

/* redial makes CURLOPT_HEADER's copy of a line from the header callback. libcurl has stored the
 * line by then, and takes a pause or a refusal for that callback's. */
static unsigned leeway_for_echo(const struct ending *ending)
{
    if (!actor.before.echoes_headers || actor.subject->rule == RULE_OFF)
        return 0;
    if (!acted_in_headers() && actor.cue != CUE_TRAILER)
        return paused() && ending->framing == FRAMING_TRAILERS ? ANY_EVENTS : 0;
    if (paused())
        return ANY_HEADER_LIST | ANY_EVENTS |
               (actor.cue == CUE_INTERIM_LINE ? ANY_OUTPUT : ANY_ORDER);
    /* Older libcurl has chosen the header callback before it makes the copy. */
    if (actor.subject->output_changes != actor.before.output_changes)
        return ANY_EVENTS | ANY_OUTPUT;
    return aborted() ? ANY_HEADER_LIST | ANY_ERROR_TEXT : 0;
}

/* A retry can find a connection or a tunnel open and an authentication round done, and it sends a
 * recorded body in chunks of other sizes. */
static unsigned leeway_for_retry(const struct script *script, const struct ending *ending)
{
    unsigned leeway = ANY_EVENTS | ANY_INTERIM;
    if (script->challenge || script->proxy_challenge)
        leeway |= ANY_ROUNDS | (ending->status && visit.ended ? 0 : ANY_STALE_REPLY);
    if (request_header(visit.last.data, "Transfer-Encoding"))
        leeway |= ANY_UPLOAD_SIZE;
    /* After such a round libcurl adds a Referer, and can forget to rewind a chunked body or where
     * an upload resumes. After a reset it can send old credentials, once. */
    const bool changed_by_round = actor.subject->made_referers || leeway & ANY_UPLOAD_SIZE ||
                                  request_header(visit.last.data, "Content-Range");
    if (actor.subject->has_old_credentials)
        leeway |= ANY_REQUEST;
    if (!visit.ended || ending->early || (leeway & ANY_ROUNDS && changed_by_round))
        leeway |= ANY_REQUEST | ANY_UPLOAD_SIZE;
    return leeway;
}

unsigned leeway_of(const struct script *script, struct allowance allowance, CURLcode code)
{
    const struct ending *ending = script_ending(script, allowance.attempt);
    unsigned leeway = leeway_for_holding(ending, code) | leeway_for_echo(ending);
    /* The gate hands on the blocks that a pause kept back one at a time. */
    if (paused() && actor.cue == CUE_INTERIM_LINE && actor.subject->rule != RULE_OFF)
        leeway |= ANY_EVENTS;
    /* redial asks for a rewind before it promises a retry. */
    if (actor.subject->rule < RULE_OBSERVE && ending_is_retryable(ending, actor.subject))
        leeway |= ANY_REFUSED_SEEK;
    /* Refused before it began, so getinfo is still about the transfer before. */
    if (code == CURLE_BAD_FUNCTION_ARGUMENT)
        leeway |= ANY_INTERIM | ANY_ROUNDS | ANY_STALE_REPLY | ANY_READ_AHEAD | ANY_UPLOAD_SIZE;
    /* Newer libcurl counts trailers, and a resume keeps the first reply's count. */
    if (allowance.course == COURSE_RESUMED && ending->framing == FRAMING_TRAILERS)
        leeway |= ANY_FINAL_HEADER_SIZE;
    if (allowance.course != COURSE_PLAIN)
        leeway |= leeway_for_retry(script, ending);
    if (allowance.course == COURSE_RESUMED)
        leeway |= ANY_REQUEST | ANY_UPLOAD_SIZE | (aborted() ? ANY_READ_AHEAD : 0);
    return leeway;
}

bool leeway_excuses_bare_failure(const struct script *script, struct allowance allowance,
                                 CURLcode code)
{
    /* In a retry, the recorded body also serves a rewind that the program could not. */
    if ((code == CURLE_SEND_FAIL_REWIND || visit.rewind_failed) &&
        allowance.course == COURSE_RETRIED)
        return true;
    /* Older libcurl has too few buffers for paused headers, body and trailers. */
    return code == CURLE_OUT_OF_MEMORY && paused() && acted_in_headers() &&
           (actor.before.echoes_headers || is_held(script_ending(script, allowance.attempt)));
}
