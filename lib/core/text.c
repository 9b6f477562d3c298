#include "core/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct locale_scope {
    locale_t plain;
    locale_t host;
} locale_scope;

static locale_scope enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (locale_scope){plain, uselocale(plain)};
}

static void leave_c_locale(locale_scope scope)
{
    uselocale(scope.host);
    if (scope.plain)
        freelocale(scope.plain);
}

void cg_vformat(char *text, size_t capacity, const char *format, va_list arguments)
{
    const locale_scope scope = enter_c_locale();
    (void)vsnprintf(text, capacity, format, arguments);
    leave_c_locale(scope);
}

void cg_format(char *text, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cg_vformat(text, capacity, format, arguments);
    va_end(arguments);
}

double cg_parse_number(const char *text, const char **end)
{
    const locale_scope scope = enter_c_locale();
    char *rest = NULL;
    const double number = strtod(text, &rest);
    leave_c_locale(scope);
    if (end)
        *end = rest;
    return number;
}

void cg_format_number(char text[CG_NUMBER_CAPACITY], double number)
{
    cg_format(text, CG_NUMBER_CAPACITY, "%.15g", number);
    if (cg_parse_number(text, NULL) != number)
        cg_format(text, CG_NUMBER_CAPACITY, "%.17g", number);
}
