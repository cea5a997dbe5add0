/* Logs and counts what happened to a call. */
#pragma once

#include "shim/log/log.h"

struct handle;

/* Takes the details from the call's attempt and verdict. */
void report(struct handle *handle, enum event_kind kind);
