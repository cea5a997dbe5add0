/* Keeps a multi handle's lists and counts. Each change takes constant time. */
#pragma once

#include "shim/transfer/handle.h"

void roster_join(struct multi *multi, struct handle *handle, enum stage stage);
void roster_move(struct handle *handle, enum stage stage);
void roster_set_detached(struct handle *handle, bool detached);
void roster_strike(struct handle *handle);
