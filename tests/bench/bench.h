/* What the parts of `make bench` share. Each part runs in a process and a rig of its own, and
 * prints one section of Markdown. */
#pragma once

#include "tests/support/check.h"
#include "tests/support/peers.h"
#include "tests/support/rig.h"

#include <stdio.h>

enum { KIB = 1024, MIB = 1024 * 1024, SMALL_BYTES = 1000, LONG_LIMIT_MS = 600000 };

void bench_latency(void);
void bench_throughput(void);
void bench_threads(void);
void bench_instructions(void);
void bench_memory(void);
void bench_startup(void);
void bench_waiting(void);
void bench_recovery(void);
void bench_resume(void);

/* A count or size at this run's scale: at least 1. */
int64_t scaled(int64_t full);

/* `columns` is the header row without its outer bars. */
void print_table_head(const char *columns);
/* "met" or "**missed**". */
const char *verdict(bool met);

/* Starts zeroed. */
struct samples {
    struct bytes values;
};

void samples_add(struct samples *samples, double value);
double samples_median(struct samples *samples);

/* Keeps this process and all that it starts on one core, where no wake-up crosses cores. */
void use_one_core(void);

/* The defaults, with that many rules that match nothing here. */
void use_rules(int count);

/* Fails unless redial counted this many more calls than at the last check, and had no trouble:
 * a library that passes through would be very fast. */
void must_have_counted(int64_t calls);

/* Starts the command with these files of the rig's as standard input and output. */
struct child *start_redirected(const struct command *command, const char *in, const char *out);
struct child *must_succeed(struct child *child);
/* 0 once it has ended. */
int64_t peak_memory_kib(const struct child *child);

enum protocol { PROTOCOL_PLAIN, PROTOCOL_TLS, PROTOCOL_HTTP2, PROTOCOL_COUNT };

/* One way to a server, directly and through HAProxy. */
struct site {
    enum protocol protocol;
    const char *name;
    const char *url;
    const char *proxied_url;
};

/* Starts HAProxy in front of the port, speaking the protocol on both sides. */
struct site site_at(int port, enum protocol protocol);
/* Starts nginx on first use. */
struct site nginx_site(enum protocol protocol);
/* Makes nginx serve that many bytes, and returns their path. */
const char *nginx_file(int64_t bytes);
