/* Preloaded in sanitizer builds, and initialised before any other library, so that the sanitizer
 * starts from its constructor. Left to start inside the newlocale() of p11-kit's constructor, it
 * breaks libc's locale lock, and curl hangs. */
int sanitizer_first_anchor;
