/* Criterion maps memory for each test at 0x200000000000 plus 16 MiB times a number from rand_r, and
 * gives up after a few tries. ThreadSanitizer owns nearly all of those addresses, so this rand_r
 * leads to the ones that it leaves to the program, just below the executable. */
#include <stdlib.h>

#if defined(__SANITIZE_THREAD__) && defined(__x86_64__)
int rand_r(unsigned *seed)
{
    enum { FIRST_PLACE = (0x550000000000 - 0x200000000000) >> 24, PLACES = 0x4000 };
    return FIRST_PLACE + (int)(++*seed % PLACES);
}
#endif
