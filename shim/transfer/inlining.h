/* The success path is counted in instructions, and most of those are calls and saved registers. */
#pragma once

/* Keeps rare work, and the stack frame that it needs, out of a short common path. */
#define OUT_OF_LINE __attribute__((noinline))

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Folds what a function calls into it, across files too under link-time optimisation. */
#define FLATTEN __attribute__((flatten))
