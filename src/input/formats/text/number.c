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

/* The length of the one of `spellings` that starts the text, or 0. The list ends in NULL. */
static size_t match(const char *text, const char *const *spellings)
{
    for (; *spellings; spellings++)
        if (**spellings == *text && g_str_has_prefix(text, *spellings))
            return strlen(*spellings);
    return 0;
}

/* Typesetting has a minus sign, and word processors put a dash or another hyphen for it. */
static size_t minus_bytes(const char *text)
{
    static const char *const signs[] = {"\u2212", "\u2013", "\u2010", "\u2011", NULL};
    return (unsigned char)*text < 0x80 ? *text == '-' : match(text, signs);
}

/* The no-break space, its narrow form and the thin space. */
static size_t typeset_space_bytes(const char *text)
{
    static const char *const spaces[] = {"\u00a0", "\u202f", "\u2009", NULL};
    return (unsigned char)*text < 0x80 ? 0 : match(text, spaces);
}

static const char *skip_spaces(const char *text)
{
    for (size_t bytes; (bytes = *text == ' ' ? 1 : typeset_space_bytes(text));)
        text += bytes;
    return text;
}

static void copy_sign(copier *text)
{
    size_t bytes = minus_bytes(text->from);
    if (bytes > 0)
        *text->to++ = '-';
    text->from += bytes > 0 ? bytes : *text->from == '+';
}

/* The other mark, the Swiss apostrophe or a typeset space, if a digit follows. */
static size_t group_separator_bytes(const char *text, char mark)
{
    size_t bytes =
        *text == (mark == '.' ? ',' : '.') || *text == '\'' ? 1 : typeset_space_bytes(text);
    return g_ascii_isdigit(text[bytes]) ? bytes : 0;
}

/* Fortran writes D for it. Without a sign that would also read ids such as 2D4. */
static bool starts_exponent(const char *text)
{
    return *text == 'e' || *text == 'E' || (*text == 'D' && (text[1] == '+' || text[1] == '-'));
}

static bool copy_number(copier *text, char mark)
{
    text->from = skip_spaces(text->from);
    copy_sign(text);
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
    if (digits > 0 && !is_grouped && starts_exponent(text->from)) {
        text->from++;
        *text->to++ = 'e';
        copy_sign(text);
        digits = copy_digits(text);
    }
    *text->to = '\0';
    return digits > 0 && !*skip_spaces(text->from);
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

bool number_is_whole(const char *text)
{
    const char *rest = skip_spaces(text);
    rest += minus_bytes(rest);
    return !*skip_spaces(rest + strspn(rest, "+0123456789")) || name_is_among(text, "true false");
}

bool number_is_missing(const char *text)
{
    return !*skip_spaces(text) || name_is_among(text, "NA NaN -NaN N/A #N/A <NA> null None");
}
