/* Finishes a GET whose reply the program has begun to receive. All but resume_begin need the call
 * to have a resume. */
#pragma once

#include "shim/real/libcurl.h"
#include "shim/transfer/header_list.h"

enum { RESUME_HEADER_COUNT = 2 };

struct resume;

struct resume_error {
    CURLcode code;
    const char *text; /* or NULL */
};

/* For the attempt that has just failed. False if it cannot be resumed. */
bool resume_begin(struct handle *handle);
void resume_end(struct handle *handle);

/* Round each wait. Restarting is false if memory ran out. */
void resume_suspend(struct handle *handle);
bool resume_restart(struct handle *handle);

/* Returns how many headers the next request needs. */
size_t resume_headers(const struct resume *resume, struct added_header *headers);

/* Whether the 2xx block that the gate has collected continues the body. */
bool resume_accept(struct handle *handle);

/* As a write callback, for the body of an accepted reply. */
size_t resume_deliver(struct handle *handle, const char *data, size_t length);

/* What an attempt's code means for the whole: CURLE_OK only if the body is complete or the status
 * tells the failure. */
CURLcode resume_conclude(struct handle *handle, CURLcode code);

bool resume_is_refused(const struct resume *resume);

/* What the program gets if the body stays incomplete. */
struct resume_error resume_error(const struct resume *resume);
