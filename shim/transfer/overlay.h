/* Puts redial's values into a group of options, and the program's back.
 *
 * GROUP_OUTPUT stays between calls, which saves four setopts a transfer; the gate then only
 * forwards. All others last for one call at most. */
#pragma once

#include "shim/real/libcurl.h"

struct handle;

/* `groups` are bits of enum option_group. Applying one again brings it up to date. */
void overlay_apply(struct handle *handle, unsigned groups);
void overlay_remove(struct handle *handle, unsigned groups);

/* A duplicate inherits our values, and with them pointers to the original's state. */
void overlay_strip_copy(const struct handle *original, CURL *copy);
