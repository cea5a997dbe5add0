/* What one test stands on: a temporary folder that holds redial.ini, state/ and the syslog socket
 * `log`. Each test is a process, so there is one rig. It is made at its first use and removed at
 * exit. Programs run with the folder as their working directory. */
#pragma once

#include "tests/support/bytes.h"

/* The config until a test gives another. Add to it with FAST "attempts = 2\n". */
#define FAST "[default]\nbase_delay = 10ms\n"

/* Absolute paths: in the rig's folder, under BUILD ("redial", "tests/hosts/NAME"), and in the
 * source tree. */
const char *rig_path(const char *name);
const char *build_path(const char *name);
const char *source_path(const char *name);

/* Replaces redial.ini in one step, dated in the past so that a reload takes it at its next look. */
void rig_config(const char *text);

/* Names are relative to the rig's folder. Writing returns the absolute path. A missing file reads
 * as empty. */
const char *rig_write(const char *name, const void *data, size_t size);
const char *rig_write_text(const char *name, const char *text);
struct bytes rig_read(const char *name);

/* The value for LD_PRELOAD: the library, after the sanitizer's runtime if this build has one. */
const char *rig_preload(void);
/* The same for another build of the library, or a list. */
const char *rig_preload_of(const char *libraries);
/* What AddressSanitizer or ThreadSanitizer needs preloaded first; "" in a build with neither. */
const char *sanitizer_runtime(void);

/* For a scenario's process: uses its parent's folder, and takes over the syslog socket. */
void rig_join(const char *folder);
