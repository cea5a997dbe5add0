/* What the tests of the redial command share. */
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/run.h"
#include "tests/support/server.h"

#define REDIAL(...) RUN_WITH(ARGV(build_path("redial"), __VA_ARGS__), .bare = true)

/* Runs a script in the rig's folder, and returns its output. It must succeed. */
static inline const char *shell(const char *script)
{
    struct child *done = RUN_WITH(ARGV("sh", "-ec", script), .bare = true, .limit_ms = 120000);
    if (done->exit_code != 0)
        fail("%s: %s%s", script, done->out.data, done->err.data);
    return done->out.data;
}

static inline void must_retry_through(const char *tool)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct child *done = RUN_WITH(ARGV(tool, "run", "--", "curl", "-qs", server->url),
                                  ENV(text_of("LD_PRELOAD=%s", sanitizer_runtime())));
    must_str(done->err.data, "");
    must_str(done->out.data, "ok");
    must_int(server_count(server), 2);
}
