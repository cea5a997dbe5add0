/* Is it retryable? The server's word comes first, then the config's, then the built-in table. */
#include "shim/policy/verdict.h"

#include <fnmatch.h>
#include <string.h>

enum { HEADER_WINDOW_BYTES = 1024, GLOB_BYTES = 4096 };

enum advice { ADVICE_NONE, ADVICE_RETRY, ADVICE_STOP };

static enum failure_class class_of_status(int status)
{
    switch (status) {
    case 502:
    case 503:
    case 521:
    case 522:
    case 523:
        return CLASS_TRANSIENT;
    case 429:
    case 509:
    case 529:
        return CLASS_THROTTLED;
    case 408:
    case 504:
    case 524:
        return CLASS_TIMEOUT;
    case 421:
    case 425:
        return CLASS_AMBIGUOUS;
    case 501:
    case 505:
    case 506:
    case 507:
    case 508:
    case 510:
    case 511:
    case 526:
        return CLASS_PERSISTENT;
    default:
        return status / 100 == 5 ? CLASS_AMBIGUOUS : CLASS_PERSISTENT;
    }
}

/* By number, since older headers lack the newest names. */
static enum failure_class class_of_code(int code)
{
    switch (code) {
    case 7:  /* COULDNT_CONNECT */
    case 16: /* HTTP2 */
    case 18: /* PARTIAL_FILE */
    case 52: /* GOT_NOTHING */
    case 55: /* SEND_ERROR */
    case 56: /* RECV_ERROR */
    case 92: /* HTTP2_STREAM */
    case 95: /* HTTP3 */
    case 96: /* QUIC_CONNECT_ERROR */
        return CLASS_TRANSIENT;
    case 28: /* OPERATION_TIMEDOUT */
        return CLASS_TIMEOUT;
    case 5:  /* COULDNT_RESOLVE_PROXY */
    case 6:  /* COULDNT_RESOLVE_HOST */
    case 35: /* SSL_CONNECT_ERROR */
    case 97: /* PROXY */
        return CLASS_AMBIGUOUS;
    default:
        return CLASS_PERSISTENT;
    }
}

static enum failure_class built_in_class(const struct failure *failure)
{
    if (failure->status < 400)
        return class_of_code(failure->code);
    if (failure->ftp)
        return failure->status < 500 ? CLASS_TRANSIENT : CLASS_PERSISTENT;
    return class_of_status(failure->status);
}

static bool covers(const struct class_move *move, int number)
{
    return move->first <= number && number <= move->last;
}

/* FNM_CASEFOLD would follow the program's locale, in which "I" and "i" may be different letters. */
static bool glob_matches(const char *glob, struct span value)
{
    char pattern[GLOB_BYTES];
    char text[HEADER_WINDOW_BYTES + 1];
    span_copy_lower(span_of(glob), pattern, sizeof pattern);
    span_copy_lower(value, text, sizeof text);
    return fnmatch(pattern, text, 0) == 0;
}

static bool header_matches(const struct class_move *move, struct span headers)
{
    struct span value;
    while (header_next(&headers, move->text, &value)) {
        if (!move->glob || glob_matches(move->glob, value))
            return true;
    }
    return false;
}

static bool body_matches(const struct class_move *move, struct span body)
{
    size_t length = body.length < BODY_WINDOW_BYTES ? body.length : BODY_WINDOW_BYTES;
    return length > 0 && memmem(body.data, length, move->text, strlen(move->text)) != NULL;
}

static bool move_applies(const struct class_move *move, const struct failure *failure)
{
    if (failure->status < 400)
        return move->kind == MOVE_ERROR && covers(move, failure->code);
    if (move->kind == MOVE_ERROR || !covers(move, failure->status))
        return false;
    if (move->kind == MOVE_HEADER)
        return header_matches(move, failure->headers);
    return move->kind == MOVE_STATUS || body_matches(move, failure->body);
}

/* The more specific move wins, so the order of the lines in a section never matters. */
static bool outranks(const struct class_move *a, const struct class_move *b)
{
    if (a->in_default != b->in_default)
        return b->in_default;
    if (a->kind != b->kind)
        return a->kind < b->kind;
    if (a->last - a->first != b->last - b->first)
        return a->last - a->first < b->last - b->first;
    if (!a->glob != !b->glob)
        return a->glob != NULL;
    return a->to > b->to;
}

static const struct class_move *best_move(const struct settings *settings,
                                          const struct failure *failure)
{
    const struct class_move *best = NULL;
    for (const struct class_move *move = settings->moves; move; move = move->next) {
        if ((!best || outranks(move, best)) && move_applies(move, failure))
            best = move;
    }
    return best;
}

static bool server_says(struct span headers, const char *word)
{
    return span_is_word(header_find(headers, "x-should-retry"), word) ||
           span_is_word(header_find(headers, "stripe-should-retry"), word);
}

static enum advice server_advice(const struct failure *failure)
{
    int status = failure->status;
    if (status < 400 || failure->ftp)
        return ADVICE_NONE;
    if (server_says(failure->headers, "false"))
        return ADVICE_STOP;
    /* Repeating refused credentials can lock an account. */
    if (status == 401 || status == 403 || status == 407)
        return ADVICE_NONE;
    return server_says(failure->headers, "true") ? ADVICE_RETRY : ADVICE_NONE;
}

/* An operator who names a header or a body as hopeless knows more than the server's blanket hint.
 */
static bool overrules_server(const struct class_move *move)
{
    return move && move->to == CLASS_PERSISTENT && move->kind != MOVE_STATUS;
}

enum failure_class classify_or(const struct settings *settings, const struct failure *failure,
                               enum failure_class usual)
{
    enum advice advice = server_advice(failure);
    if (advice == ADVICE_STOP)
        return CLASS_PERSISTENT;
    const struct class_move *move = best_move(settings, failure);
    if (advice == ADVICE_RETRY && !overrules_server(move))
        return CLASS_TRANSIENT;
    return move ? move->to : usual;
}

enum failure_class classify(const struct settings *settings, const struct failure *failure)
{
    return classify_or(settings, failure, built_in_class(failure));
}

/* Whether a move of kind `last_kind`, or of one listed before it, names the status. */
static bool has_move(const struct settings *settings, int status, enum move_kind last_kind)
{
    if (status < 400)
        return false;
    for (const struct class_move *move = settings->moves; move; move = move->next) {
        if (move->kind <= last_kind && covers(move, status))
            return true;
    }
    return false;
}

bool classify_needs_body(const struct settings *settings, int status)
{
    return has_move(settings, status, MOVE_BODY);
}

bool classify_may_move(const struct settings *settings, int status)
{
    return has_move(settings, status, MOVE_STATUS);
}

const char *class_name(enum failure_class class)
{
    static const char names[CLASS_COUNT][12] = {
        [CLASS_TRANSIENT] = "transient",   [CLASS_THROTTLED] = "throttled",
        [CLASS_TIMEOUT] = "timeout",       [CLASS_AMBIGUOUS] = "ambiguous",
        [CLASS_PERSISTENT] = "persistent",
    };
    return names[class];
}
