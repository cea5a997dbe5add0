#include "tests/differential/player/script.h"

#include "tests/differential/player/journal.h"

static struct ending draw_reply(struct dice *dice, int status)
{
    struct ending ending = {.status = status, .header = ""};
    ending.body_size = ONE_OF(dice, size_t, 0, 10, 10, 300, 300, 5000, 20000, 70000);
    ending.framing = ONE_OF(dice, enum framing, FRAMING_LENGTH, FRAMING_LENGTH, FRAMING_LENGTH,
                            FRAMING_CHUNKS, FRAMING_TRAILERS, FRAMING_CLOSE);
    ending.closes = one_in(dice, 6);
    ending.early = status >= 400 && one_in(dice, 5);
    ending.from_proxy = status >= 400 && one_in(dice, 3);
    ending.hints = one_in(dice, 8);
    ending.ranges = !one_in(dice, 3);
    if (status == 204 || status == 304) {
        ending.body_size = 0;
        ending.framing = FRAMING_LENGTH;
    }
    return ending;
}

static struct ending draw_damaged(struct dice *dice, int status, enum damage damage)
{
    struct ending ending = draw_reply(dice, status);
    ending.damage = damage;
    /* Such a head is held to the end, so a pause in it comes too late to affect the upload. */
    ending.early = ending.early && damage != DAMAGE_HEAD;
    ending.resets = one_in(dice, 2);
    return ending;
}

static struct ending draw_failure(struct dice *dice)
{
    const int status = ONE_OF(dice, int, 503, 503, 503, 502, 429, 500, 504, 408);
    switch (roll(dice, 10)) {
    case 0:
        return draw_damaged(dice, 0, DAMAGE_REFUSED);
    case 1:
    case 2:
        return draw_damaged(dice, 0, DAMAGE_SILENT);
    case 3:
        return draw_damaged(dice, status, one_in(dice, 2) ? DAMAGE_HEAD : DAMAGE_BODY);
    case 4: {
        struct ending ending = draw_reply(dice, 400);
        ending.says_busy = one_in(dice, 2);
        ending.header = ending.says_busy ? "" : "X-Should-Retry: true\r\n";
        return ending;
    }
    default:
        return draw_reply(dice, status);
    }
}

static struct ending draw_last(struct dice *dice)
{
    switch (roll(dice, 12)) {
    case 0:
        return draw_failure(dice);
    case 1:
        return draw_damaged(dice, 200, one_in(dice, 2) ? DAMAGE_HEAD : DAMAGE_BODY);
    case 2:
    case 3:
    case 4:
        return draw_reply(dice, ONE_OF(dice, int, 400, 400, 401, 403, 404, 404, 409, 416, 501));
    case 5: {
        struct ending ending = draw_reply(dice, 503);
        ending.header =
            ONE_OF(dice, const char *, "X-Should-Retry: false\r\n", "Retry-After: 3600\r\n");
        return ending;
    }
    default:
        return draw_reply(dice, ONE_OF(dice, int, 200, 200, 200, 200, 201, 204, 304));
    }
}

static void add(struct script *script, struct ending ending)
{
    script->endings[script->ending_count++] = ending;
    if (ending.damage == DAMAGE_REFUSED || ending.damage == DAMAGE_SILENT)
        script->never_keeps = true;
    /* Only one of two runs might be on an old connection, and so send its body. */
    if (ending.early && script->ending_count > 1)
        script->stale = false;
}

static void draw_resumable(struct dice *dice, struct script *script, bool size_is_limited)
{
    struct ending whole = draw_reply(dice, 200);
    whole.body_size += 200;
    whole.etag = 1;
    if (whole.framing == FRAMING_CLOSE || size_is_limited)
        whole.framing = FRAMING_LENGTH;
    struct ending cut = whole;
    cut.damage = DAMAGE_BODY;
    cut.resets = one_in(dice, 2);
    script->resumable = true;
    add(script, cut);
    if (one_in(dice, 3))
        add(script, draw_failure(dice));
    whole.etag += one_in(dice, 4);
    add(script, whole);
}

struct script script_draw(struct dice *dice, bool size_is_limited)
{
    struct script script = {.stale = one_in(dice, 8)};
    for (size_t i = 0; i < MOST_REDIRECTS && one_in(dice, 5); i++)
        script.redirects[i] = ONE_OF(dice, int, 301, 302, 303, 307, 308);
    if (one_in(dice, 8))
        script.challenge =
            ONE_OF(dice, const char *, "Basic realm=\"r\"", "Digest realm=\"r\", nonce=\"n\"");
    script.proxy_challenge = one_in(dice, 6);
    script.rejects_expect = one_in(dice, 12);

    if (one_in(dice, 10)) {
        draw_resumable(dice, &script, size_is_limited);
        return script;
    }
    for (size_t failures = ONE_OF(dice, size_t, 0, 0, 0, 1, 1, 1, 2, 4); failures; failures--)
        add(&script, draw_failure(dice));
    add(&script, draw_last(dice));
    return script;
}

const struct ending *script_ending(const struct script *script, size_t attempt)
{
    return &script->endings[attempt < script->ending_count ? attempt : script->ending_count - 1];
}

static const char *word_if(bool condition, const char *word)
{
    return condition ? word : "";
}

void script_describe(const struct script *script, struct bytes *text)
{
    static const char *const framings[] = {"length", "chunks", "trailers", "unframed"};
    static const char *const damages[] = {"", " refused", " silent", " cut-head", " cut-body"};
    put(text, "server redirects=%d,%d challenge=%.5s%s%s%s\n", script->redirects[0],
        script->redirects[1], script->challenge ? script->challenge : "no",
        word_if(script->proxy_challenge, " proxy-challenge"),
        word_if(script->rejects_expect, " rejects-expect"), word_if(script->stale, " stale"));
    for (size_t i = 0; i < script->ending_count; i++) {
        const struct ending *ending = &script->endings[i];
        put(text, "ending %zu: %d body=%zu %s etag=%d%s%s%s%s%s%s%s%s %.15s\n", i, ending->status,
            ending->body_size, framings[ending->framing], ending->etag, damages[ending->damage],
            word_if(ending->resets, " resets"), word_if(ending->closes, " closes"),
            word_if(ending->early, " early"), word_if(ending->from_proxy, " from-proxy"),
            word_if(ending->hints, " hints"), word_if(ending->ranges, " ranges"),
            word_if(ending->says_busy, " busy"), ending->header);
    }
}
