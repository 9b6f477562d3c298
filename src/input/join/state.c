#include "input/join/state.h"

void join_warn(join *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(self->warnings, one_line(message));
}

bool join_start_sources(const join *self, table *part, GError **error)
{
    part->sources = table_allocate(part, self->rows, sizeof *part->sources, error);
    for (int64_t row = 0; part->sources && row < self->rows; row++)
        part->sources[row] = -1;
    return part->sources != NULL;
}
