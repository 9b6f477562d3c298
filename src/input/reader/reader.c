#include "input/reader/reader.h"

#include "input/table/names.h"

void reader_init(reader *self, const input_options *options)
{
    *self = (reader){
        .options = options,
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .offers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    };
}

void reader_clear(reader *self)
{
    g_ptr_array_unref(self->tables);
    g_ptr_array_unref(self->warnings);
    g_hash_table_unref(self->found);
    g_hash_table_unref(self->offers);
}

table *reader_add_table(reader *self, const char *part, const char *format)
{
    g_autofree char *name = g_strjoin(":", self->path, part, NULL);
    table *added = table_new(name);
    added->path = g_string_chunk_insert(added->strings, self->path);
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

bool reader_skips_next_view(const reader *self)
{
    guint64 next = 0;
    for (guint i = 0; i < self->tables->len; i++)
        next += table_is_view(self->tables->pdata[i]);
    g_auto(GStrv) numbers = g_strsplit(self->options->views ? self->options->views : "", ",", -1);
    for (char **number = numbers; *number; number++)
        if (g_ascii_string_to_unsigned(g_strstrip(*number), 10, next, next, NULL, NULL))
            return false;
    return *numbers != NULL;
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

void reader_offer(reader *self, const char *option, char *const *names)
{
    const char *earlier = g_hash_table_lookup(self->offers, option);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    if (*list && g_strcmp0(earlier, list) != 0)
        g_hash_table_insert(self->offers, (void *)option, g_strjoin(", ", list, earlier, NULL));
}

bool reader_seeks_column(const reader *self, const char *name)
{
    return self->wants_labels && !self->wants_notes &&
           (self->wants_batches ? name_suggests_batches : name_suggests_labels)(name);
}

bool reader_ask_for_column(const reader *self, const char *columns, GError **error)
{
    return FAIL(error, "name the column of %s%s%.400s",
                self->wants_batches ? "batches with --batch-column" : "classes with --label-column",
                columns ? "; obs has " : "", columns ? columns : "");
}

bool reader_skips_ids(const reader *self)
{
    return !self->wants_labels && g_strcmp0(self->options->id_column, "none") == 0;
}
