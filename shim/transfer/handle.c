#include "shim/transfer/handle.h"

#include <stdlib.h>

#include "shim/transfer/multi_callbacks.h"
#include "shim/transfer/overlay.h"

enum { SPARE_COUNT = 16, SPARE_BUFFER_BYTES = 1024 };

struct registry handles;

/* Many programs make a handle for each request. A spare brings its buffers and its route along. */
static _Atomic(struct handle *) spares[SPARE_COUNT];

static struct handle *take_spare(void)
{
    for (size_t i = 0; i < SPARE_COUNT; i++) {
        struct handle *spare = spares[i] ? atomic_exchange(&spares[i], NULL) : NULL;
        if (spare)
            return spare;
    }
    return NULL;
}

static bool keep_spare(struct handle *handle)
{
    for (size_t i = 0; i < SPARE_COUNT; i++) {
        struct handle *vacant = NULL;
        if (!spares[i] && atomic_compare_exchange_strong(&spares[i], &vacant, handle))
            return true;
    }
    return false;
}

static void trim_buffers(struct handle *handle, size_t keep_bytes)
{
    for (int text = 0; text < TEXT_COUNT; text++)
        buffer_clear(&handle->texts[text], keep_bytes);
    buffer_clear(&handle->gate.block, keep_bytes);
    buffer_clear(&handle->gate.body, keep_bytes);
    buffer_clear(&handle->upload.record, keep_bytes);
    buffer_clear(&handle->header_list, keep_bytes);
}

static void recycle(struct handle *handle)
{
    options_reset(handle);
    stand_in_clear(&handle->stand_in);
    handle->overlaid = 0;
    handle->passed_through = false;
    trim_buffers(handle, SPARE_BUFFER_BYTES);
    if (keep_spare(handle))
        return;
    trim_buffers(handle, 0);
    buffer_free(&handle->lent_content_type);
    buffer_free(&handle->lent_url);
    route_free(&handle->route);
    free(handle);
}

void handle_forget(struct handle *handle)
{
    registry_remove(&handles, handle->easy, handle);
    recycle(handle);
}

struct handle *handle_create(const struct libcurl *libcurl, CURL *easy)
{
    /* libcurl closes its own handles without curl_easy_cleanup, and the address comes round. */
    struct handle *stale = handle_find(easy);
    if (stale && !stale->member.multi && stale->call.phase == PHASE_IDLE)
        handle_forget(stale);

    struct handle *handle = take_spare();
    if (!handle)
        handle = calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    handle->libcurl = libcurl;
    handle->easy = easy;
    options_reset(handle);
    if (registry_add(&handles, easy, handle))
        return handle;
    recycle(handle);
    return NULL;
}

struct handle *handle_adopt_copy(const struct handle *original, CURL *copy)
{
    overlay_strip_copy(original, copy);
    struct handle *handle = handle_create(original->libcurl, copy);
    if (handle)
        options_copy(handle, original);
    return handle;
}

OUT_OF_LINE static CURLcode install_gate(struct handle *handle, CURLoption option,
                                         union option_value value)
{
    /* This may be one of that transfer's callbacks. libcurl would then call the function that it
     * has already looked up with our data. */
    if (handle->passed_through)
        return handle->libcurl->easy_setopt(handle->easy, option, value.pointer);
    overlay_apply(handle, GROUP_OUTPUT);
    return CURLE_OK;
}

OUT_OF_LINE static CURLcode pass_and_note(struct handle *handle, CURLoption option,
                                          union option_value value)
{
    const CURLcode code = handle->libcurl->easy_setopt(handle->easy, option, value.pointer);
    if (code != CURLE_OK)
        return code;
    const unsigned groups = options_note(handle, option, value);
    if (handle->call.phase != PHASE_IDLE)
        call_options_changed(handle, groups);
    return CURLE_OK;
}

CURLcode handle_setopt(struct handle *handle, CURLoption option, union option_value value)
{
    if (!options_note_output(&handle->options, option, value))
        return pass_and_note(handle, option, value);
    /* The gate goes in at once, rather than replacing the program's callbacks a moment later. */
    return handle->overlaid & GROUP_OUTPUT ? CURLE_OK : install_gate(handle, option, value);
}

CURLcode handle_pause(struct handle *handle, int directions)
{
    if (handle->call.phase == PHASE_IDLE)
        return handle->libcurl->easy_pause(handle->easy, directions);

    /* Set first: unpausing runs callbacks, which may pause again. */
    const int before = handle->call.paused;
    handle->call.paused = directions;
    handle->call.attempt.output_paused = false;
    handle->call.attempt.moved_ms = 0;
    CURLcode code = CURLE_OK;
    if (handle->call.phase == PHASE_ATTEMPT)
        code = handle->libcurl->easy_pause(handle->easy, directions);
    if (code == CURLE_BAD_FUNCTION_ARGUMENT)
        handle->call.paused = before;
    /* Some programs unpause on every turn of their loop, which must not make each turn due. */
    if (handle->call.phase == PHASE_ATTEMPT || directions != before)
        multi_review(handle);
    /* A reply that redial cut short on its way out is no error of the program's. */
    return handle->call.attempt.cut ? CURLE_OK : code;
}

void handle_reset(struct handle *handle)
{
    if (handle->call.phase != PHASE_IDLE) {
        call_drop(handle);
        multi_review(handle);
    }
    handle->libcurl->easy_reset(handle->easy);
    handle->overlaid = 0;
    handle->passed_through = false;
    options_reset(handle);
    stand_in_clear(&handle->stand_in);
}

void handle_cleanup(struct handle *handle)
{
    struct multi *multi = handle->member.multi;
    multi_dismiss(handle);
    registry_remove(&handles, handle->easy, handle);
    /* It may still call back into the handle. */
    handle->libcurl->easy_cleanup(handle->easy);
    recycle(handle);
    if (multi)
        multi_update_timer(multi);
}

long handle_real_number(const struct handle *handle, CURLINFO info)
{
    long number = 0;
    handle->libcurl->easy_getinfo(handle->easy, info, &number);
    return number;
}
