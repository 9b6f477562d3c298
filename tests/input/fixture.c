#include "input/fixture.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>
#include <zlib.h>

static char *folder;
static char *saved_files;

static void enter_folder(void)
{
    folder = g_dir_make_tmp("corregen-input-XXXXXX", NULL);
    ck_assert(folder && g_chdir(folder) == 0 && symlink(saved_files, "files") == 0);
}

static void remove_folder(void)
{
    g_autoptr(GDir) files = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));)
        ck_assert_int_eq(g_remove(name), 0);
    ck_assert_int_eq(g_rmdir(folder), 0);
    g_free(folder);
}

TCase *add_file_case(Suite *suite, const char *name)
{
    if (!saved_files)
        saved_files = g_canonicalize_filename("tests/input/files", NULL);
    TCase *added = add_case(suite, name);
    tcase_add_checked_fixture(added, enter_folder, remove_folder);
    return added;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    (void)g_remove(path);
    ck_assert(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

void write_gzip(const char *path, const void *bytes, size_t size)
{
    gzFile file = gzopen(path, "wb1");
    ck_assert_uint_eq(gzfwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(gzclose(file), Z_OK);
}

void copy_file(const char *source, const char *target)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents(source, &bytes, &size, NULL));
    write_bytes(target, bytes, size);
}

dataset *load_as_fitted(const char *command, const corregen_names *fitted, GError **error)
{
    g_auto(input_options) options = {0};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_group(context, input_options_group(&options));
    g_autofree char *line = g_strconcat("corregen ", command, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    ck_assert(g_option_context_parse_strv(context, &words, NULL));
    return dataset_load((const char *const *)words + 1, &options, fitted, error);
}

dataset *load(const char *command, GError **error)
{
    return load_as_fitted(command, NULL, error);
}

static double value_at(const corregen_matrix *matrix, int64_t row, int64_t column)
{
    int64_t at = row * matrix->row_stride + column * matrix->column_stride;
    if (matrix->kind == CORREGEN_CSR) {
        at = matrix->row_starts[row];
        while (at < matrix->row_starts[row + 1] && matrix->column_indices[at] < column)
            at++;
        if (at == matrix->row_starts[row + 1] || matrix->column_indices[at] != column)
            return 0;
    }
    return matrix->type == CORREGEN_FLOAT32 ? ((const float *)matrix->values)[at]
                                            : ((const double *)matrix->values)[at];
}

static void append_sample(GString *text, const dataset *data, int64_t row)
{
    dataset_id_buffer number;
    g_string_append_printf(text, "%s%s:", row ? "; " : "", dataset_id(data, row, &number));
    for (int v = 0; v < data->view_count; v++) {
        const corregen_matrix *matrix = data->matrices[v];
        ck_assert_int_eq(matrix->rows, data->rows);
        bool is_absent = true;
        for (int64_t column = 0; column < matrix->columns; column++)
            is_absent = is_absent && isnan(value_at(matrix, row, column));
        is_absent = is_absent || (matrix->present && !matrix->present[row]);
        g_string_append_printf(text, "%s%s", v ? " |" : "", is_absent ? " -" : "");
        for (int64_t column = 0; !is_absent && column < matrix->columns; column++)
            g_string_append_printf(text, " %.12g", value_at(matrix, row, column));
    }
    if (data->labels.of_row)
        g_string_append_printf(text, " = %s",
                               data->labels.of_row[row] == NO_CLASS
                                   ? "-"
                                   : (char *)data->labels.names->pdata[data->labels.of_row[row]]);
}

void assert_samples(const dataset *data, const char *expected)
{
    ck_assert_ptr_nonnull(data);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int64_t row = 0; row < data->rows; row++)
        append_sample(text, data, row);
    ck_assert_str_eq(text->str, expected);
}

void assert_features(const dataset *data, const char *expected)
{
    ck_assert_ptr_nonnull(data);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int v = 0; v < data->view_count; v++) {
        const dataset_view *view = &data->views[v];
        g_string_append_printf(text, "%s%s", v ? " |" : "", view->features ? "" : " -");
        for (int64_t column = 0; view->features && column < view->matrix.columns; column++)
            g_string_append_printf(text, " %s", view->features[column]);
    }
    ck_assert_str_eq(text->str + 1, expected);
}

void assert_loads(const char *command, const char *expected, const char *said)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset) data = load(command, &error);
    ck_assert_msg(data, "%s", error->message);
    assert_samples(data, expected);

    bool expects_warning = g_str_has_prefix(said, "warning: ");
    ck_assert_msg(expects_warning || data->warnings->len == 0, "%s",
                  (char *)data->warnings->pdata[0]);
    const GPtrArray *lines = expects_warning ? data->warnings : data->readings;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)lines->pdata[i]);
    ck_assert_msg(strstr(text->str, said + (expects_warning ? strlen("warning: ") : 0)),
                  "\"%s\" is not in \"%s\"", said, text->str);
}

void assert_refused(const char *command, int exit_status, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset) data = load(command, &error);
    ck_assert_msg(!data, "%s was read", command);
    ck_assert_msg(strstr(error->message, cause), "\"%s\" is not in \"%s\"", cause, error->message);
    ck_assert(!strpbrk(error->message, "\r\n") && g_utf8_validate(error->message, -1, NULL));
    ck_assert_int_eq(error_exit_status(error), exit_status);
}

void assert_cuts_refused(const char *path, const char *name)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    g_autofree char *prefix = g_strconcat(name, ": ", NULL);
    for (gsize lost = 1; lost < size; lost += 1 + size / 100) {
        write_bytes(name, bytes, size - lost);
        assert_refused(name, TOOL_ERROR_FAILED, prefix);
        assert_refused(name, TOOL_ERROR_FAILED, "truncated");
    }
}

void assert_text_case(const text_case *example)
{
    for (int i = 0; i < COUNT_OF(example->files) && example->files[i]; i++)
        write_text((char[]){(char)('a' + i), '\0'}, example->files[i]);
    if (example->expected)
        assert_loads(example->command, example->expected, example->said);
    else
        assert_refused(example->command, TOOL_ERROR_FAILED, example->said);
}
