/* What a bad file is told. */
#include <string.h>
#include <sys/stat.h>

#include "tests/support/rig.h"
#include "tests/unit/config_fixture.h"

static void must_fail_once(struct loaded loaded, int line, const char *cause)
{
    const char *start = text_of("%d: ", line);
    if (loaded.fault_count != 1 || strncmp(loaded.faults, start, strlen(start)) != 0 ||
        !strstr(loaded.faults, cause))
        fail("wanted one fault, on line %d and about \"%s\"; got: %s", line, cause, loaded.faults);
}

static struct loaded load(const char *text)
{
    return load_bytes(text, strlen(text), NULL);
}

Test(config_faults, a_bad_line_names_its_cause)
{
    static const char *const cases[][2] = {
        {"atempts = 3", "'atempts'; the nearest valid key is 'attempts'"},
        {"max-time = 3s", "'max_time'"},
        {"max_attempts = 3", "is 'attempts'"},
        {"timeout = 3s", "'attempt_timeout'"},
        {"persistent.attempts = 2", "never retried"},
        {"attempts", "is not 'key = value'"},
        {"= 3", "is not 'key = value'"},
        {"attempts =  ; none", "has no value"},
        {"attempts = 0", "from 1"},
        {"attempts = -1", "from 1"},
        {"attempts = 2.5", "whole number"},
        {"attempts = 99999999999999999999999", "to 1000000"},
        {"attempts = \"3", "'\"3'"},
        {"max_time = 30", "unit"},
        {"max_time = 1m30s", "one unit"},
        {"max_time = 1,5s", "1.5s"},
        {"max_time = 0.5ms", "whole ms"},
        {"max_time = 721h", "720h"},
        {"max_time = s", "duration"},
        {"replay_limit = 8MB", "KiB or MiB"},
        {"rollout = 25", "25%"},
        {"rollout = 101%", "100%"},
        {"budget_ratio = 0.0001", "3 decimals"},
        {"budget_ratio = 1e3", "not a number"},
        {"mode = on", "off, observe, enforce"},
        {"resume = maybe", "yes, no"},
        {"log = /var/log/x", "file:PATH"},
        {"log = file:~/x", "not expanded"},
        {"log = file:/x; note", "comment"},
        {"log = syslog:logs.test:514", "Unix socket"},
        {"log = syslog://logs.test", "Unix socket"},
        {"state = on", "folder"},
        {"key_headers = Key:", "header name"},
        {"retry_keyless = sent", "unsent"},
        {"transient.status = 200", "400 to 599"},
        {"transient.status = 504-502", "range"},
        {"transient.status = 409;410", "'409;410'"},
        {"transient.error = 0", "CURLcode"},
        {"transient.error = NO_SUCH", "CURLcode"},
        {"transient.body = oops 400", "must come first"},
        {"transient.body = 400", "what to look for"},
        {"transient.header = 403 left 0", "NAME: GLOB"},
        {"host = a", "only in a rule"},
        {"inject_key = yes", "only in a rule"},
        {"mode = \xE2\x80\x9Coff\xE2\x80\x9D", "curly"},
        {"attempts\xC2\xA0= 3", "no-break space"},
        {"transient.status = 520\xE2\x80\x93"
         "524",
         "en dash"},
        {"mode = \x93off\x94", "not UTF-8"},
        {"mode = off\x1B[0m", "control character 0x1B"},
        {"; note\rattempts = 9", "carriage return"},
        {"[Default]", "given twice, first on line 1"},
        {"[rule", "closing ']'"},
        {"[ ]", "no name"},
        {"[rule] host = a", "follows"},
        {"[defaults]", "no matcher"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_fail_once(load(text_of("[default]\n\n%s\njitter = none\n", cases[i][0])), 3,
                       cases[i][1]);
}

Test(config_faults, a_matcher_that_could_never_match_is_refused)
{
    static const char *const cases[][2] = {
        {"host = https://a.test", "is a URL"},
        {"host = a.test/v1", "'path'"},
        {"host = 10.0.0.0/8", "network"},
        {"host = .a.test", "*.example.com"},
        {"host = a.test:https", "port"},
        {"host = a.test:65536", "port"},
        {"host = a.test:", "port"},
        {"host = a.test;b.test", "not a host"},
        {"host = a.test; b.test", "commas"},
        {"host = me@a.test", "not a host"},
        {"host = 1:2:3", "not a host"},
        {"host = !a.test", "negated"},
        {"host = \"a.test", "quote"},
        {"host = [a.test", "']'"},
        {"host = ,", "no value"},
        {"hots = a.test", "'host'"},
        {"host a.test", "key = value"},
        {"path = v1/*", "start it with /"},
        {"path = /users/{id}", "braces"},
        {"path = /find?q=*", "query"},
        {"path = /a#note", "comment"},
        {"path = /a;/b", "commas"},
        {"program = curl;wget", "commas"},
        {"program = curl#note", "comment"},
        {"program = curl, \\", "next line"},
        {"host = [a.test]", "without brackets"},
        {"method = [GET]", "without brackets"},
        {"method = GET|PUT", "method"},
        {"method = POST.", "method"},
        {"program = /usr/bin/curl", "base name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_fail_once(load(text_of("[rule]\n%s\n", cases[i][0])), 2, cases[i][1]);
}

Test(config_faults, faults_of_structure)
{
    must_fail_once(load("attempts = 3\nmode = off\n"), 1, "put [default] above");
    must_fail_once(load("[default]\nattempts = 3\nAttempts = 3\n"), 3, "first on line 2");
    must_fail_once(load("[a]\nhost = a\n[A]\nhost = b\n"), 3, "given twice");
    must_fail_once(load("[a]\n[default]\n"), 1, "no matcher");
    must_fail_once(load("[default]\n[a]"), 2, "no matcher");
    must_fail_once(load("[a]\nhost = a\nenabled = no\n"), 3, "only in [default]");
    must_fail_once(load("[a]\nhost = a\ninject_key = yes\n[default]\nkey_headers =\n"), 1,
                   "no key_headers");
}

Test(config_faults, every_fault_is_reported)
{
    struct loaded loaded = load("[default]\nwhat\nmode = x\nwhat else\n[b\nattempts = x\nlast");
    must_int(loaded.fault_count, 6);
    for (int line = 3; line <= 7; line++)
        must_contain(loaded.faults, text_of("\n%d: ", line));
}

Test(config_faults, other_encodings_are_named)
{
#define LOAD(literal) load_bytes(literal, sizeof(literal) - 1, NULL)
    must_fail_once(LOAD("\xFF\xFE[\0d\0\n\0x\0"), 1, "UTF-16");
    must_fail_once(LOAD("\xFE\xFF\0[\0d"), 1, "UTF-16");
    must_fail_once(LOAD("[\0d\0e\0"), 1, "UTF-16");
    must_fail_once(LOAD("[default]\nattempts = 3\0 0\n"), 2, "NUL");
    must_fail_once(LOAD("\0\0\0\0\0\0\0\0"), 1, "NUL");
    must_fail_once(LOAD("[default]\rattempts = 3\r"), 1, "carriage return");
}

Test(config_faults, limits_are_exact)
{
    must(load(text_of("[default]\r\n;%4095s\r\n", "")).config != NULL);
    must_fail_once(load(text_of("[default]\n;%4096s\n", "")), 2, "4 KiB");
    must_fail_once(load(text_of("[%0256d]\nhost = a\n", 0)), 1, "255 bytes");
    must_fail_once(load(text_of("[a]\nhost = *%0300d\n", 0)), 2, "limit");

    size_t limit = 1 << 20;
    char *blank = memset(lasting(limit + 1), '\n', limit + 1);
    must(load_file(rig_write("full.ini", blank, limit), NULL).config != NULL);
    must_fail_once(load_file(rig_write("over.ini", blank, limit + 1), NULL), 0, "1 MiB");
}

Test(config_faults, what_is_no_file_is_refused_at_once)
{
    must_fail_once(load_file(rig_path("missing.ini"), NULL), 0, "No such file");
    must_fail_once(load_file(rig_path("."), NULL), 0, "directory");
    must_int(mkfifo(rig_path("pipe"), 0600), 0);
    must_fail_once(load_file(rig_path("pipe"), NULL), 0, "pipe");
}

Test(config_faults, a_bad_variable_is_named)
{
    must_fail_once(load_file(NULL, &(struct config_context){.mode = "of"}), 0, "REDIAL_MODE: 'of'");
    must_fail_once(load_file(NULL, &(struct config_context){.log = "x"}), 0, "REDIAL_LOG: 'x'");
}

/* The fixture checks that each load gives a config or a fault, never both or neither. */
Test(config_faults, any_damage_gives_a_config_or_a_cause)
{
    static const char good[] = "[default]\nmax_time = 1.5s ; c\nlog = file:x\n[r]\n"
                               "host = *.a.test:80, [::1]\npath = /a/*/[bc]\nmethod = 'GET'\n"
                               "throttled.header = 403 left: 0\ntimeout.error = 6-7\n";
    static const char damage[] = "\n\r\t \"'[]*?\\:;#=,.-%0\xC2\xE2\xFF";
    int loaded_count = 0;
    for (int round = 0; round < 10000; round++) {
        char text[sizeof good];
        memcpy(text, good, sizeof good);
        for (unsigned hits = 1 + draw_below(3); hits; hits--) {
            unsigned at = draw_below(sizeof good);
            text[at] = DRAW(damage);
        }
        struct loaded loaded = load_bytes(text, sizeof good - 1 - draw_below(8), NULL);
        if (loaded.config) {
            must(settings_for(loaded.config, "GET", "b.a.test/a/x/b")->attempts == 5);
            loaded_count++;
        }
    }
    must_between(loaded_count, 100, 9000);
}
