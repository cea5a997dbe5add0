#include "shim/transfer/gate.h"

#include <string.h>

#include "shim/transfer/inlining.h"
#include "shim/transfer/judge.h"
#include "shim/transfer/output.h"
#include "shim/transfer/overlay.h"
#include "shim/transfer/release.h"
#include "shim/transfer/resume.h"

enum {
    BLOCK_LIMIT_BYTES = 300 * 1024, /* as in libcurl since 8.3 */
    DRAIN_LIMIT_BYTES = 64 * 1024,
    KEPT_BLOCK_BYTES = 4096,
    TRAILERS_ECHOED_SINCE = 0x080400,
};

/* No piece has this length, so every version of libcurl takes it for an error. */
static const size_t WRITE_FAILED = 0xFFFFFFFF;

bool status_is_challenge(int status)
{
    return status == 401 || status == 407 || status == 417;
}

void gate_reset(struct gate *gate)
{
    gate->reply = (struct reply){0};
    buffer_clear(&gate->block, KEPT_BLOCK_BYTES);
    buffer_clear(&gate->body, 0);
}

static enum flow cut(struct handle *handle)
{
    handle->call.attempt.cut = true;
    handle->gate.reply.treatment = TREAT_DROP;
    handle->gate.reply.refusal = WRITE_FAILED;
    return FLOW_STOP;
}

static bool collect(struct gate *gate, struct span lines)
{
    const size_t length = gate->block.length + lines.length;
    if (gate->reply.truncated || length > BLOCK_LIMIT_BYTES ||
        !buffer_reserve(&gate->block, length + 1)) {
        gate->reply.truncated = true;
        return false;
    }
    return buffer_append(&gate->block, lines.data, lines.length);
}

/* The piece in hand is not among the bytes held: it follows the usual way, so that libcurl gives
 * it again after a pause. */
static enum flow decide(struct handle *handle, size_t held_bytes, size_t held_body_bytes)
{
    struct reply *reply = &handle->gate.reply;
    if (handle->call.attempt.cut) /* libcurl can flush more after it was told to stop */
        return FLOW_STOP;
    const struct verdict *verdict = judge_reply(handle);
    if (verdict->retry) {
        reply->treatment = TREAT_DROP;
        call_drain(handle);
    } else if (verdict->misleading || handle->call.resume) {
        return cut(handle);
    } else if (handle->overlaid & GROUP_FAIL) { /* the headers go out when the attempt has ended */
        const enum flow flow = cut(handle);
        reply->treatment = TREAT_HOLD;
        return flow;
    } else {
        reply->treatment = TREAT_PASS;
        reply->held_bytes = held_bytes;
        reply->held_body_bytes = held_body_bytes;
    }
    return FLOW_ON;
}

static enum treatment treatment_of(const struct handle *handle, int status)
{
    const struct settings *settings = handle->route.settings;
    if (status >= 400 && settings->mode == MODE_ENFORCE &&
        (!status_is_challenge(status) || classify_may_move(settings, status)))
        return TREAT_HOLD;
    return handle->call.resume ? TREAT_VET : TREAT_PASS;
}

/* Another block shows that the one before it was interim, and no failure. */
static enum flow leave_block(struct handle *handle)
{
    struct gate *gate = &handle->gate;
    if (gate->reply.treatment == TREAT_DROP)
        return cut(handle);
    if (gate->reply.treatment == TREAT_HOLD && !handle->call.resume)
        release_grant(gate);
    const enum flow flow = release_held(handle);
    if (flow == FLOW_ON) {
        handle->call.attempt.judged = false;
        gate_reset(gate);
    }
    return flow;
}

/* Under FAILONERROR libcurl reads no error body, so that is left to redial where a key needs one.
 * These are the replies on which libcurl would surely have failed. */
static bool needs_unread_body(const struct handle *handle, int status)
{
    return handle->options.fails_on_error && classify_needs_body(handle->route.settings, status) &&
           !status_is_challenge(status) && status != 416 &&
           handle_real_number(handle, CURLINFO_RESPONSE_CODE) == status;
}

static void open_block(struct handle *handle, int status)
{
    struct reply *reply = &handle->gate.reply;
    reply->status = status;
    reply->in_block = true;
    reply->watched = output_takes_headers(&handle->options);
    reply->treatment = treatment_of(handle, status);
    if (reply->treatment == TREAT_HOLD)
        reply->earlier_header_bytes = handle_real_number(handle, CURLINFO_HEADER_SIZE);
    if (reply->treatment == TREAT_HOLD && needs_unread_body(handle, status))
        overlay_apply(handle, GROUP_FAIL);
    /* A resume needs the validators, which newer libcurl keeps by itself. */
    reply->copying =
        reply->treatment == TREAT_PASS && (status >= 300 || !handle->libcurl->easy_nextheader);
}

static bool ends_block(const char *data, size_t length)
{
    /* The last line is empty, after a CRLF or a bare LF. */
    const size_t blank = length > 1 && data[length - 2] == '\r' ? 2 : 1;
    return data[length - 1] == '\n' && (length == blank || data[length - blank - 1] == '\n');
}

static enum flow hold_lines(struct handle *handle, struct span lines, bool last)
{
    struct gate *gate = &handle->gate;
    const size_t held_bytes = gate->block.length;
    const int status = gate->reply.status;
    if (collect(gate, lines) && (!last || status_is_challenge(status) ||
                                 classify_needs_body(handle->route.settings, status)))
        return FLOW_ON;
    return decide(handle, held_bytes, 0);
}

static enum flow pass_lines(struct handle *handle, struct span lines, bool echo)
{
    const enum flow flow = release_held(handle);
    return flow == FLOW_ON ? release_lines(handle, lines, echo) : flow;
}

static enum flow vet_lines(struct handle *handle, struct span lines, bool last)
{
    struct reply *reply = &handle->gate.reply;
    collect(&handle->gate, lines);
    /* An accepted CONNECT also says 200. */
    if (!last || reply->status / 100 != 2 ||
        handle_real_number(handle, CURLINFO_RESPONSE_CODE) != reply->status)
        return FLOW_ON;
    if (!resume_accept(handle))
        return cut(handle);
    reply->treatment = TREAT_PASS;
    return FLOW_ON;
}

static enum flow take_block_lines(struct handle *handle, struct span lines)
{
    struct reply *reply = &handle->gate.reply;
    const bool last = ends_block(lines.data, lines.length);
    enum flow flow = FLOW_ON;
    if (reply->treatment == TREAT_HOLD)
        flow = hold_lines(handle, lines, last);

    if (reply->treatment == TREAT_PASS) {
        flow = pass_lines(handle, lines, true);
        if (flow == FLOW_ON && reply->copying)
            collect(&handle->gate, lines);
    } else if (reply->treatment == TREAT_VET) {
        flow = vet_lines(handle, lines, last);
    }
    if (flow == FLOW_ON && last) {
        reply->in_block = false;
        call_note_reply(handle);
    }
    return flow;
}

/* FTP has no blocks. A 4xx is held, with the lines that continue it, until libcurl either gives up
 * or carries on. */
static enum flow take_ftp_lines(struct handle *handle, struct span lines)
{
    struct gate *gate = &handle->gate;
    struct span rest = lines;
    int64_t code = 0;
    const bool numbered = span_take_number(&rest, &code);
    const bool holding = gate->reply.treatment == TREAT_HOLD;
    if ((numbered ? code / 100 == 4 : holding) && collect(gate, lines)) {
        gate->reply.treatment = TREAT_HOLD;
        return FLOW_ON;
    }
    if (holding)
        release_grant(gate);
    return pass_lines(handle, lines, false);
}

/* Trailers, and the replies of an FTP server. */
static enum flow take_loose_lines(struct handle *handle, struct span lines)
{
    struct gate *gate = &handle->gate;
    const struct reply *reply = &gate->reply;
    if (!reply->status && !reply->body_began && route_is_ftp(&handle->route) &&
        handle->route.settings->mode == MODE_ENFORCE)
        return take_ftp_lines(handle, lines);

    enum flow flow = FLOW_ON;
    if (reply->treatment == TREAT_HOLD)
        flow = decide(handle, gate->block.length, gate->body.length);
    if (reply->treatment != TREAT_PASS)
        return flow;
    /* After a redirect they would be FTP's, which libcurl does not echo. */
    const bool echo = handle->libcurl->version >= TRAILERS_ECHOED_SINCE && reply->status / 100 != 3;
    return pass_lines(handle, lines, echo);
}

/* Lines of one block at most. */
static enum flow take_lines(struct handle *handle, struct span lines)
{
    const struct reply *reply = &handle->gate.reply;
    if (!reply->in_block) {
        const int status = reply->body_began ? 0 : status_line_parse(lines);
        if (!status)
            return take_loose_lines(handle, lines);
        const enum flow flow = reply->status ? leave_block(handle) : FLOW_ON;
        if (flow != FLOW_ON)
            return flow;
        open_block(handle, status);
    }
    return take_block_lines(handle, lines);
}

/* The program cannot stop a flood of lines that it never sees, and libcurl may keep them all. */
static enum flow limit_hidden_lines(struct handle *handle, struct span lines)
{
    const enum treatment treatment = handle->gate.reply.treatment;
    struct attempt *attempt = &handle->call.attempt;
    if (treatment == TREAT_DROP || treatment == TREAT_VET)
        attempt->hidden_header_bytes += (uint32_t)lines.length;
    return attempt->hidden_header_bytes > BLOCK_LIMIT_BYTES ? cut(handle) : FLOW_ON;
}

static size_t length_to_end_of_block(const char *data, size_t length)
{
    size_t done = 0;
    do {
        const char *newline = memchr(data + done, '\n', length - done);
        done = newline ? (size_t)(newline + 1 - data) : length;
    } while (done < length && !ends_block(data, done));
    return done;
}

/* After a pause, older libcurl hands over many lines at once, even of several blocks. */
OUT_OF_LINE static size_t take_piece(struct handle *handle, const char *data, size_t length)
{
    struct reply *reply = &handle->gate.reply;
    reply->shortcut = SHORTCUT_NONE;
    if (handle->call.phase == PHASE_IDLE)
        return output_header(handle, data, length);

    size_t done = reply->repeated_bytes;
    reply->repeated_bytes = 0;
    while (done < length) {
        const struct span lines = {data + done, length_to_end_of_block(data + done, length - done)};
        enum flow flow = take_lines(handle, lines);
        if (flow == FLOW_ON)
            flow = limit_hidden_lines(handle, lines);
        if (flow != FLOW_ON) {
            reply->repeated_bytes = done;
            return reply->refusal == length ? WRITE_FAILED : reply->refusal;
        }
        done += lines.length;
    }
    return length;
}

static bool is_amid_block(const char *data, size_t length)
{
    return length > 2 && data[length - 2] != '\n' && data[length - 3] != '\n';
}

/* The status if the line has the usual spelling of a 200 to 209, else 0. */
static int usual_success(const char *line, size_t length)
{
    if (length < sizeof "HTTP/1.1 200")
        return 0;
    const char *digit = memcmp(line, "HTTP/1.1 20", 11) == 0 ? line + 11
                        : memcmp(line, "HTTP/2 20", 9) == 0  ? line + 9
                                                             : "";
    return *digit >= '0' && *digit <= '9' ? 200 + *digit - '0' : 0;
}

static size_t take_first_piece(struct handle *handle, const char *data, size_t length)
{
    struct reply *reply = &handle->gate.reply;
    const int status = usual_success(data, length);
    if (!status || !is_amid_block(data, length))
        return take_piece(handle, data, length);
    reply->status = status;
    reply->in_block = true;
    reply->watched = output_takes_headers(&handle->options);
    reply->shortcut = SHORTCUT_HEADERS;
    return output_header(handle, data, length);
}

size_t gate_on_header(char *data, size_t size, size_t count, void *user)
{
    struct handle *handle = user;
    struct reply *reply = &handle->gate.reply;
    const size_t length = size * count;
    if (reply->shortcut == SHORTCUT_HEADERS) {
        if (is_amid_block(data, length))
            return output_header(handle, data, length);
        if (length == 2 && data[0] == '\r') {
            reply->in_block = false;
            reply->shortcut = SHORTCUT_BODY;
            return output_header(handle, data, length);
        }
    }
    return reply->shortcut == SHORTCUT_STATUS ? take_first_piece(handle, data, length)
                                              : take_piece(handle, data, length);
}

static enum flow hold_body(struct handle *handle, const char *data, size_t length)
{
    struct gate *gate = &handle->gate;
    if (!gate->reply.status) { /* FTP got past its 4xx */
        release_grant(gate);
        return FLOW_ON;
    }
    const size_t held_body_bytes = gate->body.length;
    const size_t room = BODY_WINDOW_BYTES - held_body_bytes;
    if (buffer_append(&gate->body, data, length < room ? length : room) && length < room &&
        classify_needs_body(handle->route.settings, gate->reply.status))
        return FLOW_ON;
    return decide(handle, gate->block.length, held_body_bytes);
}

/* Reading a short error body to its end keeps the connection. */
static enum flow drain_body(struct handle *handle, size_t length)
{
    struct reply *reply = &handle->gate.reply;
    reply->drained_bytes += length;
    return reply->drained_bytes > DRAIN_LIMIT_BYTES ? cut(handle) : FLOW_ON;
}

static size_t pass_body(struct handle *handle, const char *data, size_t length)
{
    handle->gate.reply.body_began = true;
    const size_t answer = output_body(handle, data, length);
    if (answer == length)
        handle->call.delivered_bytes += (int64_t)length;
    return answer;
}

/* While observing, the start of an error body is kept so that the verdict is the same. */
static size_t pass_observed_body(struct handle *handle, const char *data, size_t length)
{
    struct buffer *body = &handle->gate.body;
    const size_t answer = pass_body(handle, data, length);
    const size_t room = BODY_WINDOW_BYTES - body->length;
    if (answer == length)
        buffer_append(body, data, length < room ? length : room);
    return answer;
}

OUT_OF_LINE static size_t take_body(struct handle *handle, const char *data, size_t length)
{
    struct reply *reply = &handle->gate.reply;
    if (handle->call.phase == PHASE_IDLE)
        return output_body(handle, data, length);

    enum flow flow = FLOW_ON;
    if (reply->treatment == TREAT_HOLD)
        flow = hold_body(handle, data, length);
    if (reply->treatment == TREAT_VET || (handle->call.resume && !reply->status))
        flow = cut(handle);
    else if (reply->treatment == TREAT_DROP && flow == FLOW_ON)
        flow = drain_body(handle, length);
    else if (reply->treatment == TREAT_PASS)
        flow = release_held(handle);
    if (flow != FLOW_ON)
        return reply->refusal == length ? WRITE_FAILED : reply->refusal;
    if (reply->treatment != TREAT_PASS)
        return length;

    reply->body_began = true;
    call_note_reply(handle);
    if (handle->call.resume) {
        const size_t answer = resume_deliver(handle, data, length);
        return handle->call.attempt.cut ? WRITE_FAILED : answer;
    }
    if (reply->status >= 400 && !handle->call.attempt.judged)
        return pass_observed_body(handle, data, length);
    reply->shortcut = SHORTCUT_BODY;
    return pass_body(handle, data, length);
}

size_t gate_on_write(char *data, size_t size, size_t count, void *user)
{
    struct handle *handle = user;
    if (handle->gate.reply.shortcut == SHORTCUT_BODY)
        return pass_body(handle, data, size * count);
    return take_body(handle, data, size * count);
}
