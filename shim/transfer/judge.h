/* Puts a failure to the policy. A verdict to retry comes with its token taken and its body
 * rewound, so it stands. The verdict is left in the call. */
#pragma once

#include "shim/policy/verdict.h"

struct handle;

/* For an error reply that the gate holds, while its attempt still runs. */
const struct verdict *judge_reply(struct handle *handle);

/* For an attempt that has ended with the status and code in call.attempt. */
void judge_attempt(struct handle *handle);

/* The request's own headers, as the policy sees them. */
struct request_marks judge_marks(const struct handle *handle);

/* False if no failure of this request could be retried. */
bool judge_could_retry(const struct handle *handle);
