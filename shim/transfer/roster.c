#include "shim/transfer/roster.h"

/* utlist asserts, and redial never ends a program. */
#define NDEBUG
#include <utlist.h>

static void enter_stage(struct handle *handle, enum stage stage)
{
    struct multi *multi = handle->member.multi;
    handle->member.stage = stage;
    DL_APPEND2(multi->stages[stage], handle, member.prev, member.next);
    multi->stage_counts[stage]++;
}

ALWAYS_INLINE void leave_stage(struct handle *handle)
{
    struct multi *multi = handle->member.multi;
    DL_DELETE2(multi->stages[handle->member.stage], handle, member.prev, member.next);
    multi->stage_counts[handle->member.stage]--;
}

void roster_join(struct multi *multi, struct handle *handle, enum stage stage)
{
    handle->member.multi = multi;
    multi->member_count++;
    enter_stage(handle, stage);
}

void roster_move(struct handle *handle, enum stage stage)
{
    leave_stage(handle);
    enter_stage(handle, stage);
}

void roster_set_detached(struct handle *handle, bool detached)
{
    handle->member.multi->detached_count += detached - handle->member.detached;
    handle->member.detached = detached;
}

void roster_strike(struct handle *handle)
{
    struct multi *multi = handle->member.multi;
    timetable_cancel(&multi->timetable, &handle->member.appointment);
    roster_set_detached(handle, false);
    leave_stage(handle);
    multi->member_count--;
    handle->member.multi = NULL;
}
