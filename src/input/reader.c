#include "input/reader.h"

#include "input/mat/check.h"

void reader_init(reader *self, const input_options *options)
{
    *self = (reader){
        .options = options,
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void reader_clear(reader *self)
{
    g_ptr_array_unref(self->tables);
    g_ptr_array_unref(self->warnings);
    g_hash_table_unref(self->found);
}

static bool read_any_format(reader *self, GError **error)
{
    g_auto(buffer) contents = {0};
    file_format format = FORMAT_DELIMITED;
    if (!contents_read(self->path, &contents, &format, error))
        return false;
    if (format == FORMAT_DELIMITED)
        return delimited_read(self, &contents, error);
    if (format == FORMAT_MATRIX_MARKET)
        return matrix_market_read(self, &contents, error);
    if (format == FORMAT_NPY)
        return npy_read(self, &contents, error);
    if (format == FORMAT_MAT_5 && !mat_check(&contents, error))
        return false;
    buffer_clear(&contents);
    return mat_read(self, format, error);
}

bool reader_read(reader *self, const char *path, GError **error)
{
    self->path = path;
    if (read_any_format(self, error))
        return true;
    g_autofree char *name = one_line(path);
    g_prefix_error(error, "%s: ", name);
    return false;
}

table *reader_add_table(reader *self, const char *part, const char *format)
{
    g_autofree char *name = g_strjoin(":", self->path, part, NULL);
    table *added = table_new(name);
    added->path = self->path;
    g_string_append_printf(added->reading, ", %s", format);
    g_ptr_array_add(self->tables, added);
    return added;
}

void reader_warn(reader *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *warning = g_strdup_printf("%s: %s", self->path, message);
    g_ptr_array_add(self->warnings, one_line(warning));
}

void reader_mark_found(reader *self, const char *option, const char *value)
{
    g_hash_table_add(self->found, g_strjoin(" ", option, value, NULL));
}

bool reader_has_found(const reader *self, const char *option, const char *value)
{
    g_autofree char *key = g_strjoin(" ", option, value, NULL);
    return g_hash_table_contains(self->found, key);
}
