/* The success path is counted in instructions, and most of those are calls and saved registers. */
#pragma once

#include <string.h>

/* Keeps rare work, and the stack frame that it needs, out of a short common path. */
#define OUT_OF_LINE __attribute__((noinline))

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Zeroes a struct of 160 to 256 bytes in three parts. Given the whole, gcc picks a string
 * instruction that takes longer to start than the stores take to finish. */
#define ZERO(object)                                                                               \
    (void)(memset(object, 0, 80), memset((char *)(object) + 80, 0, 80),                            \
           memset((char *)(object) + 160, 0, sizeof *(object)-160))
