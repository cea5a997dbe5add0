#include "tests/differential/player/streams.h"

#include <stdlib.h>
#include <string.h>

#include "tests/differential/player/journal.h"
#include "tests/differential/player/reply.h"
#include "tests/support/check.h"

FILE *sinks[SINK_COUNT], *sources[SOURCE_COUNT];
struct bytes payload = {.data = ""};

static struct bytes kept[SINK_COUNT];
static int open_interim_blocks[SINK_COUNT];

static int number_among(FILE *const *files, int count, const void *file)
{
    while (--count >= 0 && files[count] != file)
        continue;
    return count;
}

int sink_number(const void *file)
{
    return number_among(sinks, SINK_COUNT, file);
}

int source_number(const void *file)
{
    return number_among(sources, SOURCE_COUNT, file);
}

static bool ends_in(const char *data, size_t size, const char *end)
{
    return size >= strlen(end) && memcmp(data + size - strlen(end), end, strlen(end)) == 0;
}

/* With CURLOPT_HEADER one file can get each block twice, interleaved. */
static bool is_interim(int sink, const char *line, size_t size)
{
    if (ends_in(line, size, "X-Last: yes" INTERIM_EOL) || ends_in(line, size, ": 5" INTERIM_EOL))
        open_interim_blocks[sink]++;
    if (size != 2 || *line != '\r' || !open_interim_blocks[sink])
        return ends_in(line, size, INTERIM_EOL);
    open_interim_blocks[sink]--;
    return true;
}

size_t sink_keep(const void *file, const char *data, size_t size)
{
    const int sink = file ? sink_number(file) : 0;
    must(sink >= 0);
    size_t interim_bytes = 0;
    for (const char *end = data + size; data < end; data += size) {
        const char *newline = memchr(data, '\n', (size_t)(end - data));
        size = (size_t)((newline ? newline + 1 : end) - data);
        if (is_interim(sink, data, size))
            interim_bytes += size;
        else
            bytes_add(&kept[sink], data, size);
    }
    return interim_bytes;
}

static ssize_t on_file_write(void *sink, const char *data, size_t size)
{
    put(&trace, "fwrite sink%d", sink_number(*(FILE **)sink));
    put_data(&trace, data, size);
    sink_keep(*(FILE **)sink, data, size);
    return (ssize_t)size;
}

void streams_open(size_t payload_size)
{
    bytes_clear(&payload);
    put_letters(&payload, 7, payload_size);
    for (int i = 0; i < SINK_COUNT; i++) {
        sinks[i] = fopencookie(&sinks[i], "w", (cookie_io_functions_t){.write = on_file_write});
        must(sinks[i]);
        setvbuf(sinks[i], NULL, _IONBF, 0);
    }
    for (int i = 0; i < SOURCE_COUNT; i++)
        must(sources[i] = fmemopen(payload.data, payload.size, "r"));
    stdout = sinks[0];
    stdin = sources[0];
}

void streams_close(void)
{
    stdout = stdin = stderr;
    for (int i = 0; i < SINK_COUNT; i++)
        fclose(sinks[i]);
    for (int i = 0; i < SOURCE_COUNT; i++)
        fclose(sources[i]);
}

void streams_restart(void)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        bytes_clear(&kept[i]);
        open_interim_blocks[i] = 0;
    }
    for (int i = 0; i < SOURCE_COUNT; i++)
        must_int(fseek(sources[i], 0, SEEK_SET), 0);
}

bool sinks_hold_anything(void)
{
    size_t size = 0;
    for (int i = 0; i < SINK_COUNT; i++)
        size += kept[i].size;
    return size;
}

static int compare_bytes(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

void sinks_describe(struct bytes *text, bool in_order)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        if (kept[i].size) {
            if (!in_order)
                qsort(kept[i].data, kept[i].size, 1, compare_bytes);
            put(text, "sink%d holds", i);
            put_data(text, kept[i].data, kept[i].size);
        }
    }
}
