#include "shim/transfer/timetable.h"

static struct appointment **slot(const struct timetable *timetable, size_t place)
{
    return (struct appointment **)(void *)timetable->heap.data + (place - 1);
}

static int64_t time_at(const struct timetable *timetable, size_t place)
{
    return (*slot(timetable, place))->at_ms;
}

static void put(struct timetable *timetable, struct appointment *appointment, size_t place)
{
    *slot(timetable, place) = appointment;
    appointment->place = place;
}

static void settle(struct timetable *timetable, struct appointment *appointment, size_t place)
{
    for (; place > 1 && time_at(timetable, place / 2) > appointment->at_ms; place /= 2)
        put(timetable, *slot(timetable, place / 2), place);

    for (size_t child = 2 * place; child <= timetable->count; place = child, child *= 2) {
        if (child < timetable->count && time_at(timetable, child + 1) < time_at(timetable, child))
            child++;
        if (time_at(timetable, child) >= appointment->at_ms)
            break;
        put(timetable, *slot(timetable, child), place);
    }
    put(timetable, appointment, place);
}

bool timetable_reserve(struct timetable *timetable, size_t count)
{
    return buffer_reserve(&timetable->heap, count * sizeof(void *));
}

void timetable_set(struct timetable *timetable, struct appointment *appointment, int64_t at_ms)
{
    appointment->at_ms = at_ms;
    settle(timetable, appointment, appointment->place ? appointment->place : ++timetable->count);
}

void timetable_cancel(struct timetable *timetable, struct appointment *appointment)
{
    const size_t place = appointment->place;
    if (!place)
        return;
    appointment->place = 0;
    struct appointment *last = *slot(timetable, timetable->count--);
    if (last != appointment)
        settle(timetable, last, place);
}

struct appointment *timetable_first(const struct timetable *timetable)
{
    return timetable->count ? *slot(timetable, 1) : NULL;
}
