/* Numbers as text in the C locale, whatever locale the host has set. */
#ifndef CG_CORE_TEXT_H
#define CG_CORE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

__attribute__((format(printf, 3, 0))) void cg_vformat(char *text, size_t capacity,
                                                      const char *format, va_list arguments);
__attribute__((format(printf, 3, 4))) void cg_format(char *text, size_t capacity,
                                                     const char *format, ...);

#define CG_NUMBER_CAPACITY 28

/* Short where that is exact, and always read back as the same double. */
void cg_format_number(char text[CG_NUMBER_CAPACITY], double number);

/* As strtod. */
double cg_parse_number(const char *text, const char **end);

#endif
