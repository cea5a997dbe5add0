/* What a good file means. */
#include <curl/curl.h>
#include <string.h>

#include "config/curl_codes.h"
#include "tests/unit/config_fixture.h"

static const struct settings *with(const char *lines)
{
    return config_defaults(load_good(text_of("[default]\n%s\n", lines)));
}

Test(config_values, no_file_gives_the_defaults)
{
    const struct config *config = load_file(NULL, NULL).config;
    const struct settings *s = settings_for(config, "GET", "http://a.test/");
    must_str(s->rule_name, "default");
    must(config_enabled(config) && s->mode == MODE_ENFORCE);
    must(s->attempts == 5 && s->max_time_ms == 30000);
    must(s->base_delay_ms == 1000 && s->max_delay_ms == 20000);
    must(s->backoff == BACKOFF_EXPONENTIAL && s->jitter == JITTER_EQUAL);
    must(s->shapes[CLASS_TIMEOUT].attempts == 2 && s->shapes[CLASS_TIMEOUT].max_delay_ms == 500);
    must(s->shapes[CLASS_AMBIGUOUS].attempts == 2);
    must_int(s->shapes[CLASS_TRANSIENT].attempts, INHERIT);
    must_int(s->shapes[CLASS_TIMEOUT].base_delay_ms, INHERIT);
    must(s->budget.enabled && s->budget.tokens == 100 && s->budget.ratio_millitokens == 200);
    must_int(s->budget.refill_millitokens_per_s, 200);
    must_int(s->key_headers.count, 2);
    must_str(s->key_headers.words[1], "X-Idempotency-Key");
    must(s->idempotent == IDEMPOTENT_AUTO && !s->inject_key && !s->moves);
    must(!s->retry_keyless_unsent && !s->retry_keyless_statuses);
    must(!s->attempt_timeout_ms && !s->stall_timeout_ms);
    must(s->replay_limit_bytes == 8 << 20 && s->resume);
    must(s->log_level == LEVEL_INFO && !s->log_path);
    must(config_log(config)->sink == SINK_SYSLOG && !config_log(config)->path);
    must(config_state(config)->shared && !config_state(config)->folder);
    must(config_state(config)->log == config_log(config));
    must(load_file("/dev/null", NULL).config != NULL);
}

Test(config_values, numbers_and_units)
{
    must_int(with("max_time = 250ms")->max_time_ms, 250);
    must_int(with("max_time = 1.5 S")->max_time_ms, 1500);
    must_int(with("max_time = .25m")->max_time_ms, 15000);
    must_int(with("max_time = 720h")->max_time_ms, 720 * 3600000LL);
    must_int(with("base_delay = 0")->base_delay_ms, 0);
    must_int(with("replay_limit = 64 kib")->replay_limit_bytes, 65536);
    must_int(with("replay_limit = 0.1MiB")->replay_limit_bytes, 104857);
    must_int(with("budget_ratio = 0.015")->budget.ratio_millitokens, 15);
    must_int(with("budget_refill = 1000000")->budget.refill_millitokens_per_s, 1000000000);
    must_int(with("stall_timeout = 2s")->stall_timeout_ms, 2000);
    must_int(with("attempt_timeout = Off")->attempt_timeout_ms, 0);
    must(!with("budget = off")->budget.enabled);
    must(with("budget = 0")->budget.enabled);
}

Test(config_values, each_word_gives_its_constant)
{
    must_int(with("mode = OFF")->mode, MODE_OFF);
    must_int(with("mode = Observe")->mode, MODE_OBSERVE);
    must_int(with("backoff = fixed")->backoff, BACKOFF_FIXED);
    must_int(with("jitter = none")->jitter, JITTER_NONE);
    must_int(with("jitter = full")->jitter, JITTER_FULL);
    must_int(with("jitter = additive")->jitter, JITTER_ADDITIVE);
    must_int(with("jitter = decorrelated")->jitter, JITTER_DECORRELATED);
    must_int(with("idempotent = true")->idempotent, IDEMPOTENT_YES);
    must_int(with("idempotent = no")->idempotent, IDEMPOTENT_NO);
    must_int(with("log_level = error")->log_level, LEVEL_ERR);
    must_int(with("log_level = warning")->log_level, LEVEL_WARNING);
    must_int(with("log_level = notice")->log_level, LEVEL_NOTICE);
    must(with("log_path = on")->log_path && !with("resume = 0")->resume);
}

static const char *moves_of(const struct settings *settings)
{
    static const char kinds[] = "bhse";
    const char *text = "";
    for (const struct class_move *move = settings->moves; move; move = move->next)
        text = text_of("%s%s%c%d %d-%d %s=%s|", text, move->in_default ? "" : "own ",
                       kinds[move->kind], move->to, move->first, move->last,
                       move->text ? move->text : "", move->glob ? move->glob : "");
    return text;
}

Test(config_values, moves)
{
    must_str(moves_of(with("transient.status = 409, 520-524 4xx")),
             "s0 409-409 =|s0 520-524 =|s0 400-499 =|");
    must_str(moves_of(with("persistent.error = 7 curle_couldnt_resolve_host")),
             "e4 7-7 =|e4 6-6 =|");
    must_str(moves_of(with("throttled.header = 403 X-Left : 0\nthrottled.header = 403 Later")),
             "h1 403-403 X-Left=0|h1 403-403 Later=|");
    must_str(moves_of(with("timeout.header = 500 type: text/*; v=1 ; note")),
             "h2 500-500 type=text/*; v=1|");
    must_str(moves_of(with("ambiguous.body = 400 \"a ; b # c\" # note")), "b3 400-400 a ; b # c=|");
    must_str(moves_of(with("ambiguous.body = 400 \"code\": \"x\"")),
             "b3 400-400 \"code\": \"x\"=|");
    must_str(moves_of(with("ambiguous.body = 400 can't go ; isn't text")), "b3 400-400 can't go=|");
    must_str(moves_of(with("ambiguous.body = \"400 can\xE2\x80\x99t\"")),
             "b3 400-400 can\xE2\x80\x99t=|");
}

Test(config_values, error_names_have_libcurls_numbers)
{
#define SAME(name) must_int(curl_code_named(#name), name)
    SAME(CURLE_UNSUPPORTED_PROTOCOL);
    SAME(CURLE_PARTIAL_FILE);
    SAME(CURLE_OPERATION_TIMEDOUT);
    SAME(CURLE_SSL_CONNECT_ERROR);
    SAME(CURLE_GOT_NOTHING);
    SAME(CURLE_RECV_ERROR);
    SAME(CURLE_REMOTE_FILE_NOT_FOUND);
    SAME(CURLE_HTTP2_STREAM);
    must_int(curl_code_named(""), 0);
    must_int(curl_code_named("CURLE_"), 0);
}

Test(config_values, a_rule_inherits_from_a_default_below_it)
{
    const struct config *config = load_good(
        "[own]\nhost = own\nattempts = 2\nbudget = 7\ntimeout.attempts = 4\nkey_headers = K\n"
        "retry_keyless = 529\ntransient.status = 409\n"
        "[plain]\nhost = plain\n"
        "[default]\nattempts = 9\nmax_time = 1s\nbudget = off\nbudget_ratio = 1\n"
        "retry_keyless = unsent 429\nattempt_timeout = 3s\npersistent.status = 503\n");
    const struct settings *own = settings_for(config, "GET", "own");
    must(own->attempts == 2 && own->max_time_ms == 1000 && own->attempt_timeout_ms == 3000);
    must(own->budget.enabled && own->budget.tokens == 7 && own->budget.ratio_millitokens == 1000);
    must(own->shapes[CLASS_TIMEOUT].attempts == 4);
    must_int(own->shapes[CLASS_TIMEOUT].max_delay_ms, 500);
    must_int(own->key_headers.count, 1);
    must(!own->retry_keyless_unsent && own->retry_keyless_statuses->first == 529);
    must(!own->retry_keyless_statuses->next);
    must_str(moves_of(own), "own s0 409-409 =|s4 503-503 =|");

    const struct settings *plain = settings_for(config, "GET", "plain");
    must_str(plain->rule_name, "plain");
    must(plain->attempts == 9 && !plain->budget.enabled && plain->retry_keyless_unsent);
    must_str(moves_of(plain), "s4 503-503 =|");
}

Test(config_values, a_file_as_people_type_it)
{
    static const char *const files[] = {
        "[default]\nattempts=3",
        "\xEF\xBB\xBF[DEFAULT]\r\n\tAttempts\t=\t3\r\n\r\n",
        "; one file\n\xEF\xBB\xBF[ default ] # and another\n  max_time = 1s\n    attempts : 3\n",
        "[\"default\"];note\nattempts = \"3\";note\n",
        "[default]\nattempts = ' 3 ' # it's enough\n",
        "[default]\nattempts = 3;note\n",
        "[default]\r\r\nattempts = 3 # caf\xE9 \xE2\x80\x9Cquoted\xE2\x80\x9D\r\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        must_int(config_defaults(load_good(files[i]))->attempts, 3);
}

/* inih's own buffer ends somewhere in each of these. */
Test(config_values, a_line_of_any_length_is_read_whole)
{
    for (int length = 150; length < 4070; length += length < 260 ? 1 : 301) {
        must_int(with(text_of(";%*sattempts = 9", length, ""))->attempts, 5);
        must_int(with(text_of("attempts =%*s3", length, ""))->attempts, 3);
        must_int(with(text_of("attempts%*s= 3", length, ""))->attempts, 3);
        const char *text = text_of("%0*d  x;y z", length, 0);
        must_str(with(text_of("timeout.body = 400 %s", text))->moves->text, text);
    }
}

Test(config_values, long_rule_names_stay_apart)
{
    const struct config *config =
        load_good(text_of("[%0255d]\nhost = a\n[%0255d]\nhost = b\n", 1, 2));
    must_str(settings_for(config, "GET", "b")->rule_name, text_of("%0255d", 2));
}

Test(config_values, places_start_at_the_files_folder_and_yield_to_variables)
{
    const char *text = "[default]\nlog = file:logs/a b.log\nstate = /run/x\n";
    const struct config *config = load_good(text);
    must_int(config_log(config)->sink, SINK_FILE);
    must_str(config_log(config)->path, "/etc/redial/logs/a b.log");
    must_str(config_state(config)->folder, "/run/x");

    config = load_good_for(text, (struct config_context){.log = "syslog:/a; b", .state = "off"});
    must_int(config_log(config)->sink, SINK_SYSLOG);
    must_str(config_log(config)->path, "/a; b");
    must(!config_state(config)->shared);

    config = load_good_for("[default]\nstate = off\n", (struct config_context){.state = "/s"});
    must(config_state(config)->shared);
}

Test(config_values, places_may_be_padded_quoted_or_commented)
{
    must_str(config_log(load_good("[default]\nlog = file: /a\n"))->path, "/a");
    must_str(config_log(load_good("[default]\nlog = file:\"/a b\"\n"))->path, "/a b");
    must_int(config_log(load_good("[default]\nlog = stderr;note\n"))->sink, SINK_STDERR);
    must(!config_state(load_good("[default]\nstate = off#note\n"))->shared);
    must_str(config_state(load_good("[default]\nstate = /a#b\n"))->folder, "/a#b");
}

static enum mode mode_of(const char *text, const char *variable, const char *machine)
{
    struct config_context context = {.mode = variable, .rollout_id = machine};
    return settings_for(load_good_for(text, context), "GET", "a")->mode;
}

Test(config_values, the_weakest_mode_holds)
{
    const char *rule = "[default]\nmode = off\n[r]\nhost = a\nmode = enforce\n";
    must_int(mode_of(rule, NULL, NULL), MODE_ENFORCE);
    must_int(mode_of(rule, "Observe", NULL), MODE_OBSERVE);
    must_int(mode_of(rule, "off", NULL), MODE_OFF);
    must_int(mode_of("[default]\nmode = off\n", "observe", NULL), MODE_OFF);
    must_int(mode_of("[default]\nmode = observe\n", "enforce", NULL), MODE_OBSERVE);
    must_int(mode_of("[default]\nmode = off\nrollout = 0%\n", NULL, NULL), MODE_OFF);
    must_int(mode_of("[r]\nhost = a\n[default]\nrollout = 0%\n", NULL, NULL), MODE_OBSERVE);
    must_int(mode_of("[default]\nenabled = no\n[r]\nhost = a\nmode = enforce\n", NULL, NULL),
             MODE_OFF);
}

Test(config_values, a_rollout_is_even_and_only_grows)
{
    static const int shares[] = {0, 5, 25, 75, 100};
    int enforcing[COUNT_OF(shares)] = {0};
    for (int machine = 0; machine < 1000; machine++) {
        enum mode before = MODE_OBSERVE;
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            enum mode mode = mode_of(text_of("[default]\nrollout = %d%%\n", shares[i]), NULL,
                                     text_of("web-%d", machine));
            must(mode >= before);
            enforcing[i] += mode == MODE_ENFORCE;
            before = mode;
        }
    }
    must(enforcing[0] == 0 && enforcing[4] == 1000);
    for (size_t i = 1; i < 4; i++)
        must_between(enforcing[i], shares[i] * 10 - 35, shares[i] * 10 + 35);
}

/* An upgrade must not pick other machines. XXH64 of "a" is 0xD24EC4F1A98C6E5B. */
Test(config_values, a_machines_place_in_the_rollout_is_fixed)
{
    unsigned place = 0xD24EC4F1A98C6E5BU % 100000;
    for (unsigned share = place; share <= place + 1; share++)
        must_int(mode_of(text_of("[default]\nrollout = %u.%03u%%", share / 1000, share % 1000),
                         NULL, "a"),
                 share > place ? MODE_ENFORCE : MODE_OBSERVE);
}
