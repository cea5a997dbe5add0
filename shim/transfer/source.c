#include "shim/transfer/source.h"

#include <stdatomic.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "shim/transfer/handle.h"

enum { PROCESS_LIMIT_BYTES = 64 << 20, KEPT_RECORD_BYTES = 64 << 10 };

struct source_hash {
    XXH3_state_t running;  /* over the bytes before the position */
    XXH64_hash_t expected; /* over all that has been given, once reading has started again */
};

static atomic_size_t recorded_bytes;

static bool is_touched(const struct source *source)
{
    return source->length || source->ended;
}

static bool is_retrying(const struct source *source)
{
    return source->owner->call.attempts > 1;
}

static bool is_observing(const struct source *source)
{
    return source->owner->route.settings->mode != MODE_ENFORCE;
}

static size_t read_program(const struct reader *reader, char *into, size_t room)
{
    return reader->read ? reader->read(into, 1, room, reader->read_data)
                        : fread(into, 1, room, reader->read_data);
}

/* As libcurl does it: a FILE without a seek callback is only ever rewound. */
static int seek_program(const struct reader *reader, curl_off_t offset, int origin)
{
    if (reader->seek)
        return reader->seek(reader->seek_data, offset, origin);
    if (!reader->read && offset == 0 && fseeko(reader->read_data, 0, origin) == 0)
        return CURL_SEEKFUNC_OK;
    return CURL_SEEKFUNC_CANTSEEK;
}

static void drop_record(struct source *source)
{
    recorded_bytes -= source->record.length;
    buffer_clear(&source->record, KEPT_RECORD_BYTES);
}

static void spoil(struct source *source)
{
    source->spoiled = true;
    drop_record(source);
}

static bool record(struct source *source, const char *data, size_t length)
{
    if (atomic_fetch_add(&recorded_bytes, length) + length <= PROCESS_LIMIT_BYTES &&
        buffer_append(&source->record, data, length))
        return true;
    recorded_bytes -= length;
    return false;
}

static bool trade_record_for_hash(struct source *source)
{
    if (source->hash)
        return true;
    source->hash = aligned_alloc(_Alignof(struct source_hash), sizeof *source->hash);
    if (!source->hash)
        return false;
    memset(source->hash, 0, sizeof *source->hash);
    XXH3_64bits_reset(&source->hash->running);
    XXH3_64bits_update(&source->hash->running, source->record.data, source->record.length);
    drop_record(source);
    return true;
}

static void keep_new_bytes(struct source *source, const struct reader *reader, const char *data,
                           size_t length)
{
    source->position = source->length += length;
    const bool fits = source->length <= source->owner->route.settings->replay_limit_bytes;
    const bool may_rewind = reader->seek || !reader->read;
    if (is_observing(source))
        source->spoiled = !fits && !may_rewind;
    else if (!source->hash && fits && record(source, data, length))
        return;
    else if (may_rewind && trade_record_for_hash(source))
        XXH3_64bits_update(&source->hash->running, data, length);
    else
        spoil(source);
}

/* False if the bytes differ from those given before, as far as can be told yet. */
static bool take_bytes(struct source *source, const struct reader *reader, const char *data,
                       size_t length)
{
    const size_t known = source->length - source->position;
    if ((known && !length) || (source->ended && length > known))
        return false;
    source->ended = source->ended || !length;
    if (known) {
        const size_t again = length < known ? length : known;
        XXH3_64bits_update(&source->hash->running, data, again);
        source->position += again;
        if (again == known && XXH3_64bits_digest(&source->hash->running) != source->hash->expected)
            return false;
    }
    if (length > known)
        keep_new_bytes(source, reader, data + known, length - known);
    return true;
}

static size_t replay(struct source *source, char *into, size_t room)
{
    const size_t left = source->length - source->position;
    const size_t length = room < left ? room : left;
    memcpy(into, source->record.data + source->position, length);
    source->position += length;
    return length;
}

size_t source_read(struct source *source, const struct reader *reader, char *into, size_t room)
{
    if (!source->owner)
        return read_program(reader, into, room);
    struct call *call = &source->owner->call;
    if (source->rewound || call_is_draining(call)) {
        call->attempt.cut = true;
        return CURL_READFUNC_ABORT;
    }
    if (is_retrying(source) && !source->spoiled) {
        if (source->position < source->length && !source->hash)
            return replay(source, into, room);
        if (source->position == source->length && source->ended)
            return 0;
    }
    /* A new attempt starts unpaused, but the program has nothing to give yet. */
    if (is_retrying(source) && call->paused & CURLPAUSE_SEND)
        return CURL_READFUNC_PAUSE;

    const size_t length = read_program(reader, into, room);
    /* More than the room is a pause or an abort; no owner, a reset by the callback. */
    if (length > room || !source->owner || source->spoiled ||
        take_bytes(source, reader, into, length))
        return length;
    spoil(source);
    if (!is_retrying(source))
        return length;
    call->attempt.diverged = true;
    return CURL_READFUNC_ABORT;
}

void source_restart(struct source *source)
{
    if (source->hash) {
        if (source->position == source->length)
            source->hash->expected = XXH3_64bits_digest(&source->hash->running);
        XXH3_64bits_reset(&source->hash->running);
    }
    source->position = 0;
    source->rewound = false;
}

/* libcurl rewinds by itself after a redirect, an auth round or a dead connection. */
static void follow_seek(struct source *source, curl_off_t offset)
{
    if (!is_touched(source)) {
        source->start = offset;
    } else if (is_observing(source)) {
        source->length = source->position = 0;
        source->ended = false;
    } else if (offset == source->start && trade_record_for_hash(source)) {
        source_restart(source);
    } else {
        spoil(source);
    }
}

int source_seek(struct source *source, const struct reader *reader, curl_off_t offset, int origin)
{
    if (!source->owner || source->spoiled)
        return seek_program(reader, offset, origin);
    if (call_is_draining(&source->owner->call))
        return CURL_SEEKFUNC_OK;
    if (is_retrying(source) && is_touched(source) && offset == source->start &&
        (!source->hash || !source->position)) {
        source->position = 0;
        return CURL_SEEKFUNC_OK;
    }
    if (!reader->read && is_touched(source) && !source->file_start) {
        const size_t read_bytes = source->hash ? source->position : source->length;
        source->file_start = ftello(reader->read_data) - (off_t)read_bytes;
    }
    const int answer = seek_program(reader, offset, origin);
    if (answer == CURL_SEEKFUNC_OK && source->owner)
        follow_seek(source, offset);
    /* libcurl also rewinds a mime part of which it has sent only the headers. */
    const bool never_moved = source->owner && source->owner->call.body_was_read &&
                             !is_touched(source) && offset == source->start;
    return never_moved ? CURL_SEEKFUNC_OK : answer;
}

bool source_rewind(struct source *source, const struct reader *reader)
{
    if (!source->hash || (!source->position && source->file_start <= 0))
        return true;
    if (reader->read)
        source->rewound = seek_program(reader, source->start, SEEK_SET) == CURL_SEEKFUNC_OK;
    else if (source->file_start > 0)
        source->rewound = fseeko(reader->read_data, source->file_start, SEEK_SET) == 0;
    else /* counting back spares every upload the system call of asking where it starts */
        source->rewound = fseeko(reader->read_data, -(off_t)source->position, SEEK_CUR) == 0;
    return source->rewound;
}

void source_end(struct source *source)
{
    drop_record(source);
    free(source->hash);
    *source = (struct source){.record = source->record};
}
