#include "shim/transfer/easy.h"

#include <errno.h>
#include <poll.h>

#include "shim/process/process.h"

enum { LONGEST_NAP_MS = 60 * 1000 };

/* A signal only ends the nap; the call then asks for another. */
OUT_OF_LINE static void nap_until(int64_t wake_ms)
{
    const int saved_errno = errno;
    const int64_t left_ms = wake_ms - clock_monotonic_ms();
    if (left_ms > 0)
        poll(NULL, 0, left_ms < LONGEST_NAP_MS ? (int)left_ms : LONGEST_NAP_MS);
    errno = saved_errno;
}

CURLcode easy_perform(struct handle *handle)
{
    /* A nested call, one after a longjmp, or one on a multi's handle. libcurl refuses those, but
     * between attempts it would not know. */
    const enum phase phase = handle->call.phase;
    if (phase == PHASE_WAIT || phase == PHASE_RELEASE || handle->member.detached)
        return CURLE_FAILED_INIT;
    if (phase == PHASE_ATTEMPT || handle->member.multi || !call_begin(handle))
        return handle->libcurl->easy_perform(handle->easy);

    enum step step = STEP_ATTEMPT;
    while (step != STEP_DONE) {
        if (step == STEP_ATTEMPT) {
            step = call_attempt_ended(handle, handle->libcurl->easy_perform(handle->easy));
        } else {
            nap_until(handle->call.wake_ms);
            step = call_wake(handle);
        }
    }
    return handle->result;
}
