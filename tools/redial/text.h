/* Strings for the tool, which unlike the library may exit when memory runs out. */
#pragma once

#include <stdio.h>

/* Returns what an allocating call returned, unless that is NULL. */
void *allocated(void *memory);

/* The caller frees it. */
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);

/* Prints one line. Control characters become '?', so that a name from a file or a URL cannot forge
 * a line or drive the terminal. */
__attribute__((format(printf, 2, 3))) void print_line(FILE *stream, const char *format, ...);
