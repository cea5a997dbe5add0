/* Holds the reference and the shipped files to the table of keys. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "config/keys.h"
#include "tests/support/rig.h"
#include "tests/unit/config_fixture.h"

static char *read_text(const char *path)
{
    enum { ROOM = 1 << 16 };
    char *text = lasting(ROOM);
    FILE *file = fopen(path, "r");
    must(file != NULL);
    must_between(fread(text, 1, ROOM, file), 1, ROOM - 1);
    fclose(file);
    return text;
}

static const char *documented_name(const struct key *key)
{
    const char *dot = strchr(key->name, '.');
    return dot ? text_of("CLASS%s", dot) : key->name;
}

Test(config_shipped, the_reference_has_each_key_with_its_default_and_scope)
{
    const char *page = read_text(source_path("docs/configuration.md"));
    for (const struct key *key = config_keys; key < config_keys + KEY_COUNT; key++) {
        const char *entry = strstr(page, text_of("\n- `%s`", documented_name(key)));
        if (!entry)
            fail("%s is not in the reference", key->name);
        const char *title = text_of("%.*s", (int)strcspn(entry + 1, "\n"), entry + 1);
        if (strchr(key->name, '.') && *key->fallback)
            must_contain(title, text_of("`%s = %s`", key->name, key->fallback));
        else if (*key->fallback)
            must_contain(title, text_of("(default `%s`", key->fallback));
        else
            must_lack(title, strchr(key->name, '.') ? key->name : "(default");
        must_int(occurrences(title, "only in `[default]`"), key->scope == SCOPE_DEFAULT);
        must_int(occurrences(title, "only in a rule"), key->scope == SCOPE_RULE);
    }
}

Test(config_shipped, the_reference_has_no_other_key)
{
    const char *page = read_text(source_path("docs/configuration.md"));
    const char *end = strstr(page, "\n## Environment");
    const char *at = strstr(page, "\n## Matchers");
    must(at && end);
    while ((at = strstr(at + 1, "\n- `")) && at < end) {
        const char *name = text_of("%.*s", (int)strcspn(at + 4, "`"), at + 4);
        const char *dot = strchr(name, '.');
        if (!key_find(dot ? text_of("transient%s", dot) : name))
            fail("%s is not a key", name);
    }
}

Test(config_shipped, the_example_shows_the_true_defaults_and_loads_uncommented)
{
    char *text = read_text(source_path("config/redial.ini"));
    load_good(text);
    for (const struct key *key = config_keys; key < config_keys + KEY_COUNT; key++)
        if (*key->fallback && key->scope != SCOPE_RULE && key->type != TYPE_IDEMPOTENT)
            must_contain(text, text_of("\n;%s = %s\n", key->name, key->fallback));
    for (char *at = text; (at = strstr(at, "\n;")); at++)
        if (at[2] != ' ')
            at[1] = ' ';
    must_str(settings_for(load_good(text), "POST", "search.example.com/a/_search")->rule_name,
             "search");
}

Test(config_shipped, each_profile_loads_with_all_presets_behind_it)
{
    glob_t presets;
    must_int(glob(source_path("config/presets/*.ini"), 0, NULL, &presets), 0);
    const char *rules = "";
    for (size_t i = 0; i < presets.gl_pathc; i++)
        rules = text_of("%s%s", rules, read_text(presets.gl_pathv[i]));
    globfree(&presets);

    static const struct {
        const char *path;
        int attempts;
    } profiles[] = {{"config/profiles/web.ini", 2}, {"config/profiles/batch.ini", 12}};
    static const char *const cases[][2] = {
        {"https://api.stripe.com/v1/charges", "stripe"},
        {"https://bucket.s3.eu-west-1.amazonaws.com/key", "aws"},
        {"https://compute-optimizer.us-east-1.amazonaws.com/", "aws"},
        {"https://id.execute-api.eu-west-1.amazonaws.com/prod", "aws-hosted"},
        {"https://lb-1.eu-west-1.elb.amazonaws.com/", "aws-hosted"},
        {"https://ec2-192-0-2-1.compute-1.amazonaws.com/", "aws-hosted"},
        {"https://api.github.com/user", "github"},
        {"https://api.anthropic.com/v1/messages", "llm"},
        {"https://github.com/a/b.git/git-upload-pack", "git-fetch"},
        {"https://example.com/", "default"},
    };
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        const struct config *config =
            load_good(text_of("%s%s", read_text(source_path(profiles[i].path)), rules));
        for (size_t j = 0; j < COUNT_OF(cases); j++) {
            const struct settings *settings = settings_for(config, "POST", cases[j][0]);
            must_str(settings->rule_name, cases[j][1]);
            must_int(settings->attempts, profiles[i].attempts);
        }
    }
}
