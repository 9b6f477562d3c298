#include "cli/console.h"

#include "support/error.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

void console_init(console *out, bool quiet)
{
    *out = (console){
        .quiet = quiet,
        .live = !quiet && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
}

void console_clear(console *out)
{
    console_status(out, NULL);
    if (out->warnings)
        g_ptr_array_unref(out->warnings);
}

static int terminal_columns(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void console_status(console *out, const char *text)
{
    if (!out->live || (!text && !out->status_shown))
        return;
    /* A line that wrapped could not be replaced. */
    fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, text ? text : "");
    out->status_shown = text != NULL;
}

G_GNUC_PRINTF(1, 0) static char *format_line(const char *format, va_list values)
{
    g_autofree char *text = g_strdup_vprintf(format, values);
    return one_line(text);
}

void console_note(console *out, const char *format, ...)
{
    if (out->quiet)
        return;
    va_list values;
    va_start(values, format);
    g_autofree char *line = format_line(format, values);
    va_end(values);
    console_status(out, NULL);
    fprintf(stderr, "%s\n", line);
}

void console_warn(console *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *line = format_line(format, values);
    va_end(values);
    if (g_ptr_array_find_with_equal_func(out->warnings, line, g_str_equal, NULL))
        return;
    console_status(out, NULL);
    fprintf(stderr, "corregen: warning: %s\n", line);
    g_ptr_array_add(out->warnings, g_steal_pointer(&line));
}

void console_warn_all(console *out, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        console_warn(out, "%s", (const char *)lines->pdata[i]);
}
