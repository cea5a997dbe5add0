/* The fault server as a program, for the demo, the benchmarks and trying things by hand. */
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/server.h"

static const char usage[] =
    "Usage: fault-server [-p PORT] [-l MS] [-c] [-v] STEP...\n"
    "Serves 127.0.0.1 and prints its URL. Request N gets step N, and the last step ever after.\n"
    "On SIGTERM or SIGINT it prints the number of requests and ends.\n"
    "  -l MS  refuse connections for this long   -c  go round the steps instead\n"
    "  -v     print each request\n"
    "A step is reset, drop, hang or a status, and then any of these, with commas between:\n"
    "  body=TEXT  size=BYTES  header=LINE  delay=MS  cut=BYTES  chunked  ranges\n";

struct plan {
    struct step *steps;
    size_t count;
    bool cycle, verbose;
};

static __attribute__((noreturn)) void refuse(const char *word)
{
    fprintf(stderr, "fault-server: cannot use '%s'\n%s", word, usage);
    exit(2);
}

static uint64_t number(const char *text)
{
    if (!*text || text[strspn(text, "0123456789")])
        refuse(text);
    return strtoull(text, NULL, 10);
}

static void apply_setting(struct step *step, const char *name, const char *value)
{
    if (strcmp(name, "body") == 0) {
        step->body = value;
    } else if (strcmp(name, "size") == 0) {
        step->body_size = number(value);
    } else if (strcmp(name, "header") == 0) {
        step->headers = text_of("%s%s\r\n", step->headers ? step->headers : "", value);
    } else if (strcmp(name, "delay") == 0) {
        step->delay_ms = (int)number(value);
    } else if (strcmp(name, "cut") == 0) {
        step->fault = FAULT_CLOSE;
        step->fault_after = number(value);
    } else if (strcmp(name, "chunked") == 0) {
        step->chunked = true;
    } else if (strcmp(name, "ranges") == 0) {
        step->ranges = true;
        step->etag = "\"1\"";
    } else {
        refuse(name);
    }
}

static struct step parse_step(char *text)
{
    const char *kind = strsep(&text, ",");
    struct step step = strcmp(kind, "reset") == 0  ? RESET
                       : strcmp(kind, "drop") == 0 ? DROP
                       : strcmp(kind, "hang") == 0 ? HANG
                                                   : STEP(.status = (int)number(kind));
    for (char *value; (value = strsep(&text, ","));) {
        const char *name = strsep(&value, "=");
        apply_setting(&step, name, value ? value : "");
    }
    if (step.body && step.body_size)
        refuse("body with size");
    return step;
}

static struct step pick(const struct received *request, void *context)
{
    const struct plan *plan = context;
    if (plan->verbose)
        printf("%s %s\n", request->method, request->target);
    bool beyond = request->index >= plan->count && !plan->cycle;
    return plan->steps[beyond ? plan->count - 1 : request->index % plan->count];
}

int main(int argc, char **argv)
{
    static struct plan plan;
    struct script script = {.pick = pick, .context = &plan, .unrecorded = true};
    for (int option; (option = getopt(argc, argv, "p:l:cv")) != -1;) {
        if (option == 'p')
            script.port = (int)number(optarg);
        else if (option == 'l')
            script.listen_after_ms = (int)number(optarg);
        else if (option == 'c')
            plan.cycle = true;
        else if (option == 'v')
            plan.verbose = true;
        else
            refuse(argv[optind - 1]);
    }
    if (optind == argc)
        refuse("no step");
    plan.steps = lasting((size_t)argc * sizeof *plan.steps);
    while (optind < argc)
        plan.steps[plan.count++] = parse_step(argv[optind++]);

    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGINT);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct server *server = server_start(&script);
    puts(server->url);
    int ending;
    sigwait(&endings, &ending);
    printf("requests=%zu\n", server_count(server));
    return 0;
}
