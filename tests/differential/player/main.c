/* player record|compare FILE PORT PORT FIRST_SEED COUNT
 *
 * Recording writes each sequence's journal to FILE. Comparing plays the same sequences, prints the
 * differences on standard error and the counts on standard output, and fails if there was one. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/differential/player/journal.h"
#include "tests/differential/player/sequence.h"
#include "tests/differential/player/server.h"
#include "tests/support/threads.h"

static char last_words[64];
static volatile sig_atomic_t waited_s;

static void on_fatal_signal(int signal_number)
{
    const struct bytes parts[] = {journal, trace, {last_words, strlen(last_words), 0}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (write(STDERR_FILENO, parts[i].data, parts[i].size) < 0)
            break;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* The first second may have been spent waiting for a processor. */
static void on_alarm(int signal_number)
{
    if (++waited_s > 1)
        server_break_stall(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): only shutdown() */
    if (waited_s * 1000 > PATIENCE_MS)
        on_fatal_signal(signal_number);
    alarm(1);
}

static void on_failed_check(const char *message)
{
    fprintf(stderr, "%s\n", message);
    abort();
}

static bool play(uint64_t seed, const char *preloaded_journal)
{
    snprintf(last_words, sizeof last_words, "SEED=%" PRIu64 " crashed or hung\n", seed);
    waited_s = 0;
    alarm(1);
    return sequence_play(seed, preloaded_journal);
}

static bool agrees(uint64_t seed, FILE *file)
{
    static char *recorded;
    static size_t capacity;
    must(getdelim(&recorded, &capacity, '\0', file) > 0);
    const bool whole = play(seed, recorded);
    if (strncmp(journal.data, recorded, journal.size + whole) == 0)
        return true;
    fprintf(stderr, "SEED=%" PRIu64 " differs:\n", seed);
    print_difference(stderr, journal.data, recorded);
    return false;
}

int main(int argc, char **argv)
{
    must_int(argc, 7);
    const bool records = strcmp(argv[1], "record") == 0;
    FILE *file = fopen(argv[2], records ? "we" : "re");
    must(file);
    ports[0] = argv[3];
    ports[1] = argv[4];
    const uint64_t first = strtoull(argv[5], NULL, 10), count = strtoull(argv[6], NULL, 10);
    signal(SIGALRM, on_alarm);
    signal(SIGABRT, on_fatal_signal);
    signal(SIGSEGV, on_fatal_signal);
    check_report_to(on_failed_check);
    server_listen();
    must_int(curl_global_init(CURL_GLOBAL_ALL), CURLE_OK);

    int differences = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        if (records) {
            play(seed, NULL);
            must_int(fwrite(journal.data, journal.size + 1, 1, file), 1);
        } else {
            differences += !agrees(seed, file);
        }
    }
    must_int(fclose(file), 0);
    for (int course = 0; course <= COURSE_COUNT; course++)
        dprintf(STDOUT_FILENO, "%zu ", course_counts[course]);
    return differences != 0;
}
