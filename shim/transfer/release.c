#include "shim/transfer/release.h"

#include <string.h>

#include "shim/transfer/output.h"

static enum flow flow_after(struct reply *reply, size_t answer, size_t length)
{
    if (answer == length)
        return FLOW_ON;
    reply->refusal = answer;
    reply->refused = answer != CURL_WRITEFUNC_PAUSE;
    return reply->refused ? FLOW_STOP : FLOW_PAUSE;
}

static enum flow echo_lines(struct handle *handle, struct span lines)
{
    struct reply *reply = &handle->gate.reply;
    while (reply->echoed_bytes < lines.length) {
        size_t length = lines.length - reply->echoed_bytes;
        if (length > CURL_MAX_WRITE_SIZE)
            length = CURL_MAX_WRITE_SIZE;
        const size_t answer = output_body(handle, lines.data + reply->echoed_bytes, length);
        const enum flow flow = flow_after(reply, answer, length);
        if (flow != FLOW_ON)
            return flow;
        reply->echoed_bytes += length;
    }
    return FLOW_ON;
}

enum flow release_lines(struct handle *handle, struct span lines, bool echo)
{
    struct reply *reply = &handle->gate.reply;
    enum flow flow = FLOW_ON;
    if (handle->overlaid & GROUP_ECHO && echo && handle->options.echo_headers)
        flow = echo_lines(handle, lines);
    if (flow == FLOW_ON)
        flow = flow_after(reply, output_header(handle, lines.data, lines.length), lines.length);
    if (flow == FLOW_ON)
        reply->echoed_bytes = 0;
    else if (flow == FLOW_PAUSE)
        handle->call.attempt.output_paused = handle->call.phase != PHASE_IDLE;
    return flow;
}

void release_grant(struct gate *gate)
{
    gate->reply.treatment = TREAT_PASS;
    gate->reply.held_bytes = gate->block.length;
    gate->reply.held_body_bytes = gate->body.length;
}

/* Programs treat a header line as a string, because libcurl ends each with a NUL. The gate keeps a
 * byte of room for it. */
static enum flow release_next_line(struct handle *handle)
{
    struct reply *reply = &handle->gate.reply;
    char *line = handle->gate.block.data + reply->released_bytes;
    const size_t left = reply->held_bytes - reply->released_bytes;
    const char *newline = memchr(line, '\n', left);
    const size_t length = newline ? (size_t)(newline + 1 - line) : left;

    const char next = line[length];
    line[length] = '\0';
    const enum flow flow = release_lines(handle, (struct span){line, length}, reply->status != 0);
    /* A callback that reset the handle has emptied the gate. */
    if (!reply->held_bytes)
        return FLOW_STOP;
    line[length] = next;
    if (flow == FLOW_ON)
        reply->released_bytes += length;
    return flow;
}

/* libcurl would hold back what follows a callback's curl_easy_pause. */
static enum flow heed_pause(struct handle *handle, enum flow flow)
{
    if (flow != FLOW_ON || !(handle->call.paused & CURLPAUSE_RECV))
        return flow;
    handle->gate.reply.refusal = CURL_WRITEFUNC_PAUSE;
    return FLOW_PAUSE;
}

enum flow release_held(struct handle *handle)
{
    struct reply *reply = &handle->gate.reply;
    if (reply->refused && (reply->released_bytes < reply->held_bytes || reply->held_body_bytes))
        return FLOW_STOP;
    while (reply->released_bytes < reply->held_bytes) {
        const enum flow flow = heed_pause(handle, release_next_line(handle));
        if (flow != FLOW_ON)
            return flow;
    }
    const size_t length = reply->held_body_bytes;
    if (!length)
        return FLOW_ON;
    reply->body_began = true;
    const enum flow flow =
        flow_after(reply, output_body(handle, handle->gate.body.data, length), length);
    if (flow == FLOW_ON)
        reply->held_body_bytes = 0;
    return heed_pause(handle, flow);
}
