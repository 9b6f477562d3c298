#include "files/names.h"

#include <csv.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool is_decimal_number(const char *text)
{
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return !*end && !text[strspn(text, G_CSET_DIGITS "+-.eE")];
}

/* A name that looks guarded already is guarded again. */
static bool needs_guard(const char *name)
{
    const char *text = name + strspn(name, "'");
    return *text && strchr("=+-@\t\r", *text) && !is_decimal_number(text);
}

char *guard_name(const char *name)
{
    return g_strconcat(needs_guard(name) ? "'" : "", name, NULL);
}

void write_name(FILE *stream, const char *name)
{
    g_autofree char *guarded = needs_guard(name) ? guard_name(name) : NULL;
    const char *text = guarded ? guarded : name;
    /* Semicolons and tabs too: some spreadsheets split on them. */
    if (strpbrk(text, ",;\"\t\r\n "))
        csv_fwrite(stream, text, strlen(text));
    else
        fputs(text, stream);
}
