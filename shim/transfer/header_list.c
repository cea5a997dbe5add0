#include "shim/transfer/header_list.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "shim/process/process.h"
#include "shim/transfer/handle.h"
#include "shim/transfer/judge.h"
#include "shim/transfer/overlay.h"
#include "shim/transfer/resume.h"

struct additions {
    struct added_header headers[1 + RESUME_HEADER_COUNT];
    size_t count;
};

/* A version 4 UUID, which is what servers that check a key's form expect. */
static bool make_key(char key[INJECTED_KEY_BYTES])
{
    uint8_t bytes[16];
    if (!random_bytes(bytes, sizeof bytes))
        return false;
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < sizeof bytes; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *key++ = '-';
        *key++ = digits[bytes[i] >> 4];
        *key++ = digits[bytes[i] & 0x0f];
    }
    *key = '\0';
    return true;
}

OUT_OF_LINE void header_list_inject_key(struct handle *handle)
{
    char *key = handle->call.injected_key;
    if (route_is_ftp(&handle->route) ||
        !request_wants_key(handle->route.settings, options_method(handle), judge_marks(handle)))
        return;
    if (!make_key(key) || !header_list_apply(handle))
        key[0] = '\0';
}

/* Never 0. */
static uint64_t digest_of(const struct curl_slist *entry)
{
    uint64_t digest = 0;
    for (; entry; entry = entry->next)
        digest = 31 * digest + XXH3_64bits(entry->data, strlen(entry->data));
    return digest | 1;
}

OUT_OF_LINE void header_list_note(struct handle *handle)
{
    if (!route_is_ftp(&handle->route) && strcmp(options_method(handle), "GET") != 0)
        handle->call.headers_digest = digest_of(handle->options.headers);
}

bool header_list_was_edited(const struct handle *handle)
{
    const uint64_t noted = handle->call.headers_digest;
    return noted && noted != digest_of(handle->options.headers);
}

static struct additions additions_of(const struct handle *handle)
{
    const struct call *call = &handle->call;
    struct additions additions = {0};
    if (call->injected_key[0])
        additions.headers[additions.count++] = (struct added_header){
            handle->route.settings->key_headers.words[0],
            {call->injected_key, INJECTED_KEY_BYTES - 1},
        };
    if (call->resume)
        additions.count += resume_headers(call->resume, additions.headers + additions.count);
    return additions;
}

static bool is_replaced(const char *entry, const struct additions *additions)
{
    const struct span name = {entry, strcspn(entry, ":;")};
    for (size_t i = 0; i < additions->count; i++)
        if (span_is_word(name, additions->headers[i].name))
            return true;
    return false;
}

/* Returns the end of the text that it wrote. */
static char *write_header(char *text, const struct added_header *header)
{
    text = stpcpy(stpcpy(text, header->name), ": ");
    text = mempcpy(text, header->value.data, header->value.length);
    *text = '\0';
    return text + 1;
}

bool header_list_apply(struct handle *handle)
{
    const struct additions additions = additions_of(handle);
    if (!additions.count)
        return true;

    size_t node_count = additions.count;
    size_t text_bytes = 0;
    for (const struct curl_slist *entry = handle->options.headers; entry; entry = entry->next)
        node_count++;
    for (size_t i = 0; i < additions.count; i++)
        text_bytes +=
            strlen(additions.headers[i].name) + sizeof ": " + additions.headers[i].value.length;
    if (!buffer_reserve(&handle->header_list, node_count * sizeof(struct curl_slist) + text_bytes))
        return false;

    struct curl_slist *node = (void *)handle->header_list.data;
    char *text = (char *)(node + node_count);
    for (const struct curl_slist *entry = handle->options.headers; entry; entry = entry->next) {
        if (!is_replaced(entry->data, &additions)) {
            *node = (struct curl_slist){entry->data, node + 1};
            node++;
        }
    }
    for (size_t i = 0; i < additions.count; i++, node++) {
        *node = (struct curl_slist){text, i + 1 < additions.count ? node + 1 : NULL};
        text = write_header(text, &additions.headers[i]);
    }
    overlay_apply(handle, GROUP_HEADERS);
    return true;
}
