#include "tools/redial/binary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/redial/paths.h"
#include "tools/redial/text.h"

/* Dependencies are found through the segments, as the loader does: sections are optional. */
static bool find_segment(const struct binary *binary, GElf_Word type, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
        if (segment->p_type == type)
            return true;
    return false;
}

static Elf_Data *read_at(const struct binary *binary, GElf_Off offset, size_t size, Elf_Type type)
{
    return elf_getdata_rawchunk(binary->elf, (int64_t)offset, size, type);
}

static Elf_Data *read_mapped(const struct binary *binary, GElf_Addr address, size_t size,
                             Elf_Type type)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return read_at(binary, segment.p_offset + address - segment.p_vaddr, size, type);
    return NULL;
}

/* Empty where the file is damaged. */
static const char *string_at(const Elf_Data *strings, size_t offset)
{
    if (!strings || offset >= strings->d_size)
        return "";
    const char *text = (const char *)strings->d_buf + offset;
    return memchr(text, '\0', strings->d_size - offset) ? text : "";
}

static GElf_Xword dynamic_value(Elf_Data *dynamic, GElf_Sxword tag)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    return 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void note_needed(struct binary *binary, const char *name)
{
    size_t size = (binary->needed_count + 1) * sizeof *binary->needed;
    binary->needed = allocated(realloc(binary->needed, size));
    binary->needed[binary->needed_count++] = name;
    if (strcmp(name, "libc.so.6") == 0)
        binary->libc = LIBC_GLIBC;
    else if (starts_with(name, "libc.musl"))
        binary->libc = LIBC_MUSL;
    /* Not "libcurl" alone: libcurlpp is another library. */
    else if (starts_with(name, "libcurl.") || starts_with(name, "libcurl-"))
        binary->imports_libcurl = true;
}

static void read_dynamic(struct binary *binary, const GElf_Phdr *segment)
{
    Elf_Data *dynamic = read_at(binary, segment->p_offset, segment->p_filesz, ELF_T_DYN);
    Elf_Data *strings = read_mapped(binary, dynamic_value(dynamic, DT_STRTAB),
                                    dynamic_value(dynamic, DT_STRSZ), ELF_T_BYTE);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_NEEDED)
            note_needed(binary, string_at(strings, entry.d_un.d_val));
        else if (entry.d_tag == DT_RPATH)
            binary->rpath = string_at(strings, entry.d_un.d_val);
        else if (entry.d_tag == DT_RUNPATH)
            binary->runpath = string_at(strings, entry.d_un.d_val);
    }
}

static void note_symbols(struct binary *binary, Elf_Data *symbols, size_t names_section)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(binary->elf, names_section, symbol.st_name);
        bool imported = symbol.st_shndx == SHN_UNDEF;
        if (name && strcmp(name, "curl_easy_setopt") == 0)
            *(imported ? &binary->imports_libcurl : &binary->exports_libcurl) = true;
        else if (name && imported && strcmp(name, "dlopen") == 0)
            binary->imports_dlopen = true;
    }
}

static void read_symbols(struct binary *binary)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
            note_symbols(binary, elf_getdata(section, NULL), header.sh_link);
}

static bool is_loadable(const struct binary *binary)
{
    size_t size;
    if (!elf_rawfile(binary->elf, &size))
        return false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_filesz &&
            (segment.p_filesz > size || segment.p_offset > size - segment.p_filesz))
            return false;
    return find_segment(binary, PT_LOAD, &segment);
}

bool binary_open(struct binary *binary, const char *path)
{
    *binary = (struct binary){.descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (binary->descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    binary->elf = elf_begin(binary->descriptor, ELF_C_READ_MMAP, NULL);
    if (!gelf_getehdr(binary->elf, &binary->header) || !is_loadable(binary)) {
        binary_close(binary);
        return false;
    }
    GElf_Phdr segment;
    if (find_segment(binary, PT_DYNAMIC, &segment))
        read_dynamic(binary, &segment);
    if (find_segment(binary, PT_INTERP, &segment))
        binary->loader =
            string_at(read_at(binary, segment.p_offset, segment.p_filesz, ELF_T_BYTE), 0);
    if (binary->loader && starts_with(path_last_part(binary->loader), "ld-musl"))
        binary->libc = LIBC_MUSL;
    read_symbols(binary);
    return true;
}

void binary_close(struct binary *binary)
{
    free(binary->needed);
    elf_end(binary->elf);
    close(binary->descriptor);
}

bool binary_same_architecture(const struct binary *a, const struct binary *b)
{
    return a->header.e_machine == b->header.e_machine &&
           a->header.e_ident[EI_CLASS] == b->header.e_ident[EI_CLASS] &&
           a->header.e_ident[EI_DATA] == b->header.e_ident[EI_DATA];
}

/* The text comes in halves, or this program would hold it too. */
static bool holds_text(const struct binary *binary, const char *head, const char *tail)
{
    size_t size;
    const char *bytes = elf_rawfile(binary->elf, &size);
    char *text = text_format("%s%s", head, tail);
    bool found = memmem(bytes, size, text, strlen(text)) != NULL;
    free(text);
    return found;
}

bool binary_embeds_libcurl(const struct binary *binary)
{
    /* From curl_easy_strerror, which every transfer links in. */
    return binary->exports_libcurl || holds_text(binary, "URL using bad/", "illegal format");
}

bool binary_opens_libcurl(const struct binary *binary)
{
    return binary->imports_dlopen &&
           (holds_text(binary, "libcurl", ".so") || holds_text(binary, "libcurl", "-gnutls.so"));
}

bool binary_may_open_libcurl(const struct binary *binary)
{
    return binary->imports_dlopen && holds_text(binary, "lib", "curl");
}
