#include "tools/redial/text.h"

#include <ctype.h>
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>

void *allocated(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list list)
{
    char *text;
    return allocated(vasprintf(&text, format, list) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *text = format_list(format, list);
    va_end(list);
    return text;
}

void print_line(FILE *stream, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *line = format_list(format, list);
    va_end(list);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    fprintf(stream, "%s\n", line);
    free(line);
}
