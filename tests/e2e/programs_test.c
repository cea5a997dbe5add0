/* Real programs, as the system ships them. */
#include <glob.h>
#include <signal.h>
#include <string.h>

#include "tests/support/peers.h"
#include "tests/support/scenario.h"

/* The one that the system's modules are installed for. */
#define PYTHON "/usr/bin/python3"
#define GIT "git", "-c", "user.name=Test", "-c", "user.email=test@example.com"

static void must_ride_out_failures(const char *program, const char *option, const char *code)
{
    struct server *server = SERVE(BUSY_503, BUSY_503, OK_200);
    struct child *child = RUN(program, option, code, server->url);
    must_str(child->err.data, "");
    must_str(child->out.data, "ok");
    must_int(child->exit_code, 0);
    must_str(logged("retry", "attempt"), "1,2");
}

static void need_no_sanitizer(void)
{
    if (*sanitizer_runtime())
        skip_test("a preloaded sanitizer refuses PHP's RTLD_DEEPBIND, and by itself hangs git");
}

Test(python, retries_pycurl)
{
    must_ride_out_failures(PYTHON, "-c",
                           "import pycurl, sys\n"
                           "easy = pycurl.Curl()\n"
                           "easy.setopt(pycurl.URL, sys.argv[1])\n"
                           "print(easy.perform_rs(), end='')\n");
}

Test(python, retries_ctypes_beside_the_other_flavour)
{
    must_ride_out_failures(PYTHON, "-c",
                           "import ctypes, pycurl, sys\n"
                           "other = pycurl.Curl()\n"
                           "assert not hasattr(ctypes.CDLL(None), 'curl_easy_init')\n"
                           "curl = ctypes.CDLL('libcurl.so.4')\n"
                           "curl.curl_easy_init.restype = ctypes.c_void_p\n"
                           "easy = ctypes.c_void_p(curl.curl_easy_init())\n"
                           "curl.curl_easy_setopt(easy, pycurl.URL, sys.argv[1].encode())\n"
                           "sys.exit(curl.curl_easy_perform(easy))\n");
}

Test(php, retries_curl_exec)
{
    need_no_sanitizer();
    must_ride_out_failures("php", "-r", "curl_exec(curl_init($argv[1]));");
}

Test(php, retries_curl_multi_exec)
{
    need_no_sanitizer();
    must_ride_out_failures("php", "-r",
                           "$multi = curl_multi_init();"
                           "curl_multi_add_handle($multi, $easy = curl_init($argv[1]));"
                           "while (!curl_multi_exec($multi, $running) && $running)"
                           "    curl_multi_select($multi);");
}

Test(php, retries_ffi)
{
    need_no_sanitizer();
    must_ride_out_failures("php", "-r",
                           "$curl = FFI::cdef('void *curl_easy_init(void);"
                           "    int curl_easy_setopt(void *, int, ...);"
                           "    int curl_easy_perform(void *);', 'libcurl-gnutls.so.4');"
                           "$easy = $curl->curl_easy_init();"
                           "$curl->curl_easy_setopt($easy, CURLOPT_URL, $argv[1]);"
                           "exit($curl->curl_easy_perform($easy));");
}

static int start_fpm(struct child **fpm)
{
    glob_t programs;
    must_int(glob("/usr/sbin/php-fpm*", 0, NULL, &programs), 0);
    int port = reserve_port();
    const char *config = rig_write_text(
        "fpm.conf", text_of("[global]\nerror_log = %s\n[www]\nlisten = 127.0.0.1:%d\n"
                            "pm = static\npm.max_children = 1\nclear_env = yes\n",
                            rig_path("fpm.log"), port));
    *fpm = START_WITH(
        ARGV(programs.gl_pathv[0], "--nodaemonize", "--allow-to-run-as-root", "-y", config));
    globfree(&programs);
    wait_for_port(*fpm, port);
    return port;
}

Test(php, retries_in_an_fpm_worker_whose_environment_is_cleared)
{
    need_no_sanitizer();
    struct server *server = SERVE(BUSY_503, OK_200);
    const char *page =
        rig_write_text("page.php", text_of("<?php var_export(getenv('REDIAL_CONFIG', true));"
                                           "curl_exec(curl_init('%s'));",
                                           server->url));
    struct child *fpm;
    const char *address = text_of("127.0.0.1:%d", start_fpm(&fpm));
    struct child *visit =
        RUN_WITH(ARGV("env", "-i", "REQUEST_METHOD=GET", text_of("SCRIPT_FILENAME=%s", page),
                      "cgi-fcgi", "-bind", "-connect", address),
                 .bare = true);
    must_contain(visit->out.data, "\r\n\r\nfalseok");
    must_str(logged("retry", "status"), "503");
    child_stop(fpm, SIGTERM);
}

static const char *header_or_empty(const struct received *request, const char *name)
{
    const char *value = received_header(request, name);
    return value ? value : "";
}

static bool answer_by_git(struct wire *wire, const struct received *request, void *context)
{
    (void)context;
    int path_size = (int)strcspn(request->target, "?");
    const char *query = request->target + path_size;
    struct child *backend =
        RUN_WITH(ARGV("git", "http-backend"), .bare = true, .input = request->body,
                 ENV("GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test",
                     text_of("GIT_PROJECT_ROOT=%s", rig_path("")),
                     text_of("REQUEST_METHOD=%s", request->method),
                     text_of("PATH_INFO=%.*s", path_size, request->target),
                     text_of("QUERY_STRING=%s", *query ? query + 1 : ""),
                     text_of("CONTENT_TYPE=%s", header_or_empty(request, "Content-Type")),
                     text_of("HTTP_GIT_PROTOCOL=%s", header_or_empty(request, "Git-Protocol"))));
    wire_print(wire, "HTTP/1.1 200 OK\r\nConnection: close\r\n");
    wire_send(wire, backend->out.data, backend->out.size);
    return false;
}

static struct step fail_every_other(const struct received *request, void *context)
{
    (void)context;
    return request->index % 2 ? STEP(.answer = answer_by_git) : BUSY_503;
}

static void make_repositories(void)
{
    need_no_sanitizer();
    must_int(RUN(GIT, "init", "-q", "-b", "main", "work")->exit_code, 0);
    rig_write_text("work/file", "content");
    must_int(RUN(GIT, "-C", "work", "add", "file")->exit_code, 0);
    must_int(RUN(GIT, "-C", "work", "commit", "-qm", "First")->exit_code, 0);
    must_int(RUN(GIT, "clone", "-q", "--bare", "work", "served.git")->exit_code, 0);
    const char *preset = RUN("cat", source_path("config/presets/git.ini"))->out.data;
    rig_config(text_of(FAST "%s", preset));
}

Test(git, clones_over_smart_http_though_every_request_fails_once)
{
    make_repositories();
    struct server *server = SERVE_WITH(.pick = fail_every_other);
    struct child *clone = RUN(GIT, "clone", "-q", text_of("%s/served.git", server->url), "copy");
    must_str(clone->err.data, "");
    must_int(clone->exit_code, 0);
    must_str(rig_read("copy/file").data, "content");
    size_t count = server_count(server);
    must_str(server_request(server, count - 1)->target, "/served.git/git-upload-pack");
    must_int(logged_count("retry"), count / 2);
}

Test(git, sends_a_push_only_once)
{
    make_repositories();
    struct server *server = SERVE_WITH(.pick = fail_every_other);
    struct child *push =
        RUN(GIT, "-C", "work", "push", "-q", text_of("%s/served.git", server->url), "main:other");
    must_contain(push->err.data, "503");
    must_int(push->exit_code, 1);
    /* The listing twice, and then the push. */
    must_int(server_count(server), 3);
    must_str(server_request(server, 2)->target, "/served.git/git-receive-pack");
}
