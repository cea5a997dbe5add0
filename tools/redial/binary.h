/* What an ELF file says about itself. It is only ever read, and may be damaged. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

enum libc { LIBC_UNKNOWN, LIBC_GLIBC, LIBC_MUSL };

/* The strings last until binary_close. */
struct binary {
    Elf *elf;
    int descriptor;
    GElf_Ehdr header;
    const char *loader; /* NULL in a static program and in most libraries */
    const char *rpath, *runpath;
    const char **needed;
    size_t needed_count;
    enum libc libc;
    bool imports_libcurl;
    bool exports_libcurl;
    bool imports_dlopen;
};

/* False, with nothing to close, unless this is a whole ELF program or shared library. */
bool binary_open(struct binary *binary, const char *path);
void binary_close(struct binary *binary);

bool binary_same_architecture(const struct binary *a, const struct binary *b);

/* Whether libcurl's own code is in the file, stripped or not. */
bool binary_embeds_libcurl(const struct binary *binary);

/* Whether it can load libraries, and holds the file name of a libcurl. */
bool binary_opens_libcurl(const struct binary *binary);

/* Whether it can load libraries, and at least mentions libcurl, as one with a plugin for it does.
 */
bool binary_may_open_libcurl(const struct binary *binary);
