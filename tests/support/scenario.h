/* The one header that an end-to-end test needs.
 *
 * A scenario is a Criterion test whose body runs in a fresh copy of the test binary, under a real
 * LD_PRELOAD. Servers, libcurl calls and assertions all go in the body. Use must*() there, since
 * Criterion's own assertions work only in a plain Test().
 *
 *     Scenario(gate, hides_a_failure, .config = FAST "attempts = 2\n")
 *     {
 *         struct client *client = client_new(SERVE(BUSY_503, OK_200)->url);
 *         must_int(client_perform(client), CURLE_OK);
 *         must_str(client->body.data, "ok");
 *         must_str(logged("retry", "status"), "503");
 *     }
 *
 * A scenario also fails if it writes to standard error. */
#pragma once

#include <criterion/criterion.h>

#include "tests/support/client.h"
#include "tests/support/events.h"
#include "tests/support/rig.h"
#include "tests/support/run.h"
#include "tests/support/server.h"
#include "tests/support/threads.h"

struct scenario {
    const char *name;
    enum driver driver;
    /* What a test may set: */
    const char *config;     /* NULL: FAST */
    const char *const *env; /* ENV("NAME=value", "REMOVED") */
    bool bare;              /* no preload */
    bool uses_stderr;
    int limit_ms; /* 0: PATIENCE_MS */
};

/* The body is run once. */
#define Scenario(suite, test, ...)                                                                 \
    SCENARIO_TEST(suite, test, test, DRIVER_EASY, __VA_ARGS__)                                     \
    SCENARIO_BODY(suite, test)

/* Three tests, in which client_perform() goes through curl_easy_perform, a curl_multi_wait loop and
 * a curl_multi_socket_action loop. */
#define TransferScenario(suite, test, ...)                                                         \
    SCENARIO_TEST(suite, test, test##_easy, DRIVER_EASY, __VA_ARGS__)                              \
    SCENARIO_TEST(suite, test, test##_wait, DRIVER_WAIT, __VA_ARGS__)                              \
    SCENARIO_TEST(suite, test, test##_socket, DRIVER_SOCKET, __VA_ARGS__)                          \
    SCENARIO_BODY(suite, test)

/* A test for each kind of loop; the body calls loop_new(current_driver). */
#define LoopScenario(suite, test, ...)                                                             \
    SCENARIO_TEST(suite, test, test##_wait, DRIVER_WAIT, __VA_ARGS__)                              \
    SCENARIO_TEST(suite, test, test##_poll, DRIVER_POLL, __VA_ARGS__)                              \
    SCENARIO_TEST(suite, test, test##_select, DRIVER_SELECT, __VA_ARGS__)                          \
    SCENARIO_TEST(suite, test, test##_socket, DRIVER_SOCKET, __VA_ARGS__)                          \
    SCENARIO_BODY(suite, test)

/* These end the test as skipped, in a scenario or a plain Test(). */
__attribute__((noreturn)) void skip_test(const char *reason);
void need_libcurl(unsigned major, unsigned minor);
void need_http2(void);
void skip_under_sanitizer(const char *reason);

/* For a test binary's main(). Does not return if the process was started to play a scenario. */
void scenario_play_if_asked(int argc, char **argv);

/* The rest serves the macros. */
#define SCENARIO_TEST(suite, body, test, how, ...)                                                 \
    Test(suite, test)                                                                              \
    {                                                                                              \
        scenario_run(&(struct scenario){.name = #suite "/" #body, .driver = how, __VA_ARGS__});    \
    }

#define SCENARIO_BODY(suite, test)                                                                 \
    static void suite##_##test##_body(void);                                                       \
    __attribute__((constructor)) static void suite##_##test##_offer(void)                          \
    {                                                                                              \
        scenario_offer(#suite "/" #test, suite##_##test##_body);                                   \
    }                                                                                              \
    static void suite##_##test##_body(void)

void scenario_offer(const char *name, void (*body)(void));
void scenario_run(const struct scenario *scenario);
