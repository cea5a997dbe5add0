/* Small string helpers that, unlike libc's, ignore the program's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TEXT_BLANKS " \t"
#define TEXT_BOM "\xEF\xBB\xBF"

static inline bool text_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool text_is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* These work in place, and return where the result starts. */
char *text_lower(char *text);
char *text_upper(char *text);
char *text_trim(char *text);
char *text_unquote(char *text); /* drops one pair of quotes that encloses all of it */

/* Cuts the next item from a list that is set apart by commas or blanks. NULL after the last. */
char *text_next_item(char **list);

/* Whether it could name an HTTP method or header, if `extra` characters were allowed too. */
bool text_is_token(const char *text, const char *extra);

/* The length of the UTF-8 character that `text` starts with, or 0 if that is not one. */
size_t text_character_length(const char *text);
