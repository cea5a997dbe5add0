/* A multi handle's timer, push and notify callbacks, each of which would otherwise see attempts
 * where the program expects transfers. */
#pragma once

#include "shim/transfer/multi.h"

CURLMcode multi_setopt(struct multi *multi, CURLMoption option, union option_value value);
CURLMcode multi_set_notification(struct multi *multi, unsigned notification, bool enabled);

/* Tells the program's timer of a change in the timetable. */
void multi_update_timer(struct multi *multi);

/* Moves finished transfers to the queue, with notifications. The callback may add and remove
 * handles, so this returns libcurl's running count afresh. */
int multi_announce_finished(struct multi *multi);
