#include "shim/policy/continuation.h"

/* A file changed twice in one second keeps its date, so the date counts only once it is old. */
enum { SETTLED_DATE_S = 60 };

/* False if the header comes twice with different values. */
static bool read_single(struct span block, const char *name, struct span *value)
{
    *value = (struct span){"", 0};
    if (!header_next(&block, name, value))
        return true;
    for (struct span other; header_next(&block, name, &other);)
        if (!span_equals(*value, other))
            return false;
    return true;
}

static bool take_word(struct span *text, const char *word, size_t length)
{
    if (text->length < length || !span_is_word((struct span){text->data, length}, word))
        return false;
    *text = (struct span){text->data + length, text->length - length};
    return true;
}

static bool read_range(struct span text, struct representation *read)
{
    if (!take_word(&text, "bytes ", 6) || !span_take_number(&text, &read->first) ||
        !take_word(&text, "-", 1) || !span_take_number(&text, &read->last) ||
        !take_word(&text, "/", 1) || read->first > read->last)
        return false;
    read->total = -1;
    if (!take_word(&text, "*", 1) &&
        (!span_take_number(&text, &read->total) || read->last >= read->total))
        return false;
    return !text.length;
}

bool representation_read(int status, struct span block, struct representation *read)
{
    struct span length_text;
    struct span range;
    struct span coding;
    *read = (struct representation){.status = status};
    if (!read_single(block, "ETag", &read->etag) ||
        !read_single(block, "Last-Modified", &read->last_modified) ||
        !read_single(block, "Content-Encoding", &read->encoding) ||
        !read_single(block, "Content-Length", &length_text) ||
        !read_single(block, "Content-Range", &range) ||
        !read_single(block, "Transfer-Encoding", &coding))
        return false;
    if (span_is_word(read->encoding, "identity"))
        read->encoding.length = 0;

    int64_t length = -1;
    if (length_text.length && !coding.length &&
        (!span_take_number(&length_text, &length) || length_text.length))
        return false;
    const bool chunked = span_is_word(coding, "chunked");
    read->delimited = chunked || length >= 0;
    read->transfer_coded = coding.length && !chunked;

    if (status == 206)
        return read_range(range, read) && (length < 0 || length - 1 == read->last - read->first);
    read->total = length;
    read->last = length < 0 ? -1 : length - 1;
    /* A 200 that names a range is confused about which bytes it has. */
    struct representation named;
    return status == 200 && length != 0 &&
           (!range.length || (read_range(range, &named) && named.first == 0));
}

static bool is_printable(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.data[i] < ' ')
            return false;
    return true;
}

static bool is_strong(struct span etag)
{
    return etag.length > 2 && etag.data[0] == '"' && etag.data[etag.length - 1] == '"' &&
           is_printable(etag);
}

struct span representation_validator(const struct representation *reply, struct span block,
                                     const struct calendar *calendar)
{
    if (is_strong(reply->etag))
        return reply->etag;
    const struct span date = header_find(block, "Date");
    if (!date.data || !reply->last_modified.length || !is_printable(reply->last_modified))
        return (struct span){"", 0};
    const int64_t modified_s = header_date(calendar, reply->last_modified);
    const bool settled =
        modified_s > 0 && header_date(calendar, date) - modified_s >= SETTLED_DATE_S;
    return settled ? reply->last_modified : (struct span){"", 0};
}

enum continuation continuation_plan(const struct representation *original, struct span validator,
                                    bool decodes, int64_t delivered_bytes)
{
    if (original->transfer_coded || !validator.length)
        return CONTINUE_NOT;
    if (decodes)
        return is_strong(original->etag) ? CONTINUE_FROM_START : CONTINUE_NOT;
    const bool has_rest = original->last < 0 || delivered_bytes <= original->last - original->first;
    return has_rest ? CONTINUE_BY_RANGE : CONTINUE_NOT;
}

static bool agree(int64_t known_or_not, int64_t other)
{
    return known_or_not < 0 || known_or_not == other;
}

static bool is_the_rest(const struct representation *original, const struct representation *answer,
                        int64_t delivered_bytes)
{
    if (!is_strong(original->etag) && !span_equals(original->last_modified, answer->last_modified))
        return false;
    /* Somebody has to say where the body ends. */
    const int64_t last = original->last < 0 ? answer->total - 1 : original->last;
    return answer->status == 206 && answer->first - original->first == delivered_bytes &&
           answer->last <= last && agree(original->total, answer->total);
}

static bool is_the_same_again(const struct representation *original,
                              const struct representation *answer)
{
    return is_strong(original->etag) && answer->delimited && answer->status == original->status &&
           answer->first == original->first &&
           (answer->last < 0 ||
            (agree(original->last, answer->last) && agree(original->total, answer->total)));
}

enum continuation continuation_check(const struct representation *original,
                                     const struct representation *answer, enum continuation plan,
                                     int64_t delivered_bytes)
{
    if (answer->transfer_coded || !span_equals(original->etag, answer->etag) ||
        !span_equals(original->encoding, answer->encoding))
        return CONTINUE_NOT;
    if (plan == CONTINUE_BY_RANGE && answer->status == 206)
        return is_the_rest(original, answer, delivered_bytes) ? CONTINUE_BY_RANGE : CONTINUE_NOT;
    return is_the_same_again(original, answer) ? CONTINUE_FROM_START : CONTINUE_NOT;
}
