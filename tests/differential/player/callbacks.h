/* The program's callbacks. They write down what they get, and once in a transfer one of them may
 * act. A cue is something that they are given, so that it comes whichever attempt brings it. */
#pragma once

#include "tests/differential/player/subject.h"

enum cue {
    CUE_NEVER,
    CUE_INTERIM_LINE,
    CUE_STATUS_LINE,
    CUE_HEADER_LINE,
    CUE_BLANK_LINE,
    CUE_BODY,
    CUE_LATE_BODY,
    CUE_TRAILER,
    CUE_READ,
    CUE_LATE_READ,
    CUE_PROGRESS,
    CUE_COUNT,
};

enum deed { DEED_PAUSE, DEED_PAUSE_CALL, DEED_ABORT, DEED_SETOPT, DEED_DUPHANDLE, DEED_COUNT };

struct actor {
    struct subject *subject;
    enum cue cue;
    enum deed deed;
    struct dice dice;
    bool has_loop;         /* without one, only the progress callback can end a pause */
    struct subject before; /* as it was when the transfer began */
    /* What came of it: */
    bool acted, paused, may_pause_late;
    size_t attempt; /* in which it acted */
    struct subject copy;
    size_t body_bytes, interim_header_bytes;
    bool in_final_block;
    curl_off_t progress[4];
};

extern struct actor actor;

void actor_cast(struct subject *subject, struct dice *dice, bool has_loop);
void actor_describe(struct bytes *text);
void actor_unpause(void);
/* Before the bare run, in place of an attempt that it skips. */
void actor_act_now(void);

size_t on_write(char *data, size_t size, size_t count, void *sink);
size_t on_write_other(char *data, size_t size, size_t count, void *sink);
size_t on_header(char *data, size_t size, size_t count, void *sink);
size_t on_read(char *into, size_t size, size_t count, void *source);
size_t on_read_little(char *into, size_t size, size_t count, void *source);
int on_seek(void *source, curl_off_t offset, int origin);
int on_seek_refusing(void *source, curl_off_t offset, int origin);
curlioerr on_ioctl(CURL *easy, int command, void *unused);
int on_progress(void *sink, curl_off_t download_total, curl_off_t downloaded,
                curl_off_t upload_total, curl_off_t uploaded);
int on_old_progress(void *sink, double download_total, double downloaded, double upload_total,
                    double uploaded);
