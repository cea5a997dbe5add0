/* What redial keeps beside one of the program's easy handles. Like that handle, it belongs to one
 * thread at a time. */
#pragma once

#include "shim/transfer/call.h"
#include "shim/transfer/gate.h"
#include "shim/transfer/multi.h"
#include "shim/transfer/options.h"
#include "shim/transfer/registry.h"
#include "shim/transfer/route.h"
#include "shim/transfer/source.h"
#include "shim/transfer/stand_in.h"

struct handle {
    const struct libcurl *libcurl;
    CURL *easy;
    unsigned overlaid;   /* the option groups in which libcurl has our values */
    bool passed_through; /* some transfer has run without the gate since the last reset */
    struct options options;
    struct buffer texts[TEXT_COUNT];

    struct call call;
    CURLcode result; /* of the last call */
    struct route route;
    struct gate gate;
    struct source upload;
    struct buffer header_list;
    struct stand_in stand_in;
    struct buffer lent_content_type, lent_url; /* what getinfo gave out in mid-call */
    struct member member;
};

extern struct registry handles;

/* NULL for a handle that redial does not know, whose calls pass through. */
ALWAYS_INLINE struct handle *handle_find(const CURL *easy)
{
    return registry_find(&handles, easy);
}

/* Starts to follow a handle that has default options. NULL if memory ran out. */
struct handle *handle_create(const struct libcurl *libcurl, CURL *easy);

/* Follows libcurl's copy of a handle, and gives the copy the program's own options. */
struct handle *handle_adopt_copy(const struct handle *original, CURL *copy);

/* For a handle that libcurl has closed by itself. */
void handle_forget(struct handle *handle);

CURLcode handle_setopt(struct handle *handle, CURLoption option, union option_value value);
CURLcode handle_pause(struct handle *handle, int directions);
void handle_reset(struct handle *handle);
void handle_cleanup(struct handle *handle);

/* libcurl's own answer, whatever the program is told; 0 if it has none. */
long handle_real_number(const struct handle *handle, CURLINFO info);
