#include "tests/unit/config_fixture.h"

#include <stdlib.h>
#include <string.h>

#include "config/parse.h"

static const struct config_context app = {.program = "app"};

static void note_fault(void *user, const char *file, unsigned line, const char *message)
{
    (void)file;
    const char *text = text_of("%u: %s\n", line, message);
    bytes_add(user, text, strlen(text));
}

static struct loaded finish(struct config *config, struct bytes faults)
{
    must((config != NULL) == (faults.size == 0));
    struct loaded *kept = lasting(sizeof *kept);
    *kept = (struct loaded){config, faults.data, occurrences(faults.data, "\n")};
    return *kept;
}

struct loaded load_file(const char *path, const struct config_context *context)
{
    struct bytes faults = NO_BYTES;
    struct config *config = config_load(path, context ? context : &app, note_fault, &faults);
    return finish(config, faults);
}

struct loaded load_bytes(const char *text, size_t size, const struct config_context *context)
{
    struct bytes messages = NO_BYTES;
    struct faults faults = {note_fault, &messages, "/etc/redial/redial.ini", 0, 0};
    char *copy = memcpy(lasting(size + 1), text, size);
    bool may_pass;
    struct config *config = config_parse(copy, size, context ? context : &app, &faults, &may_pass);
    memset(copy, '!', size); /* the config may not borrow from it */
    return finish(config, messages);
}

const struct config *load_good_for(const char *text, struct config_context context)
{
    struct loaded loaded = load_bytes(text, strlen(text), &context);
    if (!loaded.config)
        fail("%s in: %s", loaded.faults, text);
    return loaded.config;
}

const struct config *load_good(const char *text)
{
    return load_good_for(text, app);
}

const struct settings *settings_for(const struct config *config, const char *method,
                                    const char *url)
{
    struct origin origin;
    size_t length = url_origin(url, NULL, 0, &origin);
    must(length > 0);
    char *path = lasting(strlen(url) + 2);
    url_path(url + length, false, path);
    const struct settings *settings = config_match(config, &origin, method, path);
    const struct settings *by_origin = config_match_origin(config, &origin);
    must(!by_origin || by_origin == settings);
    return settings;
}

unsigned draw_below(unsigned limit)
{
    static unsigned short seed[3] = {1, 2, 3};
    return (unsigned)nrand48(seed) % limit;
}
