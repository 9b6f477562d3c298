/* What a cell of a table holds. */
#ifndef INPUT_FORMATS_TEXT_CELL_H
#define INPUT_FORMATS_TEXT_CELL_H

typedef enum cell_kind {
    CELL_MISSING,
    CELL_WHOLE,
    CELL_REAL, /* any other number, under either mark, or a vector of numbers */
    CELL_TEXT,
    CELL_KINDS
} cell_kind;

cell_kind cell_kind_of(const char *text);

#endif
