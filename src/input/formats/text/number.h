/* Numbers as tables spell them, with either decimal mark and in any locale. */
#ifndef INPUT_FORMATS_TEXT_NUMBER_H
#define INPUT_FORMATS_TEXT_NUMBER_H

#include <stdbool.h>

typedef enum cell_kind {
    CELL_MISSING, /* empty, NA, NaN and the like */
    CELL_WHOLE,   /* digits alone, TRUE or FALSE */
    CELL_REAL,    /* any other number, under either mark */
    CELL_TEXT,
    CELL_KINDS
} cell_kind;

cell_kind cell_kind_of(const char *text);

/* `mark` is '.' or ','; the other may group thousands. `value` may be NULL. */
bool number_parse(const char *text, char mark, double *value);

#endif
