/* The tool's failures: a GError whose message is one line, without the program's name. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define TOOL_ERROR tool_error_quark()
GQuark tool_error_quark(void);

/* Each code is the exit status that goes with it. */
typedef enum tool_error_code {
    TOOL_ERROR_FAILED = 1,
    TOOL_ERROR_USAGE = 2
} tool_error_code;

/* Whatever bytes a file put into the message, it stays one line of UTF-8. Returns false. */
bool error_set(GError **error, tool_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "place: " before the message of an error that is set. Returns false. */
bool error_locate(GError **error, const char *place);

static inline bool error_was_set(bool result)
{
    (void)result;
    return false;
}

/* For `return FAIL(error, "...", ...);`. The compiler and the analyser see that each is false. */
#define FAIL(error, ...)          error_was_set(error_set(error, TOOL_ERROR_FAILED, __VA_ARGS__))
#define FAIL_USAGE(error, ...)    error_was_set(error_set(error, TOOL_ERROR_USAGE, __VA_ARGS__))
#define FAIL_WITHIN(error, place) error_was_set(error_locate(error, place))

/* 2 for a wrong command line, GOption's own errors included, and 1 for anything else. */
int error_exit_status(const GError *error);

/* A copy of `text` as one line of UTF-8, with control characters as spaces. Free with g_free. */
char *one_line(const char *text);

#endif
