#include <fnmatch.h>
#include <string.h>

#include "tests/unit/config_fixture.h"

static bool matches(const char *matcher, const char *method, const char *url)
{
    const struct config *config = load_good(text_of("[r]\n%s\n", matcher));
    return settings_for(config, method, url) != config_defaults(config);
}

Test(config_rules, hosts)
{
    static const struct {
        const char *host, *url;
        bool matches;
    } cases[] = {
        {"API.test", "https://me:pw@api.TEST:8443/x", true},
        {"api.test", "https://api.test./", true},
        {"api.test.:443", "https://api.test/", true},
        {"api.test:443", "https://api.test./", true},
        {"api.test", "https://api.test@evil.test/", false},
        {"api.test", "https://api.test.evil.test/", false},
        {"api.test", "https://myapi.test/", false},
        {"api.test:443", "http://api.test/", false},
        {"api.test:080", "api.test", true},
        {"api.test:*", "api.test:7", true},
        {"*:80??", "api.test:8080", true},
        {"*:80", "[::80]:81", false},
        {"*.test", "a.b.test", true},
        {"*.api.test", "api.test", false},
        {"*0", "api.test:80", false},
        {"web[1-3].test", "web2.test", true},
        {"[a-c]db.test:5", "bdb.test:5", true},
        {"\"a\", 'b'", "b", true},
        {"127.0.0.1", "0x7f.1", true},
        {"127.1", "127.0.0.1", true},
        {"10.0.*", "10.0.3.4", true},
        {"::1", "[::1]:8080", true},
        {"[::1]", "[0::0:1]", true},
        {"[0:0::1]:81", "[::1]:81", true},
        {"[::1]:81", "[::1]:82", false},
        {"[::1]", "1", false},
        {"FD00::*", "[fd00::5]", true},
        {"[fd00:*]:80", "[fd00:1::5]", true},
        {"fe80::1", "[fe80::1%25eth0]", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (matches(text_of("host = %s", cases[i].host), "GET", cases[i].url) != cases[i].matches)
            fail("host = %s is wrong about %s", cases[i].host, cases[i].url);
}

Test(config_rules, paths_methods_and_programs)
{
    must(matches("path = /v1/*", "GET", "a/v1/b/c?q"));
    must(matches("path = /", "GET", "a?q"));
    must(matches("path = /a;v=1", "GET", "a/a;v=1"));
    must(!matches("path = /v1/*", "GET", "a/V1/b"));
    must(!matches("path = /v1/*", "GET", "a/v1/../admin"));
    must(!matches("path = */x", "GET", "a/b?/x"));
    must(matches("method = get, post", "POST", "a"));
    must(matches("method = P*T", "post", "a"));
    must(!matches("method = POST", "POSTS", "a"));
    must(matches("program = curl a?p", "GET", "a"));
    must(!matches("program = App", "GET", "a"));
    must(!matches("host = a\nmethod = PUT", "GET", "a"));
}

static const struct settings *by_origin(const struct config *config, const char *url)
{
    struct origin origin;
    must(url_origin(url, NULL, 0, &origin) > 0);
    return config_match_origin(config, &origin);
}

Test(config_rules, the_origin_decides_unless_a_finer_rule_comes_first)
{
    const struct config *config = load_good("[other]\nprogram = other\npath = /x\n"
                                            "[a]\nhost = a\n"
                                            "[fine]\nhost = a b\nmethod = PUT\n"
                                            "[b]\nhost = b\n");
    must_str(by_origin(config, "a")->rule_name, "a");
    must(by_origin(config, "b") == NULL);
    must_str(by_origin(config, "c")->rule_name, "default");
}

/* A small alphabet, so that patterns overlap and share their ends in every way. */
static const char *draw_text(const char *start, bool glob)
{
    static const char *const pieces[] = {"a", "b", "ab", "-", "*", "*", "?", "[ab]"};
    const char *text = start;
    for (unsigned count = 1 + draw_below(glob ? 4 : 5); count; count--)
        text = text_of("%s%s", text, pieces[draw_below(glob ? COUNT_OF(pieces) : 4)]);
    return text;
}

struct drawn_rule {
    const char *hosts[2], *paths[2], *method; /* NULL where not given */
};

static bool any_fits(const char *const patterns[2], const char *text, const char *with_port)
{
    for (size_t i = 0; i < 2 && patterns[i]; i++)
        if (fnmatch(patterns[i], strchr(patterns[i], ':') ? with_port : text, 0) == 0)
            return true;
    return !patterns[0];
}

static const char *line_of(const char *key, const char *first, const char *second)
{
    return first ? text_of("%s = %s %s\n", key, first, second ? second : "") : "";
}

/* Rules that are `alike` have no host, and paths with a star at both ends. */
static const char *draw_rule(struct drawn_rule *rule, bool alike)
{
    static const char *const starts[] = {"/", "/", "*"};
    *rule = (struct drawn_rule){.method = draw_below(3) ? NULL : "PUT"};
    unsigned hosts = !alike && draw_below(8) ? 1 + draw_below(2) : 0;
    for (unsigned i = 0; i < hosts; i++) {
        const char *name = draw_text("", true);
        rule->hosts[i] = text_of("%s%s", name, draw_below(4) ? "" : ":81");
    }
    for (unsigned i = 0, paths = hosts ? draw_below(3) : 1; i < paths; i++)
        rule->paths[i] =
            text_of("%s%s", draw_text(alike ? "*" : DRAW(starts), true), alike ? "*" : "");
    return text_of("%s%s%s", line_of("host", rule->hosts[0], rule->hosts[1]),
                   line_of("path", rule->paths[0], rule->paths[1]),
                   line_of("method", rule->method, NULL));
}

/* Returns whether a rule matched. */
static bool check_drawn_request(const struct config *config, const struct drawn_rule *rules,
                                unsigned count)
{
    const char *host = draw_text("", false);
    const char *with_port = text_of("%s:%u", host, 80 + draw_below(2));
    const char *path = draw_text("/", false);
    const char *method = draw_below(2) ? "GET" : "PUT";
    unsigned first = 0;
    while (first < count && !(any_fits(rules[first].hosts, host, with_port) &&
                              any_fits(rules[first].paths, path, path) &&
                              (!rules[first].method || strcmp(rules[first].method, method) == 0)))
        first++;
    must_str(settings_for(config, method, text_of("%s%s", with_port, path))->rule_name,
             first < count ? text_of("r%u", first) : "default");
    return first < count;
}

Test(config_rules, the_index_agrees_with_trying_each_rule_in_turn)
{
    int matched = 0;
    for (int round = 0; round < 400; round++) {
        struct drawn_rule rules[40];
        unsigned count = 1 + draw_below(COUNT_OF(rules));
        const char *text = "";
        for (unsigned i = 0; i < count; i++)
            text = text_of("%s[r%u]\n%s", text, i, draw_rule(&rules[i], round % 4 == 0));
        const struct config *config = load_good(text);
        for (int request = 0; request < 100; request++)
            matched += check_drawn_request(config, rules, count);
    }
    must_between(matched, 10000, 38000);
}
