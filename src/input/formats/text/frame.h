/* Finds the table in a text: its separator, its width and the line where it starts. */
#ifndef INPUT_FORMATS_TEXT_FRAME_H
#define INPUT_FORMATS_TEXT_FRAME_H

#include "input/formats/text/grid.h"

typedef struct tally {
    int64_t numbers, texts;
} tally;

tally tally_of(const grid *cells, int64_t row);

/* The one that cuts the first lines into the greatest share of numbers. */
char choose_separator(const char *text, size_t size, bool holds_labels);
const char *separator_name(char separator);

/* Drops the lines of title above the table and counts them, and refuses rows of another width.
 * Afterwards there is a row that is not blank, and every row has `width` cells or more. */
bool grid_frame(grid *cells, bool may_have_header, int64_t *title_lines, GError **error);

#endif
