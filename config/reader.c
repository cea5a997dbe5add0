/* inih's limits and options are fixed when it is packaged, and differ. So it is shown only what
 * every build reads alike: short lines with no indentation or comment. The part of a line that it
 * was not shown is joined to the value afterwards. Headings stay here, because inih cuts long ones
 * and says nothing of a section without keys. */
#include "config/reader.h"

#include <ini.h>
#include <string.h>

#include "config/text.h"

struct reader {
    char *next, *end;
    struct faults *faults;
    const struct reader_events *events;
    const char *line;   /* shown to inih, until that gives its entry */
    const char *unseen; /* the rest of that line */
};

/* What word processors and web pages put in place of plain characters. */
static const struct {
    char bytes[4];
    char name[24];
} lookalikes[] = {
    {"\xC2\xA0", "a no-break space"},
    {"\xE2\x80\xAF", "a no-break space"},
    {"\xE2\x80\x89", "a thin space"},
    {"\xE3\x80\x80", "a full-width space"},
    {"\xE2\x80\x8B", "a zero-width space"},
    {"\xE2\x80\x8E", "a direction mark"},
    {"\xC2\xAD", "a soft hyphen"},
    {TEXT_BOM, "a byte order mark"},
    {"\xE2\x80\x98", "a curly (smart) quote"},
    {"\xE2\x80\x99", "a curly (smart) quote"},
    {"\xE2\x80\x9C", "a curly (smart) quote"},
    {"\xE2\x80\x9D", "a curly (smart) quote"},
    {"\xE2\x80\x9E", "a curly (smart) quote"},
    {"\xE2\x80\x91", "a no-break hyphen"},
    {"\xE2\x80\x93", "an en dash"},
    {"\xE2\x80\x94", "an em dash"},
    {"\xEF\xBC\x8C", "a full-width comma"},
};

/* Takes the mark from any line, since files are concatenated. */
static size_t bom_length(const char *text)
{
    return strncmp(text, TEXT_BOM, strlen(TEXT_BOM)) == 0 ? strlen(TEXT_BOM) : 0;
}

static bool is_wide(const char *text, size_t length)
{
    if (length < 4)
        return false;
    bool marked = memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0 ||
                  memcmp(text, "\0\0\xFE\xFF", 4) == 0;
    return marked || (text[0] && !text[1] && !text[3]) || (!text[0] && !text[2] && text[3]);
}

static bool check_bytes(struct faults *faults, const char *line, size_t length)
{
    if (memchr(line, '\0', length))
        return faults_add(faults, "the line holds a NUL byte; save the file as UTF-8 text");
    if (memchr(line, '\r', length))
        return faults_add(faults, "the line holds a lone carriage return (CR); save the file "
                                  "with LF or CRLF line endings");
    if (length > CONFIG_MAX_LINE_BYTES)
        return faults_add(faults, "the line is longer than the limit of 4 KiB");
    return true;
}

static bool check_character(struct faults *faults, const char *at, bool quoted)
{
    unsigned char byte = (unsigned char)*at;
    if (byte < 0x80)
        return byte == '\t' || faults_add(faults, "the line holds control character 0x%02X", byte);
    size_t length = text_character_length(at);
    if (!length)
        return faults_add(faults, "byte 0x%02X is not UTF-8; save the file as UTF-8", byte);
    for (size_t i = 0; !quoted && i < sizeof lookalikes / sizeof *lookalikes; i++)
        if (strncmp(at, lookalikes[i].bytes, length) == 0)
            return faults_add(faults, "the line holds %s; type the plain ASCII character instead",
                              lookalikes[i].name);
    return true;
}

/* Cuts off the comment, and checks the characters before it. */
static bool clean_line(struct faults *faults, char *line)
{
    const char *quote_end = line;
    char before = ' ';
    for (char *at = line; *at; before = *at++) {
        bool quoted = at < quote_end;
        if (*at < ' ' || *at > '~') {
            if (!check_character(faults, at, quoted))
                return false;
            at += text_character_length(at) - 1;
        } else if (quoted) {
            continue;
        } else if ((*at == ';' || *at == '#') &&
                   (text_is_blank(before) || (quote_end > line && at == quote_end))) {
            *at = '\0';
            break;
        } else if (text_is_quote(*at) && strchr("=:," TEXT_BLANKS, before)) {
            const char *closing = strchr(at + 1, *at);
            quote_end = closing ? closing + 1 : line;
        }
    }
    return true;
}

static char *heading_name(struct faults *faults, char *line)
{
    char *closing = strchr(line, ']');
    if (!closing) {
        faults_add(faults, "the section heading has no closing ']'");
        return NULL;
    }
    *closing = '\0';
    const char *after = text_trim(closing + 1);
    char *name = text_trim(text_unquote(text_trim(line + 1)));
    if (*after && *after != ';' && *after != '#')
        faults_add(faults, "'%.60s' follows the section heading; start a new line", after);
    else if (!*name)
        faults_add(faults, "the section has no name");
    else
        return name;
    return NULL;
}

/* The next line that should be an entry, or NULL at the end. */
static char *next_entry_line(struct reader *reader)
{
    const struct reader_events *events = reader->events;
    while (reader->next < reader->end) {
        char *line = reader->next + bom_length(reader->next);
        char *end = memchr(line, '\n', (size_t)(reader->end - line));
        end = end ? end : reader->end;
        reader->next = end + (end < reader->end);
        reader->faults->line++;
        while (end > line && end[-1] == '\r')
            end--;
        *end = '\0';

        bool good = check_bytes(reader->faults, line, (size_t)(end - line)) &&
                    clean_line(reader->faults, line);
        line = text_trim(line);
        if (*line == '[')
            events->heading(events->user, good ? heading_name(reader->faults, line) : NULL);
        else if (!good)
            events->bad_line(events->user);
        else if (*line)
            return line;
    }
    return NULL;
}

/* inih names only its first bad line, but each is a line that gave no entry. */
static void report_if_unparsed(struct reader *reader)
{
    if (!reader->line)
        return;
    faults_add(reader->faults, "'%.60s' is not 'key = value', a [section] or a comment",
               reader->line);
    reader->line = NULL;
    reader->events->bad_line(reader->events->user);
}

/* Moves the key up to its separator, since the padding between could fill inih's buffer. */
static char *close_up_key(char *line)
{
    size_t key_length = strcspn(line, "=:" TEXT_BLANKS);
    size_t gap = strspn(line + key_length, TEXT_BLANKS);
    char after = line[key_length + gap];
    return after == '=' || after == ':' ? memmove(line + gap, line, key_length) : line;
}

static char *feed_line(char *buffer, int size, void *stream)
{
    struct reader *reader = stream;
    report_if_unparsed(reader);
    char *line = next_entry_line(reader);
    if (!line)
        return NULL;
    line = close_up_key(line);
    size_t length = strcspn(line, ";#");
    if (length > (size_t)size - sizeof "\r\n")
        length = (size_t)size - sizeof "\r\n";
    while (length && text_is_blank(line[length - 1]))
        length--;
    memcpy(mempcpy(buffer, line, length), "\n", sizeof "\n");
    reader->line = line;
    reader->unseen = line + length;
    return buffer;
}

static int take_entry(void *user, const char *section, const char *name, const char *value)
{
    (void)section;
    struct reader *reader = user;
    if (!name || !*name || !value)
        return 1;
    reader->line = NULL;
    char key[CONFIG_MAX_LINE_BYTES + 2];
    char *whole = stpcpy(key, name) + 1;
    stpcpy(stpcpy(whole, value), reader->unseen);
    reader->events->entry(reader->events->user, key, text_trim(text_unquote(text_trim(whole))));
    return 1;
}

void reader_run(char *text, size_t length, struct faults *faults,
                const struct reader_events *events)
{
    if (is_wide(text, length)) {
        faults->line = 1;
        faults_add(faults, "the file is UTF-16 or UTF-32; save it as UTF-8");
        return;
    }
    struct reader reader = {.next = text, .end = text + length, .faults = faults, .events = events};
    int result = ini_parse_stream(feed_line, &reader, take_entry, &reader);
    report_if_unparsed(&reader);
    if (result < 0)
        faults_add(faults, "out of memory");
}

bool reader_is_empty(const char *text, size_t length)
{
    size_t start = bom_length(text);
    return start + strspn(text + start, TEXT_BLANKS "\r\n") == length;
}
