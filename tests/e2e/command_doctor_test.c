/* Each program is built here. If it ran, it would leave a file called `ran`. */
#include <elf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/e2e/command.h"

#define USES_CURL "#include <curl/curl.h>\nint work(void) { return !curl_easy_init(); }\n"
#define PLAIN "int work(void) { return 0; }\n"
/* Stands in for libcurl.a, which needs a dozen other archives to link. */
#define HOLDS_CURL                                                                                 \
    "#include <stdio.h>\n"                                                                         \
    "int work(void) { return puts(\"URL using bad/illegal format or missing URL\"); }\n"

static void build(const char *compiler, const char *source, const char *flags)
{
    rig_write_text("main.c",
                   "#include <stdio.h>\n"
                   "int work(void);\n"
                   "__attribute__((constructor)) void mark(void) { fopen(\"ran\", \"w\"); }\n"
                   "int main(void) { return work(); }\n");
    rig_write_text("work.c", source);
    shell(text_of("%s -s main.c work.c -o program %s", compiler, flags));
}

static void build_library(const char *name, const char *source, const char *flags)
{
    rig_write_text("library.c", source);
    shell(text_of("mkdir -p lib; cc -s -shared -fPIC library.c -o lib/%s %s", name, flags));
}

static void must_diagnose(const char *program, int exit_code, const char *words)
{
    struct child *done = REDIAL("doctor", program);
    must_contain(done->out.data, words);
    must_int(done->exit_code, exit_code);
    must(access(rig_path("ran"), F_OK) != 0);
}

static const char *script(const char *name, const char *text)
{
    const char *path = rig_write_text(name, text);
    must_int(chmod(path, 0755), 0);
    return path;
}

Test(command_doctor, reaches_a_shared_libcurl)
{
    must_diagnose("curl", 0, "curl: reachable");
    build("cc", USES_CURL, "-no-pie -lcurl");
    must_diagnose("./program", 0, "links libcurl dynamically");
    build_library("module.so", USES_CURL, "-lcurl");
    must_diagnose("lib/module.so", 0, "links libcurl dynamically");
}

Test(command_doctor, says_when_there_is_no_libcurl)
{
    build("cc", PLAIN, "");
    must_diagnose("./program", 1, "neither it nor its libraries link libcurl");
    must_lack(REDIAL("doctor", build_path("redial"))->out.data, "statically");
}

Test(command_doctor, static_programs_are_out_of_reach)
{
    build("cc", PLAIN, "-static");
    must_diagnose("./program", 1, "statically linked");
    build("cc", PLAIN, "-fPIE -static-pie");
    must_diagnose("./program", 1, "statically linked");
}

Test(command_doctor, finds_libcurl_inside_a_stripped_file)
{
    build("cc", HOLDS_CURL, "");
    must_diagnose("./program", 1, "libcurl is linked statically into it");
    build_library("libfat.so", HOLDS_CURL, "");
    build("cc", "", "-Llib -lfat -Wl,-rpath,'$ORIGIN/lib'");
    must_diagnose("./program", 1, "statically into its library libfat.so");
}

Test(command_doctor, the_real_libcurl_holds_the_text_that_gives_it_away)
{
    shell("grep -q 'URL using bad/illegal format' \"$(cc -print-file-name=libcurl.so)\"");
}

Test(command_doctor, follows_dependencies_as_the_loader_does)
{
    build_library("libinner.so", USES_CURL, "-lcurl");
    build_library("libouter.so", "int work(void); int outer(void) { return work(); }",
                  "-Llib -linner");
    const char *source = "int outer(void); int work(void) { return outer(); }";
    const char *flags = "-Llib -louter -Wl,-rpath-link,lib,-rpath,'${ORIGIN}/lib'";
    build("cc", source, text_of("%s,--disable-new-dtags", flags));
    must_diagnose("./program", 0, "through libinner.so");

    /* Unlike RPATH, RUNPATH does not serve a library's own needs. */
    build("cc", source, text_of("%s,--enable-new-dtags", flags));
    must_diagnose("./program", 1, "libinner.so was not found");
    struct child *done = RUN_WITH(ARGV(build_path("redial"), "doctor", "./program"),
                                  ENV("LD_LIBRARY_PATH=/nowhere:lib"), .bare = true);
    must_contain(done->out.data, "through libinner.so");
}

Test(command_doctor, sees_libraries_opened_at_run_time)
{
    const char *source = "#include <dlfcn.h>\nint work(void) { return !dlopen(NAME, 1); }\n";
    build("cc", source, "-DNAME='\"libcurl.so.4\"' -ldl");
    must_diagnose("./program", 0, "opens a shared libcurl at run time");
    build("cc", source, "-DNAME='\"plugin.so\"' -ldl");
    must_diagnose("./program", 0, "modules decide");
    build_library("libhost.so", source, "-DNAME='\"plugin_libcurl\"' -ldl");
    build("cc", "", "-Llib -lhost -Wl,-rpath,'$ORIGIN/lib'");
    must_diagnose("./program", 0, "libhost.so may load libcurl");
}

Test(command_doctor, privileges_shut_the_preload_out)
{
    build("cc", USES_CURL, "-lcurl");
    shell("chmod u+s program");
    must_diagnose("./program", 1, "setuid");
    shell("chmod u-s,g+xs program");
    must_diagnose("./program", 1, "setgid");
}

Test(command_doctor, so_do_capabilities)
{
    build("cc", USES_CURL, "-lcurl");
    if (RUN_WITH(ARGV("setcap", "cap_net_bind_service+p", "program"), .bare = true)->exit_code)
        cr_skip_test("this user cannot set capabilities here");
    must_diagnose("./program", 1, "capabilities");
}

Test(command_doctor, names_another_libc_or_architecture)
{
    build("musl-gcc", PLAIN, "");
    must_diagnose("./program", 1, "another libc, musl");

    build("cc", USES_CURL, "-lcurl");
    struct bytes file = rig_read("program");
    memcpy(file.data + offsetof(Elf64_Ehdr, e_machine), &(uint16_t){EM_ARM}, sizeof(uint16_t));
    must_diagnose(rig_write("foreign", file.data, file.size), 1, "another architecture, arm");
}

Test(command_doctor, follows_a_script_to_its_interpreter)
{
    build("cc", PLAIN, "");
    shell("cp program python3.12");
    must_diagnose(script("a", "#!/bin/sh -e\n: >ran\n"), 0, "programs that it starts decide");
    must_diagnose(script("b", "#! /usr/bin/env -S -u X A=1 ./python3.12 -u\n"), 0,
                  "interpreter, so its modules decide");
    shell("chmod u+s a");
    must_diagnose("./a", 0, "shell");
    must_diagnose(script("c", "#!/bin/sh\r\n"), 1, "/bin/sh?: out of reach");
    must_diagnose(script("loop", "#!./loop\n"), 1, "too many scripts");
}

Test(command_doctor, follows_git_to_its_helper)
{
    build("cc", PLAIN, "");
    shell("mkdir -p bin libexec/git-core; mv program bin/git");
    build("cc", USES_CURL, "-lcurl");
    shell("mv program libexec/git-core/git-remote-http");
    must_diagnose("bin/git", 0, "git-remote-http: reachable");
}

Test(command_doctor, what_is_no_program_gets_a_reason)
{
    shell("mkfifo pipe; : >empty; head -c 2000 \"$(command -v curl)\" >short");
    must_diagnose("no-such-program", 1, "not found");
    must_diagnose("./missing", 1, "No such file");
    must_diagnose("./state", 1, "not a regular file");
    must_diagnose("./pipe", 1, "not a regular file");
    must_diagnose("./empty", 1, "neither a whole ELF program");
    must_diagnose("./short", 1, "neither a whole ELF program");
}

Test(command_doctor, survives_damaged_files)
{
    build("cc", PLAIN, "");
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 60; round++) {
        struct bytes file = rig_read("program");
        /* The headers and the dynamic section lie near the two ends. */
        for (int i = 0; i < 40; i++) {
            size_t offset = (size_t)nrand48(seed) % (i % 4 ? 3000 : 1500);
            file.data[i % 4 ? file.size - 1 - offset : offset] = (char)nrand48(seed);
        }
        struct child *done = REDIAL("doctor", rig_write("damaged", file.data, file.size));
        must_between(done->exit_code, 0, 1);
        must_str(done->err.data, "");
    }
}
