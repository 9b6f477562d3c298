/* What the tool says on standard error while it works. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <glib.h>
#include <stdbool.h>

typedef struct console {
    bool quiet;
    bool live; /* a terminal, on which the status line can be redrawn */
    bool status_shown;
    GPtrArray *warnings; /* all that were printed, for the summary and the report */
} console;

void console_init(console *out, bool quiet);
void console_clear(console *out);

void console_note(console *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Printed even when quiet, but only once. */
void console_warn(console *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void console_warn_all(console *out, const GPtrArray *lines);

/* A line of ASCII that the next output replaces, shown only on a terminal. NULL removes it. */
void console_status(console *out, const char *text);

#endif
