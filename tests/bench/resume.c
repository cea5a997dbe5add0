/* A large download into a pipe, through cut connections. */
#include "tests/bench/bench.h"
#include "tests/support/server.h"
#include "tests/support/threads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CUTS = 20 };

struct download {
    uint64_t size;
    size_t cuts;
    _Atomic uint64_t sent_bytes;
    const char *hash;
    int exit_code;
    int64_t peak_kib, elapsed_ms;
};

static struct step cut_the_first_replies(const struct received *request, void *context)
{
    struct download *download = context;
    const char *range = received_header(request, "Range");
    uint64_t left = download->size - (range ? strtoull(range + strlen("bytes="), NULL, 10) : 0);
    uint64_t piece = download->size / (CUTS + 1);
    bool cut = request->index < download->cuts;
    download->sent_bytes += cut && piece < left ? piece : left;
    return STEP(.body_size = download->size, .etag = "\"1\"", .ranges = true,
                .fault = cut ? FAULT_CLOSE : FAULT_NONE, .fault_after = piece);
}

static struct download *fetch(size_t cuts, const char *curl_options, bool bare)
{
    struct download *download = lasting(sizeof *download);
    download->size = (uint64_t)scaled(5 * 1024) * MIB;
    download->cuts = cuts;
    struct server *server = SERVE_WITH(.pick = cut_the_first_replies, .context = download);
    struct child *hasher = START_WITH(ARGV("sha256sum", "pipe"), .bare = true);
    const char *options = rig_write_text("options", curl_options);
    struct child *curl = start_redirected(
        &(struct command){ARGV("curl", "-qs", "-K", options, server->url), .bare = bare},
        "/dev/null", "pipe");
    for (; child_running(curl); nap_ms(20)) {
        int64_t peak_kib = peak_memory_kib(curl);
        download->peak_kib = peak_kib ? peak_kib : download->peak_kib;
    }
    download->hash = must_succeed(child_wait(hasher))->out.data;
    download->exit_code = curl->exit_code;
    download->elapsed_ms = curl->elapsed_ms;
    return download;
}

static void print_download(const char *name, const struct download *download,
                           const struct download *clean, const char *target)
{
    bool right = strcmp(download->hash, clean->hash) == 0;
    double share = (double)download->sent_bytes / (double)download->size;
    int64_t added_kib = download->peak_kib - clean->peak_kib;
    printf("| %s | %d | %s | %.3f | %+" PRId64 " KiB | %.0f s | %s |\n", name, download->exit_code,
           right ? "right" : "wrong", share, added_kib, (double)download->elapsed_ms / 1000,
           target ? text_of("%s: %s", target, verdict(right && share < 1.02 && added_kib < 1024))
                  : "");
}

void bench_resume(void)
{
    must_int(mkfifo(rig_path("pipe"), 0600), 0);
    const struct download *clean = fetch(0, "", true);
    must_int(clean->exit_code, 0);
    printf("\n### Resuming\n\n`curl URL | sha256sum` on %" PRIu64
           " MiB. The server cuts each of the "
           "first %d replies after a %dst of that.\n",
           clean->size / MIB, CUTS, CUTS + 1);
    print_table_head("Run | Exit code | Hash | Bytes sent, over the size | Memory | Time | Target");
    print_download("No cuts", clean, clean, NULL);
    const char *retry = text_of("retry = %d\nretry-delay = 1\n", CUTS);
    print_download("`curl --retry 20`", fetch(CUTS, retry, true), clean, NULL);
    print_download("and `--retry-all-errors`",
                   fetch(CUTS, text_of("%sretry-all-errors\n", retry), true), clean, NULL);
    print_download("redial", fetch(CUTS, "", false), clean, "right, under 1.02, under 1024 KiB");
}
