/* Seeded numbers that are the same in every process. */
#pragma once

#include <stdlib.h>

#include "tests/support/bytes.h"

struct dice {
    unsigned short state[3];
};

/* Neighbouring seeds would start alike without the multiplication. */
static inline struct dice dice_from(uint64_t seed)
{
    uint64_t mixed = (seed + 1) * 0x9e3779b97f4a7c15;
    mixed ^= mixed >> 29;
    return (struct dice){
        {(unsigned short)mixed, (unsigned short)(mixed >> 16), (unsigned short)(mixed >> 32)}};
}

/* From 0 to below `sides`. */
static inline size_t roll(struct dice *dice, size_t sides)
{
    return (size_t)(erand48(dice->state) * (double)sides);
}

static inline bool one_in(struct dice *dice, size_t sides)
{
    return roll(dice, sides) == 0;
}

#define ONE_OF(dice, type, ...)                                                                    \
    ((type[]){__VA_ARGS__})[roll(dice, COUNT_OF(((type[]){__VA_ARGS__})))]
