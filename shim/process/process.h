/* Facts about the process that redial lives in. Safe from any thread, in a constructor that runs
 * before ours, and after fork. Nothing here changes errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum variable {
    VARIABLE_CONFIG,
    VARIABLE_LOG,
    VARIABLE_STATE,
    VARIABLE_MODE,
    VARIABLE_ROLLOUT_ID,
    VARIABLE_COUNT
};

/* A copy of REDIAL_<NAME> as it was at load. NULL if unset or empty, and in a setuid process. A
 * relative path in it has been made absolute, since programs change directory. */
const char *process_variable(enum variable variable);

/* The base name of the file that was executed, as it was started: a link's name and not its
 * target's, a #! script's and not its interpreter's. argv[0] and setproctitle do not change it. */
const char *process_name(void);

/* Whether descriptor 2 is still the file that it was at load. */
bool process_stderr_is_original(void);

int64_t clock_monotonic_ms(void); /* since boot */
int64_t clock_epoch_ms(void);

/* For jitter: differs between processes and forked children, and is no secret. */
uint32_t random_jitter(void);

/* From the kernel. False if it has none to give. */
bool random_bytes(void *buffer, size_t length);
