#include "tests/differential/player/callbacks.h"

#include <string.h>

#include "tests/differential/player/journal.h"
#include "tests/differential/player/server.h"
#include "tests/differential/player/streams.h"
#include "tests/support/check.h"

enum { LATE_BYTES = 4000, LITTLE_BYTES = 700 };

enum answer { ANSWER_GO_ON, ANSWER_PAUSE, ANSWER_ABORT };

struct actor actor;

void actor_cast(struct subject *subject, struct dice *dice, bool has_loop)
{
    actor = (struct actor){
        .subject = subject, .has_loop = has_loop, .before = *subject, .progress = {-1}};
    actor.cue = one_in(dice, 4) ? CUE_NEVER : (enum cue)roll(dice, CUE_COUNT);
    actor.deed = (enum deed)roll(dice, DEED_COUNT);
    actor.dice = dice_from(roll(dice, UINT32_MAX));
}

void actor_describe(struct bytes *text)
{
    static const char *const cues[] = {
        "never",     "interim-line", "status-line", "header-line", "blank-line", "body",
        "late-body", "trailer",      "read",        "late-read",   "progress",
    };
    static const char *const deeds[] = {"pause", "pause-call", "abort", "setopt", "duphandle"};
    put(text, "actor %s at %s\n", deeds[actor.deed], cues[actor.cue]);
}

void actor_unpause(void)
{
    /* A mime part's pause can take hold later, once what came before it has been sent. */
    if (actor.may_pause_late && !actor.paused)
        curl_easy_pause(actor.subject->easy, CURLPAUSE_CONT);
    if (!actor.paused)
        return;
    actor.paused = false;
    put(&trace, "unpause\n");
    put(&trace, "unpaused -> %d\n", curl_easy_pause(actor.subject->easy, CURLPAUSE_CONT));
}

static enum answer pause_at(enum cue cue)
{
    const struct subject *subject = actor.subject;
    if (cue == CUE_PROGRESS ||
        !(actor.has_loop || (subject->shows_progress && subject->has_progress_callback)))
        return ANSWER_GO_ON;
    actor.paused = true;
    actor.may_pause_late = cue == CUE_READ || cue == CUE_LATE_READ;
    if (actor.deed == DEED_PAUSE)
        return ANSWER_PAUSE;
    put(&trace, "paused -> %d\n", curl_easy_pause(subject->easy, CURLPAUSE_ALL));
    return ANSWER_GO_ON;
}

static enum answer act_at(enum cue cue)
{
    if (cue == CUE_NEVER || cue != actor.cue || actor.acted)
        return ANSWER_GO_ON;
    actor.acted = true;
    actor.attempt = visit.attempt;
    switch (actor.deed) {
    case DEED_ABORT:
        return ANSWER_ABORT;
    case DEED_SETOPT:
        subject_set_live(actor.subject, &actor.dice, cue == CUE_READ || cue == CUE_LATE_READ);
        return ANSWER_GO_ON;
    case DEED_DUPHANDLE:
        actor.copy = *actor.subject;
        actor.copy.easy = curl_easy_duphandle(actor.subject->easy);
        return ANSWER_GO_ON;
    default:
        return pause_at(cue);
    }
}

void actor_act_now(void)
{
    if (actor.deed > DEED_ABORT)
        act_at(actor.cue);
    actor.acted = true;
}

static bool holds(const char *data, size_t size, const char *text)
{
    return memmem(data, size, text, strlen(text));
}

static enum cue cue_in(const char *data, size_t size)
{
    if (holds(data, size, " Final\r\n")) {
        actor.in_final_block = true;
        return CUE_STATUS_LINE;
    }
    if (holds(data, size, "X-Hop"))
        return CUE_INTERIM_LINE;
    if (holds(data, size, "X-Mark"))
        return CUE_HEADER_LINE;
    if (holds(data, size, "X-Trailer"))
        return CUE_TRAILER;
    if (size && data[size - 1] == '\n')
        return size == 2 && actor.in_final_block ? CUE_BLANK_LINE : CUE_NEVER;
    const bool late = actor.body_bytes >= LATE_BYTES;
    actor.body_bytes += size;
    return late ? CUE_LATE_BODY : CUE_BODY;
}

static size_t take(const char *name, const char *data, size_t size, void *sink,
                   size_t *interim_bytes)
{
    long status = -1;
    curl_easy_getinfo(actor.subject->easy, CURLINFO_RESPONSE_CODE, &status);
    put(&trace, "%s sink%d status=%ld", name, sink_number(sink), status);
    put_data(&trace, data, size);
    const enum answer answer = act_at(cue_in(data, size));
    if (answer != ANSWER_GO_ON)
        return answer == ANSWER_PAUSE ? CURL_WRITEFUNC_PAUSE : 0;
    *interim_bytes += sink_keep(sink, data, size);
    return size;
}

size_t on_write(char *data, size_t size, size_t count, void *sink)
{
    return take("write", data, size * count, sink, &(size_t){0});
}

size_t on_write_other(char *data, size_t size, size_t count, void *sink)
{
    return take("other-write", data, size * count, sink, &(size_t){0});
}

size_t on_header(char *data, size_t size, size_t count, void *sink)
{
    return take("header", data, size * count, sink, &actor.interim_header_bytes);
}

static size_t give(char *into, size_t room, size_t most, FILE *source)
{
    must(source_number(source) >= 0);
    const long offset = ftell(source);
    put(&trace, "read source%d at %ld room=%zu most=%zu\n", source_number(source), offset, room,
        most);
    const enum answer answer = act_at(offset ? CUE_LATE_READ : CUE_READ);
    if (answer != ANSWER_GO_ON)
        return answer == ANSWER_PAUSE ? CURL_READFUNC_PAUSE : CURL_READFUNC_ABORT;
    return fread(into, 1, most < room ? most : room, source);
}

size_t on_read(char *into, size_t size, size_t count, void *source)
{
    return give(into, size * count, size * count, source);
}

size_t on_read_little(char *into, size_t size, size_t count, void *source)
{
    return give(into, size * count, LITTLE_BYTES + payload.size / 8, source);
}

/* Whichever source is being read, as the two options are set apart. */
static int seek_all(curl_off_t offset, int origin)
{
    for (int i = 0; i < SOURCE_COUNT; i++)
        must_int(fseek(sources[i], offset, origin), 0);
    return CURL_SEEKFUNC_OK;
}

int on_seek(void *source, curl_off_t offset, int origin)
{
    put(&trace, "seek source%d to %ld from %d\n", source_number(source), (long)offset, origin);
    return seek_all(offset, origin);
}

int on_seek_refusing(void *source, curl_off_t offset, int origin)
{
    put(&trace, "no seek source%d to %ld from %d\n", source_number(source), (long)offset, origin);
    return CURL_SEEKFUNC_CANTSEEK;
}

curlioerr on_ioctl(CURL *easy, int command, void *unused)
{
    (void)unused;
    put(&trace, "ioctl %d own=%d\n", command, easy == actor.subject->easy);
    seek_all(0, SEEK_SET);
    return CURLIOE_OK;
}

/* How often libcurl repeats the same figures depends on the clock. */
static int show_progress(const char *name, void *sink, const curl_off_t figures[4])
{
    if (memcmp(actor.progress, figures, sizeof actor.progress) != 0)
        put(&trace, "%s sink%d down %ld/%ld up %ld/%ld\n", name, sink_number(sink),
            (long)figures[1], (long)figures[0], (long)figures[3], (long)figures[2]);
    memcpy(actor.progress, figures, sizeof actor.progress);
    if (!actor.has_loop)
        actor_unpause();
    return actor.body_bytes && act_at(CUE_PROGRESS) == ANSWER_ABORT;
}

int on_progress(void *sink, curl_off_t download_total, curl_off_t downloaded,
                curl_off_t upload_total, curl_off_t uploaded)
{
    return show_progress("progress", sink,
                         (curl_off_t[]){download_total, downloaded, upload_total, uploaded});
}

int on_old_progress(void *sink, double download_total, double downloaded, double upload_total,
                    double uploaded)
{
    return show_progress("progress-double", sink,
                         (curl_off_t[]){(curl_off_t)download_total, (curl_off_t)downloaded,
                                        (curl_off_t)upload_total, (curl_off_t)uploaded});
}
