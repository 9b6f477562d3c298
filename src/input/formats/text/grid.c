#include "input/formats/text/grid.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

enum {
    FIELD_GROWTH_BYTES = 1 << 16
};

typedef struct splitter {
    buffer *cells;
    buffer records;
    record current;
    char separator;
    int64_t line;
    bool after_return; /* the latest byte was a carriage return that ended a line */
    GError *error;
} splitter;

static int64_t count_line_ends(const char *text, size_t size)
{
    int64_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'));
    return count;
}

/* `text` is NULL for an empty field without quotes. */
static void take_field(void *text, size_t size, void *user)
{
    splitter *self = user;
    self->after_return = false;
    if (self->error || (!text && self->separator == ' '))
        return;
    if (self->current.fields++ == 0) {
        self->current.offset = self->cells->size;
        self->current.line = self->line;
    }
    if (text && size > 0) {
        self->current.filled = self->current.fields;
        self->line += count_line_ends(text, size);
    }
    buffer_append(self->cells, text ? text : "", size + 1, &self->error);
}

static void take_line_end(int character, void *user)
{
    splitter *self = user;
    self->line += !(character == '\n' && self->after_return);
    self->after_return = character == '\r';
    if (!self->error && self->current.fields > 0)
        buffer_append(&self->records, &self->current, sizeof self->current, &self->error);
    self->current = (record){0};
}

static bool parse(struct csv_parser *parser, splitter *self, const char *text, size_t size,
                  GError **error)
{
    size_t parsed = csv_parse(parser, text, size, take_field, take_line_end, self);
    if (parsed != size && csv_error(parser) != CSV_EPARSE)
        return FAIL(error, "out of memory for a field on line %" PRId64, self->line);
    if (parsed != size)
        return FAIL(error, "line %" PRId64 " has a quote that is stray or not closed", self->line);
    if (csv_fini(parser, take_field, take_line_end, self) != 0)
        return FAIL(error, "line %" PRId64 " opens a quote that is not closed", self->line);
    return !self->error || FAIL(error, "%s", self->error->message);
}

bool grid_split(grid *self, const char *text, size_t size, char separator, GError **error)
{
    /* A cell and its NUL are no longer than a field and its separator. */
    if (!buffer_reserve(&self->cells, size + 2, error) ||
        !buffer_append(&self->cells, "", 1, error))
        return false;
    struct csv_parser parser;
    csv_init(&parser,
             CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, FIELD_GROWTH_BYTES);
    splitter state = {.cells = &self->cells, .separator = separator, .line = 1};
    bool done = parse(&parser, &state, text, size, error);
    csv_free(&parser);
    g_clear_error(&state.error);
    self->records = (record *)(void *)state.records.data;
    self->rows = (int64_t)(state.records.size / sizeof(record));
    return done;
}

void grid_clear(grid *self)
{
    buffer_clear(&self->cells);
    g_free(self->records);
    g_free(self->column_lines);
    *self = (grid){0};
}

const char *grid_first_cell(const grid *self, int64_t row)
{
    return self->cells.data + self->records[row].offset;
}

const char *grid_next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

const char *grid_cell(const grid *self, int64_t row, int64_t column)
{
    const char *cell = grid_first_cell(self, row);
    while (column-- > 0)
        cell = grid_next_cell(cell);
    return cell;
}

void grid_drop_first_rows(grid *self, int64_t count)
{
    self->rows -= count;
    memmove(self->records, self->records + count, (size_t)self->rows * sizeof(record));
}

void grid_drop_blank_rows(grid *self, int64_t narrower_than)
{
    int64_t kept = 0;
    for (int64_t row = 0; row < self->rows; row++)
        if (!grid_is_blank(self, row) || self->records[row].fields >= narrower_than)
            self->records[kept++] = self->records[row];
    self->rows = kept;
}

/* Uses up the source: each of its records' offsets moves along its row. */
static bool copy_transposed(grid *source, grid *target, GError **error)
{
    target->records = allocate(target->rows, sizeof *target->records, error);
    if (target->records)
        target->column_lines = allocate(target->width, sizeof *target->column_lines, error);
    if (!target->column_lines || !buffer_reserve(&target->cells, source->cells.size + 1, error))
        return false;
    char *end = target->cells.data;
    *end++ = '\0';
    for (int64_t row = 0; row < target->rows; row++) {
        record *made = &target->records[row];
        *made = (record){.offset = (size_t)(end - target->cells.data), .fields = target->width};
        for (int64_t column = 0; column < target->width; column++) {
            const char *cell = grid_first_cell(source, column);
            made->filled = *cell ? column + 1 : made->filled;
            end = g_stpcpy(end, cell) + 1;
            source->records[column].offset += strlen(cell) + 1;
            target->column_lines[column] = source->records[column].line;
        }
    }
    target->cells.size = (size_t)(end - target->cells.data);
    return true;
}

bool grid_transpose(grid *self, GError **error)
{
    grid_drop_blank_rows(self, INT64_MAX);
    grid turned = {.rows = self->width, .width = self->rows};
    bool done = copy_transposed(self, &turned, error);
    grid_clear(self);
    *self = turned;
    return done;
}
