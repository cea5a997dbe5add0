/* The quick checks of packaging. `make test-packages` has the slow ones. */
#include "tests/e2e/command.h"

/* -o: the build is taken as it is, whatever flags it was made with. */
static void make(const char *arguments)
{
    shell(text_of("make -s -C '%s' -o all BUILD='%s' %s", source_path(""), build_path(""),
                  arguments));
}

Test(install, a_moved_tree_still_retries)
{
    make("install PREFIX=\"$PWD/first place\"");
    shell("mv 'first place' second");
    must_retry_through("second/bin/redial");
}

Test(install, so_it_does_with_any_libdir)
{
    make("install DESTDIR=\"$PWD/stage\" PREFIX=/opt/redial LIBDIR=/usr/lib64/preload");
    shell("mv stage moved; test -f moved/usr/lib64/preload/libredial.so");
    must_retry_through("moved/opt/redial/bin/redial");
}

Test(install, can_change_its_libdir_and_change_it_back)
{
    make("install PREFIX='~/tree'");
    make("install PREFIX='~/tree' LIBDIR=lib64");
    must_str(shell("readlink tree/lib/redial/libredial.so"), "../../lib64/libredial.so\n");
    make("install PREFIX='~/tree'");
    shell("rm -r tree/lib64");
    must_retry_through("tree/bin/redial");
}

Test(install, activates_nothing_and_ships_configs_that_pass)
{
    make("install DESTDIR=\"$PWD/stage\"");
    must_str(shell("ls stage; ls stage/usr"), "usr\nlocal\n");
    shell("cd stage/usr/local; test -f share/bash-completion/completions/redial;"
          "for file in share/redial/redial.ini share/redial/presets/*.ini; do"
          "  bin/redial check $file; "
          "done");
}

Test(install, uninstall_removes_its_own_files_and_no_others)
{
    const char *where = "DESTDIR=\"$PWD/stage\" PREFIX=/usr LIBDIR=/usr/lib64";
    make(text_of("install %s", where));
    shell(": >stage/usr/share/redial/mine.ini");
    make(text_of("uninstall %s", where));
    must_str(shell("find stage ! -type d"), "stage/usr/share/redial/mine.ini\n");
}

Test(install, a_musl_child_starts_and_can_load_modules)
{
    if (*sanitizer_runtime())
        cr_skip_test("a sanitizer's runtime needs glibc");
    rig_write_text("plain.c", "#include <stdio.h>\nint main(void) { puts(\"started\"); }\n");
    rig_write_text("module.c", "int answer(void) { return 42; }\n");
    rig_write_text("loads.c",
                   "#include <dlfcn.h>\n#include <stdio.h>\n"
                   "int main(int argc, char **argv) {\n"
                   "    void *module = dlopen(\"./module.so\", RTLD_NOW);\n"
                   "    int (*answer)(void) = (int (*)(void))dlsym(module, \"answer\");\n"
                   "    printf(\"%d \", answer());\n"
                   "    printf(\"%d \", !dlsym(module, \"absent\") && dlerror());\n"
                   "    printf(\"%d \", !!dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));\n"
                   "    printf(\"%d\\n\", dlclose(module));\n"
                   "}\n");
    shell("musl-gcc plain.c -o plain; musl-gcc loads.c -o loads;"
          "musl-gcc -shared -fPIC module.c -o module.so");
    struct child *done = RUN("sh", "-c", "./plain && ./loads $LD_PRELOAD");
    must_str(done->err.data, "");
    /* The third figure shows that the library was really loaded. */
    must_str(done->out.data, "started\n42 1 1 0\n");
}
