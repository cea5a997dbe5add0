#include "tests/support/rig.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/events.h"

static const char *folder;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(void)
{
    if (getpid() == owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void rig_join(const char *path)
{
    folder = text_of("%s", path);
    events_listen(rig_path("log"));
}

static void make_rig(void)
{
    /* Not under TMPDIR, which can be too long for a socket's name. */
    char path[] = "/tmp/redial-test-XXXXXX";
    must(mkdtemp(path));
    rig_join(path);
    owner = getpid();
    must_int(atexit(remove_folder), 0);
    must_int(mkdir(rig_path("state"), 0700), 0);
    rig_config(FAST);
}

const char *rig_path(const char *name)
{
    if (!folder)
        make_rig();
    return *name ? text_of("%s/%s", folder, name) : folder;
}

const char *build_path(const char *name)
{
    char root[PATH_MAX];
    must(realpath(BUILD_DIR, root));
    return text_of("%s/%s", root, name);
}

const char *source_path(const char *name)
{
    return text_of("%s/%s", SOURCE_DIR, name);
}

const char *rig_write(const char *name, const void *data, size_t size)
{
    const char *path = rig_path(name);
    FILE *file = fopen(path, "we");
    must(file);
    must_int(fwrite(data, 1, size, file), size);
    must_int(fclose(file), 0);
    return path;
}

const char *rig_write_text(const char *name, const char *text)
{
    return rig_write(name, text, strlen(text));
}

struct bytes rig_read(const char *name)
{
    struct bytes content = NO_BYTES;
    FILE *file = fopen(rig_path(name), "re");
    if (!file)
        return content;
    char piece[16384];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        bytes_add(&content, piece, size);
    fclose(file);
    return content;
}

void rig_config(const char *text)
{
    const char *draft = rig_write_text("draft.ini", text);
    struct timespec past;
    clock_gettime(CLOCK_REALTIME, &past);
    past.tv_sec -= 10;
    must_int(utimensat(AT_FDCWD, draft, (struct timespec[]){past, past}, 0), 0);
    must_int(rename(draft, rig_path("redial.ini")), 0);
}

const char *sanitizer_runtime(void)
{
    static const char *const runtimes[] = {"__asan_init", "__tsan_init"};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        Dl_info runtime;
        void *symbol = dlsym(RTLD_DEFAULT, runtimes[i]);
        if (symbol && dladdr(symbol, &runtime) && strstr(runtime.dli_fname, ".so"))
            return text_of("%s %s", runtime.dli_fname,
                           build_path("tests/hosts/sanitizer_first_module.so"));
    }
    return "";
}

const char *rig_preload_of(const char *libraries)
{
    const char *runtime = sanitizer_runtime();
    return *runtime ? text_of("%s %s", runtime, libraries) : libraries;
}

const char *rig_preload(void)
{
    return rig_preload_of(build_path("libredial.so"));
}
