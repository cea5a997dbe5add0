/* What the fuzz targets share. Beside the sanitizers' checks, each states what must hold for any
 * input. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define holds(condition) ((condition) ? (void)0 : broken(#condition))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

__attribute__((noreturn)) static inline void broken(const char *condition)
{
    fprintf(stderr, "not true: %s\n", condition);
    abort();
}

/* With a NUL and not a byte more, so that a read past the end shows. Free it. */
static inline char *text_from(const void *data, size_t size)
{
    char *text = calloc(1, size + 1);
    holds(text);
    return memcpy(text, data, size);
}
