/* How programs come by libcurl. tests/loader/driver.c explains the verbs. */
#include <string.h>

#include "tests/support/scenario.h"

#define OPENSSL "libcurl.so.4:ok "
#define GNUTLS "libcurl-gnutls.so.4:ok "
#define RENAMED "libfetch-1a2b.so:ok "

struct trial {
    const char *script;  /* the driver's arguments; URL is a server, and @ the modules' folder */
    const char *program; /* NULL: "driver", which has no libcurl */
    const char *before, *after; /* other preloads */
    const char *variable;
    const char *prints;       /* without redial, against a healthy server */
    const char *under_redial; /* against a server that fails each URL once; NULL: the same */
};

#define TRIAL(...) run_trial(&(struct trial){__VA_ARGS__})

static const char *module_path(const char *name)
{
    return name ? build_path(text_of("tests/loader/modules/%s", name)) : "";
}

static const char *expand(const char *word, bool is_flaky)
{
    if (!strcmp(word, "URL"))
        return is_flaky ? SERVE(BUSY_503, OK_200)->url : SERVE(OK_200)->url;
    return *word == '@' ? module_path(word + 1) : word;
}

static const char *drive(const struct trial *trial, const char *redial)
{
    const char *program = trial->program ? trial->program : "driver";
    const char *argv[64] = {build_path(text_of("tests/loader/%s", program))};
    char *script = text_of("%s", trial->script);
    for (size_t count = 1; script && count + 1 < COUNT_OF(argv); count++)
        argv[count] = expand(strsep(&script, " "), *redial);
    const char *preload = text_of("LD_PRELOAD=%s %s %s", module_path(trial->before), redial,
                                  module_path(trial->after));
    /* These tests name Debian's flavours, whichever libcurl the others are run against. */
    struct child *child =
        RUN_WITH(.argv = argv,
                 ENV(preload, "LD_LIBRARY_PATH", "ASAN_OPTIONS=detect_leaks=0", trial->variable));
    must_str(child->err.data, "");
    if (child->exit_code)
        fail("exit code %d with \"%s\" after: %s", child->exit_code, redial, child->out.data);
    return child->out.data;
}

/* A sanitizer's runtime must be the first preload, refuses RTLD_DEEPBIND and loses RUNPATH. */
static bool suits_this_build(const struct trial *trial)
{
    bool is_sanitized = *sanitizer_runtime();
    return !is_sanitized || !(trial->before || trial->after || strstr(trial->script, "deep") ||
                              !strchr(trial->script, '@'));
}

static void run_trial(const struct trial *trial)
{
    rig_config(FAST "budget = off\n");
    const char *expected = trial->under_redial ? trial->under_redial : trial->prints;
    must_str(drive(trial, ""), trial->prints);
    must_str(drive(trial, build_path("tests/loader/unoptimised/libredial.so")), expected);
    if (suits_this_build(trial))
        must_str(drive(trial, rig_preload()), expected);
}

Test(binding, finds_a_privately_loaded_libcurl)
{
    TRIAL("open @gnutls.so fetch URL fetch_by_multi URL", .prints = GNUTLS GNUTLS);
}

Test(binding, assumes_no_soname)
{
    TRIAL("open @renamed.so fetch URL", .prints = RENAMED);
}

Test(binding, finds_the_libcurl_of_a_module_that_tail_calls)
{
    TRIAL("open @gnutls.so tail URL", .prints = GNUTLS);
}

Test(binding, keeps_two_flavours_apart_in_either_order)
{
    static const char *const modes[] = {"open", "open:lazy", "open:global", "open:lazy,global"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *both = "fetch URL fetch_by_multi URL use 0 fetch URL";
        TRIAL(text_of("%s @openssl.so %s @gnutls.so %s", modes[i], modes[i], both),
              .prints = GNUTLS GNUTLS OPENSSL);
        TRIAL(text_of("%s @gnutls.so %s @openssl.so %s", modes[i], modes[i], both),
              .prints = OPENSSL OPENSSL GNUTLS);
    }
}

Test(binding, keeps_a_module_apart_from_its_program)
{
    TRIAL("fetch URL open:lazy @gnutls.so ffi URL fetch_by_multi URL", .program = "linked-driver",
          .prints = OPENSSL GNUTLS GNUTLS);
}

Test(binding, prefers_the_global_scope_to_a_modules_own)
{
    TRIAL("open:global @gnutls.so open:lazy @unversioned.so fetch URL", .prints = GNUTLS);
    TRIAL("open @gnutls.so open:lazy @unversioned.so fetch URL", .prints = OPENSSL);
    TRIAL("open @openssl.so open:lazy @renamed.so fetch URL", .prints = RENAMED);
}

Test(binding, keeps_to_what_was_bound_before_a_global_libcurl_came)
{
    TRIAL("open @renamed.so open:global libcurl.so.4 use 0 fetch URL", .prints = RENAMED);
}

Test(binding, follows_a_module_that_is_loaded_again)
{
    TRIAL("open @openssl.so fetch URL close - loaded @openssl.so open @openssl.so fetch URL",
          .prints = OPENSSL "unloaded " OPENSSL);
}

Test(binding, follows_another_flavour_at_the_same_address)
{
    TRIAL("open libcurl.so.4 open libcurl-gnutls.so.4 open @openssl.so fetch URL close - "
          "open @gnutls.so fetch URL close - open @openssl.so fetch URL",
          .prints = OPENSSL GNUTLS OPENSSL);
}

Test(binding, survives_a_first_transfer_in_a_destructor)
{
    TRIAL("open @openssl.so fetch_at_unload URL close - open @gnutls.so fetch URL "
          "open @openssl.so fetch URL",
          .prints = OPENSSL GNUTLS OPENSSL);
}

Test(binding, serves_more_threads_at_once_than_it_has_places_for_libraries)
{
    const char *all = "";
    for (int i = 0; i < 48; i++)
        all = text_of("%s" GNUTLS, all);
    TRIAL("open @gnutls.so start_libcurl - threads URL", .prints = all);
}

Test(binding, needs_no_linker_lock_after_a_modules_first_call)
{
    TRIAL("fetch URL jam - fetch URL fetch_by_multi URL", .program = "linked-driver",
          .prints = OPENSSL OPENSSL OPENSSL);
}

Test(binding, leaves_a_pending_dlerror)
{
    TRIAL("fetch_with_dlerror_pending URL", .program = "linked-driver",
          .prints = OPENSSL "pending ");
}

Test(binding, leaves_a_static_libcurl_alone_and_serves_a_shared_one_beside_it)
{
    TRIAL("fetch URL ffi URL open:deep @gnutls.so fetch URL", .program = "static-driver",
          .prints = "static-driver:ok static-driver:ok " GNUTLS,
          .under_redial = "static-driver:busy static-driver:busy " GNUTLS);
}

Test(binding, passes_calls_on_to_a_mock)
{
    TRIAL("open:lazy @mocked.so fetch URL ffi URL", .prints = "mocked none: mocked none: ");
}

Test(dlopen, still_goes_by_the_callers_runpath_and_origin)
{
    TRIAL("open gnutls.so fetch URL open $ORIGIN/modules/openssl.so fetch URL",
          .prints = GNUTLS OPENSSL);
}

Test(dlopen, reaches_a_deep_bound_module_however_it_is_named_and_bound)
{
    static const char *const names[] = {"@openssl.so", "openssl.so", "$ORIGIN/modules/openssl.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        TRIAL(text_of("open:deep %s fetch URL fetch_by_multi URL", names[i]),
              .prints = OPENSSL OPENSSL);
        TRIAL(text_of("open:deep,lazy %s fetch URL fetch_by_multi URL", names[i]),
              .prints = OPENSSL OPENSSL);
    }
}

Test(dlopen, patches_read_only_slots_and_tables_and_protects_them_again)
{
    struct trial maps = {.script = "open:deep @hardened.so maps hardened.so"};
    const char *protections = drive(&maps, "");
    must_contain(protections, "r--p rw-p");
    TRIAL("open:deep @hardened.so fetch URL fetch_by_table URL maps hardened.so",
          .prints = text_of(OPENSSL OPENSSL "%s", protections));
}

Test(dlopen, reaches_the_libraries_of_a_deep_bound_module)
{
    TRIAL("open:deep,lazy @relay.so relay URL", .prints = GNUTLS);
}

Test(dlopen, gives_a_deep_bound_module_its_own_libcurl_first)
{
    TRIAL("open:global @gnutls.so open:deep,lazy @unversioned.so fetch URL "
          "fetch_by_default_lookup URL",
          .prints = OPENSSL OPENSSL);
}

Test(dlopen, does_not_deep_bind_a_module_that_was_loaded_already)
{
    TRIAL("open:global @gnutls.so open:lazy @unversioned.so open:deep,lazy @unversioned.so "
          "fetch URL",
          .prints = GNUTLS);
}

Test(dlopen, patches_a_deep_bound_module_each_time_it_is_loaded)
{
    TRIAL("open:deep @openssl.so fetch URL close - loaded @openssl.so open:deep gnutls.so "
          "fetch URL close - open:deep openssl.so fetch URL",
          .prints = OPENSSL "unloaded " GNUTLS OPENSSL);
}

Test(dlsym, reaches_ffi_calls_on_two_flavours)
{
    TRIAL("open libcurl.so.4 open libcurl-gnutls.so.4 ffi URL use 0 ffi URL "
          "open @libfetch-1a2b.so ffi URL",
          .prints = GNUTLS OPENSSL RENAMED);
}

Test(dlsym, reaches_ffi_calls_from_a_deep_bound_module)
{
    TRIAL("open:deep @relay.so relay_by_lookup URL", .prints = OPENSSL);
}

Test(dlsym, claims_nothing_without_a_libcurl)
{
    TRIAL("lookup curl_easy_init lookup curl_no_such lookup printf", .prints = "nnnn nnnn yyyy ");
}

Test(dlsym, shows_a_private_libcurl_only_to_its_module)
{
    TRIAL("open @openssl.so lookup curl_easy_perform probe curl_easy_perform "
          "fetch_by_default_lookup URL",
          .prints = "nnny found " OPENSSL);
}

Test(dlsym, claims_no_function_that_libcurl_lacks)
{
    TRIAL("open:lazy,global @mocked.so lookup curl_easy_perform lookup curl_multi_poll "
          "probe curl_multi_poll",
          .prints = "yyyy nnnn absent ");
}

Test(other_preloads, stay_in_the_chain_in_front)
{
    TRIAL("fetch URL fetch_by_multi URL fetch URL", .program = "linked-driver",
          .before = "curl_tracer.so", .prints = "traced " OPENSSL OPENSSL "traced " OPENSSL);
    TRIAL("open @openssl.so fetch URL", .before = "curl_tracer.so",
          .variable = "TRACER_OPENS=libcurl.so.4", .prints = "traced " OPENSSL);
}

Test(other_preloads, see_each_attempt_from_behind)
{
    TRIAL("fetch URL fetch_by_multi URL", .program = "linked-driver", .after = "curl_tracer.so",
          .prints = "traced " OPENSSL OPENSSL, .under_redial = "traced traced " OPENSSL OPENSSL);
    TRIAL("open @openssl.so fetch URL", .after = "curl_tracer.so",
          .variable = "TRACER_OPENS=libcurl.so.4", .prints = "traced " OPENSSL,
          .under_redial = "traced traced " OPENSSL);
}

Test(other_preloads, are_still_skipped_by_ffi_and_deep_bound_calls)
{
    TRIAL("open:deep @openssl.so fetch URL ffi URL", .after = "curl_tracer.so",
          .prints = OPENSSL OPENSSL);
}

Test(other_preloads, can_hook_dlsym_on_either_side)
{
    TRIAL("open libcurl.so.4 ffi URL", .before = "dlsym_tracer.so", .prints = "asked " OPENSSL);
    TRIAL("open libcurl.so.4 ffi URL", .after = "dlsym_tracer.so", .prints = "asked " OPENSSL);
}

Test(other_preloads, that_hide_setopt_from_redial_turn_retries_off)
{
    TRIAL("open libcurl.so.4 ffi URL", .after = "dlsym_tracer.so", .variable = "TRACER_SWAPS=1",
          .prints = "asked " OPENSSL, .under_redial = "asked libcurl.so.4:busy ");
}
