#include <criterion/criterion.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shim/log/log.h"
#include "tests/support/events.h"
#include "tests/support/rig.h"
#include "tests/unit/policy_fixture.h"

#define REQUEST "program=unit rule=default method=GET origin=https://example.com:443"

static struct transfer_event event_of(enum event_kind kind, const char *config)
{
    return (struct transfer_event){
        .kind = kind,
        .settings = settings_from(config),
        .method = "GET",
        .origin = "https://example.com:443",
        .verdict = {.class = CLASS_TRANSIENT, .reason = REASON_ATTEMPTS, .delay_ms = 750},
        .status = 503,
        .attempts = 5,
        .elapsed_ms = 11250,
        .resume_offset = -1};
}

static struct log_target rig_syslog(void)
{
    return (struct log_target){SINK_SYSLOG, rig_path("log")};
}

/* The priority and the fields of the datagram, or "" if none was sent. */
static const char *sent_for(struct transfer_event event)
{
    struct log_target target = rig_syslog();
    logged_forget();
    log_transfer(&target, &event);
    const char *text = logged_text();
    if (!*text)
        return text;
    must_int(fnmatch(text_of("<1?>??? ?? ??:??:?? redial\\[%d]: *", getpid()), text, 0), 0);
    const char *fields = strstr(text, "event=");
    return text_of("%.4s%.*s", text, (int)strcspn(fields, "\n"), fields);
}

Test(log_event, each_event_has_its_level_and_fields)
{
    must_str(sent_for(event_of(EVENT_ABORT, "")),
             "<11>event=abort reason=attempts " REQUEST
             " class=transient status=503 code=0 attempts=5 elapsed_ms=11250");
    must_str(sent_for(event_of(EVENT_RETRY, "")),
             "<14>event=retry " REQUEST
             " class=transient status=503 code=0 attempt=5 delay_ms=750");
    must_str(sent_for(event_of(EVENT_RECOVERED, "")),
             "<13>event=recovered " REQUEST
             " class=transient status=503 code=0 attempts=5 elapsed_ms=11250");
    must_contain(sent_for(event_of(EVENT_RETRY, "mode = observe")), "<14>event=would_retry ");
    must_contain(sent_for(event_of(EVENT_ABORT, "mode = observe")),
                 "<14>event=would_abort reason=");
}

Test(log_event, optional_fields_appear_where_they_belong)
{
    struct transfer_event event = event_of(EVENT_RETRY, "");
    event.path = "/a b";
    event.injected_key = "k-1";
    event.resume_offset = 0;
    event.verdict.outcome_unknown = true;
    must_contain(sent_for(event), ":443 path=\"/a b\" class=");
    must_contain(sent_for(event), "delay_ms=750 offset=0");
    must_lack(sent_for(event), "k-1");
    event.kind = EVENT_ABORT;
    must_contain(sent_for(event), "elapsed_ms=11250 outcome=unknown key=k-1");
}

Test(log_event, a_persistent_abort_is_a_warning_unless_the_outcome_is_unknown)
{
    struct transfer_event event = event_of(EVENT_ABORT, "");
    event.verdict.reason = REASON_PERSISTENT;
    must_contain(sent_for(event), "<12>");
    event.verdict.outcome_unknown = true;
    must_contain(sent_for(event), "<11>");
}

Test(log_event, log_level_drops_what_is_less_severe)
{
    must_str(sent_for(event_of(EVENT_RETRY, "log_level = notice")), "");
    must_contain(sent_for(event_of(EVENT_RECOVERED, "log_level = notice")), "event=recovered");
    must_str(sent_for(event_of(EVENT_RECOVERED, "log_level = err")), "");
    must_lack(sent_for(event_of(EVENT_ABORT, "log_level = err")), "suppressed");
}

Test(log_event, only_the_first_word_of_a_method_is_logged)
{
    struct transfer_event event = event_of(EVENT_ABORT, "");
    event.method = "GET /hook?secret HTTP/1.1\r\nAuthorization: secret";
    must_contain(sent_for(event), REQUEST);
}

Test(log_event, the_longest_line_keeps_its_last_fields)
{
    struct transfer_event event = event_of(EVENT_ABORT, "");
    struct settings settings = *event.settings;
    settings.rule_name = event.method = event.origin = event.path = text_of("%9000s", "");
    event.settings = &settings;
    event.injected_key = "last";
    must_str(logfmt_field(sent_for(event), "key"), "last");
}

Test(log_event, config_and_state_events_name_their_file)
{
    struct log_target target = rig_syslog();
    log_config_error(&target, "/r.ini", 3, "unknown key");
    log_state_error(&target, "/state", "full");
    log_config_loaded(&target, LEVEL_NOTICE, "/r.ini", 0xabc);
    log_config_loaded(&target, LEVEL_WARNING, "/r.ini", 0xdef);
    must_contain(logged_line("config_error", 0), "file=/r.ini line=3 message=\"unknown key\"");
    must_contain(logged_line("state_error", 0), "<11>");
    must_contain(logged_line("config_loaded", 0), "<13>");
    must_str(logged("config_loaded", "hash"), "0000000000000abc");
}

Test(log_event, a_target_is_one_of_four_forms)
{
    struct log_target target;
    must(log_target_parse("Syslog", &target) && target.sink == SINK_SYSLOG && !target.path);
    must(log_target_parse("stderr", &target) && target.sink == SINK_STDERR);
    must(log_target_parse("syslog:/s", &target) && target.sink == SINK_SYSLOG);
    must_str(target.path, "/s");
    must(log_target_parse("FILE:/A:b", &target) && target.sink == SINK_FILE);
    must_str(target.path, "/A:b");
    const char *bad[] = {"", "file", "file:", "syslog:", "stderr:x", "syslogs", "/var/log/x"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(log_target_parse(bad[i], &target), "%s", bad[i]);
}

static void *flood(void *target)
{
    for (int i = 0; i < 500; i++)
        log_state_error(target, "/state", "full");
    return NULL;
}

Test(log_event, threads_write_whole_lines_and_every_loss_is_counted)
{
    struct log_target target = {SINK_FILE, rig_path("out")};
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        must_int(pthread_create(&threads[i], NULL, flood, &target), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    log_config_loaded(&target, LEVEL_INFO, "/r.ini", 1);

    char *rest = rig_read("out").data;
    long written = 0;
    long lost = 0;
    for (char *line = strsep(&rest, "\n"); *line; line = strsep(&rest, "\n"), written++) {
        must_int(fnmatch("2*T??:??:??.???Z redial\\[*]: event=*", line, 0), 0);
        must_int(occurrences(line, "event="), 1);
        const char *suppressed = logfmt_field(line, "suppressed");
        lost += suppressed ? strtol(suppressed, NULL, 10) : 0;
    }
    must_at_least(lost, 1);
    must_int(written + lost, 2001);
}
