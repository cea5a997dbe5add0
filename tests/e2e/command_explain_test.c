#include "tests/e2e/command.h"
#include "tests/support/events.h"

#define URL "https://api.example.com/orders"
#define EXPLAIN(...) REDIAL("explain", __VA_ARGS__)->out.data

Test(command_explain, draws_the_default_waits)
{
    rig_config("[default]\nattempts = 5\n");
    const char *text = EXPLAIN("--status", "503", URL);
    must_contain(text, "rule        default\nmode        enforce\n");
    must_contain(text, "class       transient\n");
    must_contain(text, "after 5 attempts, reason=attempts\n");
    must_contain(text, "7.5s to 15s in all");
    must_contain(text, "2  0.5s to 1s          .###\n");
    must_contain(text, "5  4s to 8s            ....................####################\n");
}

Test(command_explain, says_what_the_library_then_does)
{
    rig_config(FAST "attempts = 4\n[keyless]\npath = /keyless\nretry_keyless = 429\n"
                    "[injected]\npath = /injected\ninject_key = yes\n"
                    "[empty]\npath = /empty\nbudget = 0\n"
                    "[small]\npath = /small\nbudget = 2\nbudget_refill = 0\n");
    const struct {
        const char *method, *path;
        int status;
    } cases[] = {
        {"GET", "/", 503},          {"GET", "/", 500},         {"GET", "/", 404},
        {"POST", "/", 503},         {"POST", "/keyless", 429}, {"POST", "/keyless", 503},
        {"POST", "/injected", 502}, {"PUT", "/", 504},         {"GET", "/empty", 503},
        {"GET", "/small", 503},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct server *server = SERVE(STEP(.status = cases[i].status));
        const char *url = text_of("%s%s", server->url, cases[i].path);
        const char *text =
            EXPLAIN("-X", cases[i].method, "--status", text_of("%d", cases[i].status), url);
        must_int(server_count(server), 0);

        logged_forget();
        RUN_CURL("-X", cases[i].method, url);
        size_t sent = server_count(server);
        must_contain(text, text_of("rule        %s\n", logged("abort", "rule")));
        must_contain(text, text_of("class       %s\n", logged("abort", "class")));
        must_contain(text, text_of("%s, reason=%s\n",
                                   sent == 1 ? "at once" : text_of("after %zu attempts", sent),
                                   logged("abort", "reason")));
    }
}

Test(command_explain, a_key_makes_a_post_repeatable)
{
    must_contain(EXPLAIN("-X", "POST", URL), "reason=not_idempotent");
    must_contain(EXPLAIN("-X", "POST", "-H", "idempotency-key: 1", URL), "verdict     retry");
    must_contain(EXPLAIN("-X", "POST", "--error", "52", URL), "outcome=unknown");
}

Test(command_explain, takes_errors_by_name_or_number)
{
    rig_config(FAST "retry_keyless = unsent\n");
    must_str(EXPLAIN("--error", "COULDNT_RESOLVE_HOST", URL), EXPLAIN("--error", "6", URL));
    must_contain(EXPLAIN("--error", "6", URL), "class       ambiguous");
    must_contain(EXPLAIN("-X", "POST", "--error", "7", URL), "verdict     retry");
    must_contain(EXPLAIN("-X", "POST", "--error", "7", URL), "repeatable  only after");
    must_contain(EXPLAIN("-X", "POST", "--error", "56", URL), "reason=not_idempotent");
    must_contain(EXPLAIN("--error", "42", URL), "pass through");
}

Test(command_explain, reads_the_reply)
{
    rig_config(FAST "throttled.body = 400 SlowDown\n");
    must_contain(EXPLAIN("--status", "400", "--reply-body", "<SlowDown/>", URL), "throttled");
    must_contain(EXPLAIN("--reply-header", "Retry-After: 5", URL), "2  5s to 6s ");
    must_contain(EXPLAIN("--reply-header", "Retry-After: 31", URL), "at once, reason=deadline");
}

Test(command_explain, the_worst_case_needs_a_limit_on_one_attempt)
{
    const char *text = EXPLAIN(URL);
    must_contain(text, "5 attempts and unbounded");
    must_contain(text, "attempt_timeout");
    must_contain(EXPLAIN("--timeout", "10", URL), "5 attempts and 21s");

    rig_config(FAST "attempt_timeout = 4s\n");
    must_contain(EXPLAIN(URL), "5 attempts and 38s");
    must_lack(EXPLAIN(URL), "unbounded");
    must_contain(EXPLAIN("-X", "POST", URL), "1 attempt and 4s");
}

Test(command_explain, no_wait_is_drawn_past_the_deadline)
{
    rig_config("[default]\nattempts = 9\nmax_time = 4s\n");
    const char *text = EXPLAIN(URL);
    must_contain(text, "after 4 attempts, reason=deadline");
    must_contain(text, "sooner, after 3 attempts");
    must_contain(text, "3.5s to 4s in all");
    must_contain(text, "4  2s to 2.5s ");
}

Test(command_explain, a_million_attempts_fit_a_screen)
{
    rig_config("[default]\nattempts = 1000000\nbase_delay = 0\nbudget = off\n");
    const char *text = EXPLAIN(URL);
    must_contain(text, "...\n  1000000  0s ");
    must_between(occurrences(text, "\n"), 20, 35);
}

Test(command_explain, shows_the_mode_and_the_programs_rule)
{
    rig_config(FAST "[scm]\nprogram = git-*\nmode = observe\n[quiet]\nprogram = php\nmode = off\n");
    must_contain(EXPLAIN("--program", "git-remote-http", URL), "scm\nmode        observe");
    must_contain(EXPLAIN("--program", "php", URL), "off\nverdict     pass through");
    must_contain(EXPLAIN("-c", rig_write_text("off.ini", "[default]\nenabled = no\n"), URL),
                 "enabled = no");
}

Test(command_explain, ftp_has_classes_of_its_own)
{
    must_contain(EXPLAIN("--status", "450", "ftp://example.com/a"), "transient");
    must_contain(EXPLAIN("--status", "503", "ftp://example.com/a"), "persistent");
}

Test(command_explain, prints_no_user_info_or_query)
{
    must_contain(EXPLAIN("https://me:secret@Example.com/a/../b?token=secret"),
                 "GET https://example.com:443/b from curl\n");
}

Test(command_explain, refuses_what_it_cannot_answer)
{
    const char *const misuses[][2] = {
        {"--status", "200"},  {"--status", "503x"}, {"--error", "0"},
        {"--error", "NOPE"},  {"-X", "A B"},        {"-H", "key"},
        {"--timeout", "nan"}, {"--timeout", "5m"},  {"--status=503", "--error=7"},
    };
    for (size_t i = 0; i < COUNT_OF(misuses); i++)
        must_int(REDIAL("explain", misuses[i][0], misuses[i][1], URL)->exit_code, 2);
    must_int(REDIAL("explain", "smtp://example.com")->exit_code, 1);
    must_int(REDIAL("explain", "-c", "missing.ini", URL)->exit_code, 1);
}
