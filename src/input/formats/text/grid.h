/* Delimited text cut into cells, through libcsv. */
#ifndef INPUT_FORMATS_TEXT_GRID_H
#define INPUT_FORMATS_TEXT_GRID_H

#include "input/table/buffer.h"

typedef struct record {
    size_t offset; /* of its first cell; each cell ends in a NUL, and so does the byte before */
    int64_t line;  /* where it starts, from 1 */
    int64_t fields;
    int64_t filled; /* the fields up to the last that is not empty */
} record;

/* Start from zeros. */
typedef struct grid {
    buffer cells;
    record *records;
    int64_t rows;
    int64_t width;         /* set by grid_frame */
    int64_t *column_lines; /* once transposed, the line that each column came from */
} grid;

/* Empty lines give no record. A run of spaces is one separator. */
bool grid_split(grid *self, const char *text, size_t size, char separator, GError **error);
void grid_clear(grid *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(grid, grid_clear)

const char *grid_first_cell(const grid *self, int64_t row);
const char *grid_next_cell(const char *cell);
const char *grid_cell(const grid *self, int64_t row, int64_t column);

static inline bool grid_is_blank(const grid *self, int64_t row)
{
    return self->records[row].filled == 0;
}

void grid_drop_first_rows(grid *self, int64_t count);
void grid_drop_blank_rows(grid *self, int64_t narrower_than);

/* Every record must have the grid's width. Blank ones are dropped. */
bool grid_transpose(grid *self, GError **error);

#endif
