/* Reads a file's text into sections, each complete with what it inherits. */
#pragma once

#include "config/arena.h"
#include "config/faults.h"
#include "config/section.h"

/* Returns [default], which the rules follow in order. They are only sound if there was no fault
 * and the arena is not exhausted. Writes into `text`, which has a NUL at `length`. */
struct section *sections_read(char *text, size_t length, struct arena *arena,
                              struct faults *faults);
