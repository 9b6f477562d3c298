#include "support/error.h"

G_DEFINE_QUARK(corregen_tool_error, tool_error)

char *one_line(const char *text)
{
    char *line = g_utf8_make_valid(text, -1);
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return line;
}

bool error_set(GError **error, tool_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = one_line(message);
    g_set_error_literal(error, TOOL_ERROR, (int)code, line);
    return false;
}

bool error_locate(GError **error, const char *place)
{
    g_autofree char *line = one_line(place);
    g_prefix_error(error, "%s: ", line);
    return false;
}

int error_exit_status(const GError *error)
{
    bool usage =
        error->domain == G_OPTION_ERROR || g_error_matches(error, TOOL_ERROR, TOOL_ERROR_USAGE);
    return usage ? TOOL_ERROR_USAGE : TOOL_ERROR_FAILED;
}
