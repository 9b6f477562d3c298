#include "input/formats/text/delimited.h"

#include "input/formats/text/frame.h"
#include "input/formats/text/sheet.h"

#include <inttypes.h>

/* `*used` arrives as the encoding that was asked for, and is left NULL for UTF-8. */
static bool decode(buffer *contents, const char **used, GError **error)
{
    const char *text = contents->data;
    const char *encoding = g_str_has_prefix(text, UTF8_MARK) ? NULL : *used;
    if (g_str_has_prefix(text, "\377\376") || g_str_has_prefix(text, "\376\377"))
        encoding = "UTF-16";
    *used = encoding;
    if (encoding) {
        gsize size = 0;
        char *decoded =
            g_convert(text, (gssize)contents->size, "UTF-8", encoding, NULL, &size, NULL);
        if (!decoded)
            return FAIL(error, "the text is not valid %s", encoding);
        buffer_clear(contents);
        *contents = (buffer){decoded, size, size};
    }
    return strlen(contents->data) == contents->size ||
           FAIL(error,
                "not a table of text, nor any other format that is read: it holds a NUL byte");
}

static bool split(sheet *self, buffer *contents, GError **error)
{
    size_t start = g_str_has_prefix(contents->data, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    const char *text = contents->data + start;
    size_t size = contents->size - start;
    self->separator = choose_separator(text, size, self->input->wants_labels);
    bool done = grid_split(&self->cells, text, size, self->separator, error);
    if (self->input->options->for_repair)
        self->result->layout.text = table_adopt(self->result, g_steal_pointer(&contents->data));
    buffer_clear(contents);
    return done;
}

static void describe_role(sheet *self, const char *role, int64_t index)
{
    g_autofree char *place = sheet_describe_column(self, index);
    g_string_append_printf(self->result->reading, ", %s in %s", role, place);
}

static void describe(sheet *self, int64_t title_lines)
{
    GString *reading = self->result->reading;
    if (self->cells.width > 1)
        g_string_append_printf(reading, " separated by %s", separator_name(self->separator));
    if (self->cells.column_lines)
        g_string_append(reading, ", samples in columns");
    if (title_lines > 0)
        g_string_append_printf(reading, ", lines skipped above the table: %" PRId64, title_lines);
    if (title_lines > 0 && !self->has_header)
        reader_warn(self->input,
                    "there is no header, and what precedes line %" PRId64 " was skipped as a title",
                    title_lines + 1);
    g_string_append(reading, self->has_header ? ", header" : ", no header");
    if (self->id_column >= 0)
        describe_role(self, "ids", self->id_column);
    else
        g_string_append(reading, ", no ids");
    if (self->label_column >= 0 && self->cells.width > 1)
        describe_role(self, self->input->wants_batches ? "batches" : "labels", self->label_column);
    if (self->batch_column >= 0)
        describe_role(self, "batches", self->batch_column);
    int64_t dropped = 0;
    for (int64_t i = 0; i < self->cells.width; i++)
        dropped += self->columns[i].role == ROLE_DROPPED;
    if (dropped > 0)
        g_string_append_printf(reading, ", columns left out: %" PRId64, dropped);
}

/* Each column of vectors after the first gets a table that was read as the first one was. */
static bool fill_views(sheet *self, GError **error)
{
    g_autofree char *reading = g_strdup(self->result->reading->str);
    bool has_vectors = false;
    for (int64_t i = 0; i < self->cells.width; i++) {
        const column *seen = &self->columns[i];
        if (seen->role != ROLE_FEATURE || seen->vector_length == 0)
            continue;
        has_vectors = true;
        self->view = seen->view;
        if (self->view > 0) {
            g_autofree char *place = g_strdup_printf("%" PRId64, i);
            self->result =
                reader_add_table(self->input, self->has_header ? sheet_name(self, i) : place, "");
            g_string_assign(self->result->reading, reading);
        }
        describe_role(self, "vectors", i);
        if (!sheet_fill_matrix(self, error) || !sheet_fill_samples(self, error))
            return false;
        /* The features of a vector name no samples. */
        self->result->id_heading = NULL;
    }
    return has_vectors || (sheet_fill_matrix(self, error) && sheet_fill_samples(self, error));
}

static bool note_layout(const sheet *self, table *first, GError **error)
{
    text_layout *layout = &first->layout;
    if (self->cells.column_lines || self->result != first)
        layout->text = NULL;
    if (!layout->text)
        return true;
    layout->separator = self->separator;
    layout->rows = self->cells.rows;
    layout->width = self->cells.width;
    layout->id_column = self->id_column;
    layout->lines = table_allocate(first, self->cells.rows, sizeof *layout->lines, error);
    for (int64_t row = 0; layout->lines && row < self->cells.rows; row++)
        layout->lines[row] = self->cells.records[row].line;
    return layout->lines != NULL;
}

static bool read_sheet(sheet *self, buffer *contents, GError **error)
{
    const input_options *options = self->input->options;
    bool is_view = !self->input->wants_labels;
    int64_t title_lines = 0;
    self->result->layout.encoding = options->encoding;
    if (!decode(contents, &self->result->layout.encoding, error) || !split(self, contents, error) ||
        !grid_frame(&self->cells, !(is_view && options->no_header), &title_lines, error))
        return false;
    bool transpose =
        is_view ? options->transpose
                : self->cells.rows == 1 && self->cells.width > 2 && !self->input->wants_notes;
    if ((transpose && !grid_transpose(&self->cells, error)) || !sheet_survey(self, error) ||
        !sheet_find_header(self, error) || !sheet_assign_roles(self, error))
        return false;
    describe(self, title_lines);
    if (self->id_column >= 0)
        sheet_drop_rows_without_sample(self);
    return is_view ? fill_views(self, error) : sheet_fill_samples(self, error);
}

bool delimited_read(reader *input, input_file *file, GError **error)
{
    sheet text = {.input = input, .result = reader_add_table(input, NULL, "text")};
    table *first = text.result;
    first->is_gzipped = file->stream && !gzdirect(file->stream);
    bool done = file_read_text(file, error) && read_sheet(&text, &file->bytes, error) &&
                note_layout(&text, first, error);
    grid_clear(&text.cells);
    g_free(text.columns);
    return done;
}

bool delimited_read_cells(const char *path, grid *cells, GError **error)
{
    g_auto(input_file) file = {0};
    if (!file_open(&file, path, error) || !file_read_text(&file, error) ||
        !decode(&file.bytes, &(const char *){NULL}, error))
        return false;
    const char *text =
        file.bytes.data + (g_str_has_prefix(file.bytes.data, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
    const char *separator = strpbrk(text, ",;\t");
    const bool done = grid_split(cells, text, strlen(text), *(separator ? separator : ","), error);
    grid_drop_blank_rows(cells, INT64_MAX);
    return done;
}
