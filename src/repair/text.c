/* A table of text is written from its own bytes: only the id stays, and the rest of a line moves.
 */
#include "repair/mended.h"

#include <csv.h>
#include <unistd.h>
#include <zlib.h>

typedef struct piece {
    const char *start;
    const char *end;
} piece;

typedef struct writer {
    const text_layout *layout;
    GString *text;
    const char **starts; /* of the rows */
    piece line_end;
} writer;

static void append(const writer *w, const char *start, const char *end)
{
    g_string_append_len(w->text, start, end - start);
}

static const char *past_line_end(const char *end)
{
    return end + (*end == '\r') + (end[*end == '\r'] == '\n');
}

/* The first of `stops` that is not within quotes, or the end of the text. */
static const char *find_unquoted(const char *text, const char *stops)
{
    for (bool quoted = false; *text && (quoted || !strchr(stops, *text)); text++)
        quoted ^= *text == '"';
    return text;
}

static piece record_of(const writer *w, int64_t row)
{
    return (piece){w->starts[row], find_unquoted(w->starts[row], "\r\n")};
}

static piece cell_of(const writer *w, piece record, int64_t index)
{
    const char stops[] = {w->layout->separator, '\r', '\n', '\0'};
    const char *runs = w->layout->separator == ' ' ? " " : "";
    const char *start = record.start + strspn(record.start, runs);
    for (int64_t column = 0; column < index && start < record.end; column++) {
        start = MIN(find_unquoted(start, stops) + 1, record.end);
        start += strspn(start, runs);
    }
    return (piece){start, find_unquoted(start, stops)};
}

static void append_id(const writer *w, const mended *self, mended_row row)
{
    if (row.own >= 0) {
        const piece id = cell_of(w, record_of(w, row.own), w->layout->id_column);
        append(w, id.start, id.end);
        return;
    }
    dataset_id_buffer number;
    const char *id = dataset_id(self->samples, row.sample, &number);
    const size_t size = csv_write(NULL, 0, id, strlen(id));
    if (!strpbrk(id, ",;|\"\t\r\n ")) {
        g_string_append(w->text, id);
        return;
    }
    g_string_set_size(w->text, w->text->len + size);
    csv_write(w->text->str + w->text->len - size, size, id, strlen(id));
}

static void append_cells(const writer *w, const mended *self, mended_row row)
{
    for (int64_t column = 0; column < w->layout->width; column++) {
        const int64_t from = !self->moving || self->moving[column] ? row.source : row.own;
        if (column > 0)
            g_string_append_c(w->text, w->layout->separator);
        if (column == w->layout->id_column)
            append_id(w, self, row);
        else if (from < 0)
            g_string_append(w->text, table_is_view(self->input) ? "NaN" : "\"\"");
        else {
            const piece cell = cell_of(w, record_of(w, from), column);
            append(w, cell.start, cell.end);
        }
    }
}

static void append_row(const writer *w, const mended *self, mended_row row)
{
    if (row.source < 0 || (self->moving && row.source != row.own)) {
        append_cells(w, self, row);
        return;
    }
    const piece record = record_of(w, row.source);
    const piece id = w->layout->id_column < 0 ? (piece){record.end, record.end}
                                              : cell_of(w, record, w->layout->id_column);
    append(w, record.start, id.start);
    if (w->layout->id_column >= 0)
        append_id(w, self, row);
    append(w, id.end, record.end);
}

static void find_rows(writer *w, int64_t rows)
{
    const char *text = w->layout->text;
    const char *line = text + (g_str_has_prefix(text, "\357\273\277") ? 3 : 0);
    w->line_end.start = strpbrk(text, "\r\n") ? strpbrk(text, "\r\n") : "\n";
    w->line_end.end = past_line_end(w->line_end.start);
    for (int64_t row = 0, number = 1; row < rows; w->starts[row++] = line)
        for (; number < w->layout->lines[row]; number++)
            line = past_line_end(line + strcspn(line, "\r\n"));
}

static bool write_bytes(FILE *stream, bool gzipped, const char *bytes, size_t size)
{
    if (!gzipped)
        return fwrite(bytes, 1, size, stream) == size;
    gzFile packed = gzdopen(dup(fileno(stream)), "wb");
    return packed && (gzfwrite(bytes, 1, size, packed) == size) + (gzclose(packed) == Z_OK) == 2;
}

bool write_mended_text(const mended *self, output_folder *folder, GError **error)
{
    const text_layout *layout = &self->input->layout;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree const char **starts = g_new0(const char *, layout->rows);
    writer w = {layout, text, .starts = starts};
    find_rows(&w, layout->rows);
    append(&w, layout->text, starts[0]);
    for (guint line = 0; line < self->rows->len; line++) {
        if (line > 0)
            append(&w, w.line_end.start, w.line_end.end);
        append_row(&w, self, mended_row_at(self, line));
    }
    g_string_append(text, record_of(&w, layout->rows - 1).end);

    gsize size = text->len;
    g_autofree char *encoded =
        layout->encoding
            ? g_convert(text->str, (gssize)text->len, layout->encoding, "UTF-8", NULL, &size, NULL)
            : NULL;
    if (layout->encoding && !encoded)
        return FAIL(error, "%s: an id cannot be written in %s", self->input->name,
                    layout->encoding);
    FILE *stream = folder_begin(folder, self->names->pdata[0], error);
    const bool written =
        stream && write_bytes(stream, self->input->is_gzipped, encoded ? encoded : text->str, size);
    return stream && folder_end(folder, error) &&
           (written || FAIL(error, "cannot write %s", (char *)self->names->pdata[0]));
}
