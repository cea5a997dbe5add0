/* Loads modules and calls them as its arguments say, in pairs of a verb and a word:
 *
 *     driver open:deep,lazy modules/openssl.so fetch URL close -
 *
 * A verb that is not in the table below is a function of the module that was opened last. */
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/loader/transfer.h"

enum { MAX_MODULES = 8, THREADS = 48 };

typedef void action(const char *word);

static void *modules[MAX_MODULES];
static size_t module_count;
static void *module;

static void *or_quit(void *result)
{
    if (!result) {
        printf("error: %s", dlerror());
        exit(1);
    }
    return result;
}

static void open_module(const char *flags, const char *path)
{
    module = or_quit(dlopen(path, (strstr(flags, "lazy") ? RTLD_LAZY : RTLD_NOW) |
                                      (strstr(flags, "deep") ? RTLD_DEEPBIND : 0) |
                                      (strstr(flags, "global") ? RTLD_GLOBAL : 0)));
    if (dlerror())
        printf("stray-error ");
    modules[module_count++ % MAX_MODULES] = module;
}

static void use_module(const char *number)
{
    module = modules[strtoul(number, NULL, 10) % MAX_MODULES];
}

static void close_module(const char *unused)
{
    (void)unused;
    dlclose(module);
}

static void tell_if_loaded(const char *path)
{
    printf("%s ", dlopen(path, RTLD_LAZY | RTLD_NOLOAD) ? "loaded" : "unloaded");
}

static void fetch_by_ffi(const char *url)
{
    transfer_by_lookup(module, "curl_easy_init", url);
}

static void fetch_by_tail_call(const char *url)
{
    transfer_by_lookup(module, "new_handle", url);
}

/* One letter each for RTLD_DEFAULT, RTLD_NEXT, the program's handle and the module's: y for found,
 * n for not found, ? if dlerror disagrees. */
static void look_up(const char *name)
{
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_NOW), module};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
        const void *found = dlsym(handles[i], name);
        const char *error = dlerror();
        putchar(found && !error ? 'y' : !found && error && strstr(error, name) ? 'n' : '?');
    }
    putchar(' ');
}

static void print_protections(const char *file)
{
    FILE *maps = or_quit(fopen("/proc/self/maps", "re"));
    for (char line[512]; fgets(line, sizeof line, maps);)
        if (strstr(line, file))
            printf("%.4s ", strchr(line, ' ') + 1);
    fclose(maps);
}

static sem_t lock_is_held;

static int keep_lock(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info, (void)size, (void)context;
    sem_post(&lock_is_held);
    return pause(); /* no signal comes */
}

static void *take_lock(void *unused)
{
    dl_iterate_phdr(keep_lock, NULL);
    return unused;
}

/* Leaves the lock on the list of objects as a fork can leave it. */
static void jam_linker(const char *unused)
{
    (void)unused;
    pthread_t thread;
    sem_init(&lock_is_held, 0, 0);
    pthread_create(&thread, NULL, take_lock, NULL);
    sem_wait(&lock_is_held);
}

static pthread_barrier_t start_line;

static void *fetch_in_thread(void *url)
{
    action *fetch = or_quit(dlsym(module, "fetch"));
    pthread_barrier_wait(&start_line);
    fetch(url);
    return NULL;
}

static void fetch_in_threads(const char *url)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&start_line, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, fetch_in_thread, (void *)url);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static action *action_for(const char *verb)
{
    static const struct {
        const char *verb;
        action *run;
    } actions[] = {
        {"use", use_module},         {"tail", fetch_by_tail_call}, {"close", close_module},
        {"loaded", tell_if_loaded},  {"ffi", fetch_by_ffi},        {"lookup", look_up},
        {"maps", print_protections}, {"jam", jam_linker},          {"threads", fetch_in_threads},
    };
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        if (!strcmp(verb, actions[i].verb))
            return actions[i].run;
    return or_quit(dlsym(module, verb));
}

int main(int argc, char **argv)
{
    module = dlopen(NULL, RTLD_NOW);
    for (int i = 1; i + 1 < argc; i += 2) {
        if (!strncmp(argv[i], "open", strlen("open")))
            open_module(argv[i], argv[i + 1]);
        else
            action_for(argv[i])(argv[i + 1]);
    }
    return 0;
}
