#include "tools/redial/load.h"

#include "tools/redial/text.h"

static void print_fault(void *user, const char *file, unsigned line, const char *message)
{
    (void)user;
    if (line)
        print_line(stderr, "%s:%u: %s", file, line, message);
    else
        print_line(stderr, "%s: %s", file, message);
}

struct config *load_config(const char *path, const char *program)
{
    struct config_context context = config_context_of_process();
    context.program = program;
    return config_load(path, &context, print_fault, NULL);
}
