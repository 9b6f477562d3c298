#include "input/fuzz/harness.h"

#include <math.h>
#include <stdio.h>

static void check_line(const char *line)
{
    g_assert_true(g_utf8_validate(line, -1, NULL) && !strpbrk(line, "\r\n"));
}

static void check_row(const corregen_matrix *matrix, int64_t row)
{
    bool is_dense = matrix->kind == CORREGEN_DENSE;
    int64_t first = is_dense ? 0 : matrix->row_starts[row];
    int64_t end = is_dense ? matrix->columns : matrix->row_starts[row + 1];
    for (int64_t i = first; i < end; i++) {
        int64_t at = is_dense ? row * matrix->row_stride + i * matrix->column_stride : i;
        double value = matrix->type == CORREGEN_FLOAT32 ? ((const float *)matrix->values)[at]
                                                        : ((const double *)matrix->values)[at];
        g_assert_true(isfinite(value) || (isnan(value) && matrix->missing_cells > 0));
        int32_t previous = is_dense || i == first ? -1 : matrix->column_indices[i - 1];
        g_assert_true(is_dense || (matrix->column_indices[i] > previous &&
                                   matrix->column_indices[i] < matrix->columns));
    }
}

static void check_dataset(const dataset *data)
{
    g_assert_true(data->rows > 0 && data->view_count > 0);
    for (int64_t row = 0; row < data->rows; row++) {
        for (int v = 0; v < data->view_count; v++)
            if (!data->matrices[v]->present || data->matrices[v]->present[row])
                check_row(data->matrices[v], row);
        g_assert_true(!data->ids || g_utf8_validate(data->ids[row], -1, NULL));
        g_assert_true(!data->labels.of_row ||
                      data->labels.of_row[row] < (int32_t)data->labels.names->len);
    }
    for (int v = 0; v < data->view_count; v++)
        g_assert_true(data->matrices[v]->rows == data->rows);
    for (guint i = 0; i < data->readings->len; i++)
        check_line(data->readings->pdata[i]);
    for (guint i = 0; i < data->warnings->len; i++)
        check_line(data->warnings->pdata[i]);
}

static void load(const char *const *paths, const input_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset) data = dataset_load(paths, options, NULL, &error);
    g_assert_true((data == NULL) != (error == NULL));
    if (data)
        check_dataset(data);
    else if (error)
        check_line(error->message);
}

/* The path of a nameless file that holds the bytes until the next call with this `slot`. */
static char *hold(int slot, const void *start, size_t start_size, const void *rest, size_t size)
{
    static FILE *files[2];
    if (!files[slot])
        files[slot] = tmpfile();
    g_assert_nonnull(files[slot]);
    char *path = g_strdup_printf("/dev/fd/%d", fileno(files[slot]));
    FILE *file = fopen(path, "wb");
    g_assert_true(file && fwrite(start, 1, start_size, file) == start_size &&
                  fwrite(rest, 1, size, file) == size && fclose(file) == 0);
    return path;
}

void fuzz_file(const char *signature, size_t signature_size, const uint8_t *data, size_t size,
               input_options options)
{
    /* A form feed splits the input into two files, which exercises the join. */
    const uint8_t *split = signature_size == 0 ? memchr(data, '\f', size) : NULL;
    size_t first_size = split ? (size_t)(split - data) : size;
    size_t skipped = split ? first_size + 1 : 0;
    g_autofree char *first = hold(0, signature, signature_size, data, first_size);
    g_autofree char *second = hold(1, signature, signature_size, data + skipped, size - skipped);
    load((const char *[]){first, split ? second : NULL, NULL}, &options);
    options.labels = second;
    options.transpose = size % 2 == 1;
    load((const char *[]){first, NULL}, &options);
}
