/* The program's files. Callbacks get them as their data, so any mix of callback and default works.
 */
#pragma once

#include <stdio.h>

#include "tests/support/bytes.h"

enum { SINK_COUNT = 3, SOURCE_COUNT = 3 };

/* The first of each is standard output or input. */
extern FILE *sinks[SINK_COUNT], *sources[SOURCE_COUNT];
/* What every source holds. */
extern struct bytes payload;

void streams_open(size_t payload_size);
void streams_close(void);
void streams_restart(void);

/* -1 for anything else. */
int sink_number(const void *file);
int source_number(const void *file);

/* Keeps what is not of an interim block, and returns how many bytes were. */
size_t sink_keep(const void *file, const char *data, size_t size);
bool sinks_hold_anything(void);
void sinks_describe(struct bytes *text, bool in_order);
