#include "input/stream.h"

#include "input/table/cells.h"
#include "input/table/table.h"

#include <stdio.h>

typedef struct stream {
    const dataset *data;
    int64_t columns[CORREGEN_MAX_VIEWS];
    buffer values, indices, starts, present;
} stream;

void stream_free(stream *self)
{
    if (!self)
        return;
    buffer_clear(&self->values);
    buffer_clear(&self->indices);
    buffer_clear(&self->starts);
    buffer_clear(&self->present);
    g_free(self);
}

/* The rows of a view that is in memory, as CSR if it is. */
static bool gather(stream *self, const int64_t *rows, corregen_matrix *batch,
                   const corregen_matrix *all, GError **error)
{
    int64_t entries = 0;
    for (int64_t i = 0; i < batch->rows; i++)
        entries += span_of(all, rows[i]).count;
    if (!buffer_reserve(&self->values, (size_t)(entries + 1) * value_size(all->type), error) ||
        !buffer_reserve(&self->indices, (size_t)(entries + 1) * sizeof(int32_t), error) ||
        !buffer_reserve(&self->starts, (size_t)(batch->rows + 1) * sizeof(int64_t), error) ||
        !buffer_reserve(&self->present, (size_t)batch->rows, error))
        return false;
    int64_t *starts = (void *)self->starts.data;
    int32_t *indices = (void *)self->indices.data;
    starts[0] = 0;
    for (int64_t i = 0; i < batch->rows; i++) {
        const row_span span = span_of(all, rows[i]);
        for (int64_t k = 0; k < span.count; k++) {
            set_value(all->type, self->values.data, starts[i] + k, span_value(all, span, k));
            indices[starts[i] + k] = (int32_t)span_column(all, span, k);
        }
        starts[i + 1] = starts[i] + span.count;
        self->present.data[i] = (char)(!all->present || all->present[rows[i]]);
    }
    batch->kind = all->kind;
    batch->row_starts = starts;
    batch->column_indices = indices;
    batch->present = (const uint8_t *)self->present.data;
    return true;
}

/* The library's message names only the callback, so the cause is printed here. */
static corregen_status read_rows(void *user, int32_t view, const int64_t *rows, int64_t count,
                                 corregen_matrix *batch)
{
    stream *self = user;
    const table *part = self->data->views[view].source;
    g_autoptr(GError) error = NULL;
    *batch = corregen_matrix_of(NULL, count, part->matrix.columns);
    batch->type = part->matrix.type;
    const size_t bytes = (size_t)(count * batch->columns) * value_size(batch->type);
    const bool done = table_is_streamed(part)
                          ? buffer_reserve(&self->values, bytes, &error) &&
                                shards_read(part->shards, rows, count, self->values.data, &error)
                          : gather(self, rows, batch, &part->matrix, &error);
    batch->values = self->values.data;
    if (!done)
        fprintf(stderr, "corregen: %s\n", error->message);
    return done ? CORREGEN_OK : CORREGEN_ERROR_IO;
}

void *stream_read_rows(const dataset_view *view, const int64_t *rows, int64_t count)
{
    const table *part = view->source;
    g_autofree void *values =
        table_is_streamed(part)
            ? allocate(count * part->matrix.columns, value_size(part->matrix.type), NULL)
            : NULL;
    return values && shards_read(part->shards, rows, count, values, NULL) ? g_steal_pointer(&values)
                                                                          : NULL;
}

bool stream_open(dataset *data, corregen_data **opened, GError **error)
{
    stream *self = data->stream = data->stream ? data->stream : g_new0(stream, 1);
    self->data = data;
    for (int32_t v = 0; v < data->view_count; v++)
        self->columns[v] = data->views[v].matrix.columns;
    const corregen_source source = {sizeof source, self,      data->rows, data->view_count,
                                    self->columns, read_rows, 1};
    return library_ok(corregen_data_create_streamed(&source, NULL, opened), error);
}
