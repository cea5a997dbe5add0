#include "config/faults.h"

#include <stdarg.h>
#include <stdio.h>

#include "config/text.h"

enum { MESSAGE_BYTES = 320 };

/* A message quotes the start of a long value, which can cut a character in two. */
static void mend_characters(char *text)
{
    while (*text) {
        size_t length = text_character_length(text);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}

bool faults_add(struct faults *faults, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    mend_characters(message);
    faults->count++;
    faults->handler(faults->user, faults->file, faults->line, message);
    return false;
}
