#include "input/formats/text/number.h"

#include "input/table/names.h"

#include <glib.h>
#include <string.h>

enum {
    MAX_NUMBER_BYTES = 400,
    GROUP_DIGITS = 3
};

/* Copies a number from a table's spelling to C's, which is never longer. */
typedef struct copier {
    const char *from;
    char *to;
} copier;

static int copy_digits(copier *text)
{
    int count = 0;
    for (; g_ascii_isdigit(*text->from); count++)
        *text->to++ = *text->from++;
    return count;
}

static bool copy_either(copier *text, char one, char other)
{
    if (*text->from != one && *text->from != other)
        return false;
    *text->to++ = *text->from++;
    return true;
}

static void skip_spaces(copier *text)
{
    while (*text->from == ' ')
        text->from++;
}

/* The other mark, or a no-break space of either width. */
static size_t group_separator_bytes(const char *text, char mark)
{
    if (*text == (mark == '.' ? ',' : '.'))
        return 1;
    return strncmp(text, "\302\240", 2) == 0 ? 2 : strncmp(text, "\342\200\257", 3) == 0 ? 3 : 0;
}

static bool copy_number(copier *text, char mark)
{
    skip_spaces(text);
    copy_either(text, '-', '+');
    bool starts_with_zero = *text->from == '0';
    int digits = copy_digits(text);
    bool may_group = digits > 0 && digits <= GROUP_DIGITS && !starts_with_zero;
    bool is_grouped = false;
    for (size_t bytes; may_group && (bytes = group_separator_bytes(text->from, mark));) {
        text->from += bytes;
        is_grouped = true;
        if (copy_digits(text) != GROUP_DIGITS)
            return false;
    }
    if (*text->from == mark) {
        text->from++;
        *text->to++ = '.';
        int decimals = copy_digits(text);
        if (mark == ',' && (digits == 0 || decimals == 0))
            return false;
        digits += decimals;
    }
    if (digits > 0 && !is_grouped && copy_either(text, 'e', 'E')) {
        copy_either(text, '-', '+');
        digits = copy_digits(text);
    }
    skip_spaces(text);
    *text->to = '\0';
    return digits > 0 && !*text->from;
}

bool number_parse(const char *text, char mark, double *value)
{
    char plain[MAX_NUMBER_BYTES + 1];
    const char *spelling = plain;
    if (strlen(text) > MAX_NUMBER_BYTES || !copy_number(&(copier){text, plain}, mark)) {
        if (!name_is_among(text, "true false inf +inf -inf infinity -infinity"))
            return false;
        spelling = name_is_among(text, "true") ? "1" : name_is_among(text, "false") ? "0" : text;
    }
    if (value)
        *value = g_ascii_strtod(spelling, NULL);
    return true;
}

cell_kind cell_kind_of(const char *text)
{
    if (number_parse(text, '.', NULL) || number_parse(text, ',', NULL)) {
        bool is_whole = !text[strspn(text, " +-0123456789")] || name_is_among(text, "true false");
        return is_whole ? CELL_WHOLE : CELL_REAL;
    }
    bool is_missing = !*text || name_is_among(text, "NA NaN -NaN N/A #N/A <NA> null None");
    return is_missing ? CELL_MISSING : CELL_TEXT;
}
