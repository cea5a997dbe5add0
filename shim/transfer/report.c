#include "shim/transfer/report.h"

#include "shim/process/process.h"
#include "shim/transfer/handle.h"

static void count(struct account *account, enum event_kind kind, const struct verdict *verdict)
{
    if (kind == EVENT_RETRY)
        account_count_retry(account, verdict->delay_ms);
    else if (kind == EVENT_RECOVERED)
        account_count_recovery(account);
    else
        account_count_abort(account, verdict->reason);
}

void report(struct handle *handle, enum event_kind kind)
{
    const struct call *call = &handle->call;
    struct route *route = &handle->route;
    const struct transfer_event event = {
        .kind = kind,
        .settings = route->settings,
        .method = options_method(handle),
        .origin = route->origin.text,
        .path = route->settings->log_path ? route->path.data : NULL,
        .injected_key = call->injected_key[0] ? call->injected_key : NULL,
        .verdict = call->verdict,
        .status = call->attempt.status,
        .code = call->attempt.code,
        .attempts = call->attempts,
        .elapsed_ms = clock_monotonic_ms() - call->began_ms,
        .resume_offset = call->resume ? call->delivered_bytes : -1,
    };
    count(&route->account, kind, &call->verdict);
    log_transfer(config_log(route->lease.config), &event);
}
