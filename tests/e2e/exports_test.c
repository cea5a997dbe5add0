/* What the library brings into every process that it is preloaded in. */
#include <string.h>

#include "shim/real/libcurl.h"
#include "tests/support/scenario.h"

static const char *inspect(const char *tool, const char *option, const char *another)
{
    struct child *child =
        RUN_WITH(ARGV(tool, option, another, build_path("libredial.so")), .bare = true);
    must_int(child->exit_code, 0);
    return child->out.data;
}

static void need_plain_build(void)
{
    if (*sanitizer_runtime())
        skip_test("a sanitizer adds symbols and libraries");
}

Test(exports, are_the_hooks_and_nothing_else)
{
#define NAME(result, name, ...) "curl_" #name,
    static const char *const hooks[] = {LIBCURL_HOOKED(NAME) "dlopen", "dlsym", "dlclose"};
#undef NAME
    need_plain_build();
    const char *symbols = inspect("nm", "--dynamic", "--defined-only");
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        must_contain(symbols, text_of(" T %s\n", hooks[i]));
    must_int(occurrences(symbols, "\n"), COUNT_OF(hooks));
}

Test(exports, need_only_libc)
{
    need_plain_build();
    const char *dynamic = inspect("readelf", "--wide", "--dynamic");
    must_contain(dynamic, "[libc.so");
    /* Before glibc 2.34, dlerror is in a file of its own. */
    must_int(occurrences(dynamic, "(NEEDED)"), 1 + occurrences(dynamic, "[libdl.so"));
}

Test(exports, ask_for_no_executable_stack)
{
    const char *stack = strstr(inspect("readelf", "--wide", "--segments"), "GNU_STACK");
    must(stack);
    must_contain(text_of("%.*s", (int)strcspn(stack, "\n"), stack), " RW  ");
}
