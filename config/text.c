#include "config/text.h"

#include <string.h>

static char *switch_case(char *text, char first, char last)
{
    for (char *c = text; *c; c++)
        if (*c >= first && *c <= last)
            *c ^= 0x20;
    return text;
}

char *text_lower(char *text)
{
    return switch_case(text, 'A', 'Z');
}

char *text_upper(char *text)
{
    return switch_case(text, 'a', 'z');
}

char *text_trim(char *text)
{
    while (text_is_blank(*text))
        text++;
    size_t length = strlen(text);
    while (length && text_is_blank(text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static char *closing_quote(char *text)
{
    return text_is_quote(*text) ? strchr(text + 1, *text) : NULL;
}

char *text_unquote(char *text)
{
    char *closing = closing_quote(text);
    if (!closing || closing[1])
        return text;
    *closing = '\0';
    return text + 1;
}

char *text_next_item(char **list)
{
    char *item = *list + strspn(*list, "," TEXT_BLANKS);
    if (!*item)
        return NULL;
    char *closing = closing_quote(item);
    char *end = closing ? closing : item;
    end += strcspn(end, "," TEXT_BLANKS);
    *list = *end ? end + 1 : end;
    *end = '\0';
    return text_unquote(item);
}

bool text_is_token(const char *text, const char *extra)
{
    for (const char *c = text; *c; c++) {
        bool letter = (*c | 0x20) >= 'a' && (*c | 0x20) <= 'z';
        if (!letter && (*c < '0' || *c > '9') && !strchr("-_", *c) && !strchr(extra, *c))
            return false;
    }
    return *text;
}

size_t text_character_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return length;
}
