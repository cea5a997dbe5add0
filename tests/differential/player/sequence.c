#include "tests/differential/player/sequence.h"

#include <string.h>

#include "tests/differential/player/callbacks.h"
#include "tests/differential/player/journal.h"
#include "tests/differential/player/server.h"
#include "tests/differential/player/streams.h"
#include "tests/differential/player/view.h"
#include "tests/support/client.h"
#include "tests/support/threads.h"

enum { MOST_TRANSFERS = 4, MOST_SUBJECTS = 2 * MOST_TRANSFERS + 1 };

size_t course_counts[COURSE_COUNT + 1];

struct sequence {
    struct dice dice;
    const char *script_to_follow; /* the rest of the preloaded run's journal */
    struct loop *loops[DRIVER_SOCKET + 1];
    struct subject subjects[MOST_SUBJECTS];
    size_t subject_count;
    bool cut_short;
};

static CURLcode run_in_loop(struct loop *loop, CURL *easy)
{
    const size_t earlier = loop->completion_count;
    loop_add(loop, easy);
    while (loop->running) {
        loop_turn(loop, PATIENCE_MS);
        if (loop->running)
            actor_unpause();
    }
    must_int(loop->completion_count, earlier + 1);
    must(loop->completions[earlier].easy == easy);
    must_int(curl_multi_remove_handle(loop->multi, easy), CURLM_OK);
    return loop->completions[earlier].code;
}

static CURLcode run(struct sequence *sequence, enum driver driver, CURL *easy)
{
    if (driver == DRIVER_EASY)
        return curl_easy_perform(easy);
    if (!sequence->loops[driver])
        sequence->loops[driver] = loop_new(driver);
    return run_in_loop(sequence->loops[driver], easy);
}

/* If the runs have already parted, there may be none. */
static struct allowance next_allowance(struct sequence *sequence)
{
    static const char mark[] = "\ncourse ";
    char *text = strstr(sequence->script_to_follow, mark);
    struct allowance allowance = {.course = COURSE_PLAIN};
    if (!text)
        return allowance;
    allowance.course = (enum course)strtol(text + strlen(mark), &text, 10);
    allowance.attempt = strtoul(text + strlen(" from ending "), &text, 10);
    allowance.acted_earlier = *text != '\n';
    sequence->script_to_follow = text;
    return allowance;
}

/* Which piece of the body or which progress call is the cue must not depend on where a resume
 * begins, or on how long a reply is held. */
static void steady_cue(const struct script *script)
{
    bool unsteady = script->resumable && actor.deed >= DEED_ABORT;
    for (size_t i = 0; i < script->ending_count; i++)
        unsteady = unsteady || ending_is_held_long(&script->endings[i], actor.subject->rule);
    if (unsteady && (actor.cue == CUE_LATE_BODY || actor.cue == CUE_PROGRESS))
        actor.cue = CUE_BODY;
    if (script->resumable && actor.deed == DEED_SETOPT && actor.cue == CUE_BODY)
        actor.cue = CUE_BLANK_LINE;
    /* libcurl 7.88 gives the rest of one large read to the callback that got its start. */
    if (actor.subject->splits_reads && actor.deed == DEED_SETOPT &&
        (actor.cue == CUE_BODY || actor.cue == CUE_LATE_BODY))
        actor.cue = CUE_BLANK_LINE;
}

static void steady_ending(struct ending *ending, const struct subject *subject)
{
    /* libcurl can answer it from a challenge of an earlier transfer. And from a proxy
     * it passes live, like a round, even where the outcome is then withheld. */
    if (ending->status == 401 && (subject->auth || ending->from_proxy))
        ending->status = 403;
}

static enum driver plan_transfer(struct dice *dice, struct subject *subject, struct script *script)
{
    static const char *const drivers[] = {"easy", "wait", "poll", "select", "socket_action"};
    enum driver driver = one_in(dice, 3) ? DRIVER_EASY : (enum driver)roll(dice, COUNT_OF(drivers));
    if (driver == DRIVER_POLL && !libcurl_at_least(7, 66))
        driver = DRIVER_WAIT;
    *script = script_draw(dice, subject->limits_size);
    /* Or a retry could find the tunnel open, and never meet the proxy's refusal. */
    if (subject->has_proxy && script->ending_count > 1)
        script->never_keeps = true;
    /* libcurl 8 can wait for a reply to a CONNECT that it has yet to send on the new connection. */
    if (script->never_keeps && libcurl_at_least(8, 0))
        script->proxy_challenge = false;
    actor_cast(subject, dice, driver != DRIVER_EASY);
    steady_cue(script);
    for (size_t i = 0; i < script->ending_count; i++)
        steady_ending(&script->endings[i], subject);
    put(&journal, "perform by %s\n", drivers[driver]);
    script_describe(script, &journal);
    actor_describe(&journal);

    /* Or libcurl sends the last transfer's automatic one, which a retry does not. */
    if (subject->made_referers)
        curl_easy_setopt(subject->easy, CURLOPT_REFERER, NULL);
    /* Or libcurl's effective URL depends on how many transfers the handle has made. */
    if (subject->has_url_object)
        curl_easy_setopt(subject->easy, CURLOPT_URL, NULL);
    /* The newest libcurl counts its own copies of the headers towards the limit. */
    if (subject->echoes_headers && subject->limits_size)
        curl_easy_setopt(subject->easy, CURLOPT_MAXFILESIZE, 0L);
    bytes_clear(&trace);
    streams_restart();
    strcpy(error_buffer, "untouched");
    return driver;
}

/* False if the two runs' handles can no longer be expected to be alike. */
static bool transfer(struct sequence *sequence, struct subject *subject)
{
    struct script script;
    const enum driver driver = plan_transfer(&sequence->dice, subject, &script);
    const size_t planned_size = journal.size;
    const bool bare = sequence->script_to_follow;
    struct allowance allowance = bare ? next_allowance(sequence) : (struct allowance){0};
    server_begin(&script, allowance.attempt);
    if (allowance.acted_earlier)
        actor_act_now();
    const CURLcode code = run(sequence, driver, subject->easy);
    server_end();
    if (actor.copy.easy)
        sequence->subjects[sequence->subject_count++] = actor.copy;

    if (!bare)
        allowance = allowance_of(&script, subject, code);
    if (bare && (allowance.course == COURSE_WITHHELD || visit.stalled || visit.probed ||
                 leeway_excuses_bare_failure(&script, allowance, code))) {
        journal.data[journal.size = planned_size] = '\0';
        course_counts[allowance.course == COURSE_WITHHELD ? COURSE_WITHHELD : COURSE_COUNT]++;
        sequence->cut_short = true;
        return false;
    }
    course_counts[allowance.course]++;
    put(&journal, "course %d from ending %zu%s\n", allowance.course, allowance.attempt,
        allowance.acted_earlier ? ", acted earlier" : "");
    view_describe(leeway_of(&script, allowance, code), code);
    put(&journal, "end\n");
    if (allowance.course == COURSE_PLAIN)
        return !visit.stalled;
    server_hang_up();
    /* What a handle keeps from a request, a skipped attempt may then have been the last to set. */
    const bool resume_failed = allowance.course == COURSE_RESUMED && !allowance.attempt;
    return allowance.course != COURSE_WITHHELD && !resume_failed && server_reached_origin();
}

static struct subject *prepare_subject(struct sequence *sequence)
{
    struct dice *dice = &sequence->dice;
    struct subject *subject = &sequence->subjects[roll(dice, sequence->subject_count)];
    if (!sequence->subject_count) {
        sequence->subject_count++;
        must(subject->easy = curl_easy_init());
        subject_start(subject, dice);
    }
    put(&journal, "handle %td\n", subject - sequence->subjects);
    if (one_in(dice, 8)) {
        put(&journal, "reset\n");
        curl_easy_reset(subject->easy);
        subject_start(subject, dice);
    }
    for (size_t count = roll(dice, 7); count; count--)
        subject_set_any(subject, dice);
    if (one_in(dice, 6)) {
        struct subject *copy = &sequence->subjects[sequence->subject_count++];
        *copy = *subject;
        must(copy->easy = curl_easy_duphandle(subject->easy));
        put(&journal, "duphandle\n");
        return copy;
    }
    return subject;
}

static void clean_up(struct sequence *sequence)
{
    for (size_t i = 0; i < sequence->subject_count; i++)
        curl_easy_cleanup(sequence->subjects[i].easy);
    for (size_t i = 0; i < COUNT_OF(sequence->loops); i++)
        if (sequence->loops[i])
            curl_multi_cleanup(sequence->loops[i]->multi);
    subjects_free_values();
    server_hang_up();
    streams_close();
}

bool sequence_play(uint64_t seed, const char *preloaded_journal)
{
    struct sequence sequence = {.dice = dice_from(seed), .script_to_follow = preloaded_journal};
    bytes_clear(&journal);
    streams_open(ONE_OF(&sequence.dice, size_t, 12, 12, 600, 3000, 3000, 70000));
    put(&journal, "payload %zu\n", payload.size);
    for (size_t left = 1 + roll(&sequence.dice, MOST_TRANSFERS); left; left--)
        if (!transfer(&sequence, prepare_subject(&sequence)))
            break;
    clean_up(&sequence);
    return !sequence.cut_short;
}
