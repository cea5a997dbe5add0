/* Appointments by time: a binary heap whose entries know their place, so any can be moved. */
#pragma once

#include "shim/transfer/buffer.h"

/* Zeroed, it is in no timetable. */
struct appointment {
    int64_t at_ms;
    size_t place; /* from 1 */
};

struct timetable {
    struct buffer heap;
    size_t count;
};

/* Makes room beforehand, so that setting an appointment cannot fail. */
bool timetable_reserve(struct timetable *timetable, size_t count);

void timetable_set(struct timetable *timetable, struct appointment *appointment, int64_t at_ms);
void timetable_cancel(struct timetable *timetable, struct appointment *appointment);

/* NULL if there is none. */
struct appointment *timetable_first(const struct timetable *timetable);
