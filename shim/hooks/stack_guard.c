/* On aarch64, protected code (such as Debian's inih) reads its canary from a variable in glibc's
 * loader. Importing that would make the library need the loader by name, and a musl child, which
 * cannot find it, would not start. So the library has its own, which address randomisation varies.
 */
#include <stddef.h>

#ifdef __aarch64__
__attribute__((used)) const void *const __stack_chk_guard = &__stack_chk_guard;
#endif
