/* A framed grid on its way to a table: what each column holds and what it is for. */
#ifndef INPUT_FORMATS_TEXT_SHEET_H
#define INPUT_FORMATS_TEXT_SHEET_H

#include "input/formats/text/cell.h"
#include "input/formats/text/grid.h"
#include "input/reader/reader.h"

typedef enum column_role {
    ROLE_FEATURE,
    ROLE_ID,
    ROLE_LABEL,
    ROLE_NOTE,
    ROLE_DROPPED,
    ROLE_EMPTY
} column_role;

typedef struct column {
    const char *top;           /* its cell in the first row that is not blank */
    int64_t kinds[CELL_KINDS]; /* how many cells below that are of each kind */
    int64_t vector_length;     /* of the first vector that it holds, or 0 */
    int view; /* 0, but each column of vectors after the first is a view of its own */
    bool top_recurs;
    bool is_empty;
    column_role role;
} column;

typedef struct sheet {
    reader *input;
    table *result; /* of the view that is being filled */
    int view;
    grid cells; /* without the header, once that is found */
    char separator;
    column *columns;
    bool has_header;
    int64_t id_column; /* -1 for none */
    int64_t label_column;
    int64_t batch_column;
} sheet;

bool sheet_survey(sheet *self, GError **error);

/* The column's name, or NULL without a header. */
const char *sheet_name(const sheet *self, int64_t index);
bool sheet_holds_text(const sheet *self, int64_t index);
int64_t sheet_count_features(const sheet *self);

/* "line 4, column 2 (from 0, "age")", and the part after the line. Free with g_free. */
char *sheet_describe_cell(const sheet *self, int64_t row, int64_t index);
char *sheet_describe_column(const sheet *self, int64_t index);

/* Sets an error that says where the cell is, what it holds and its fault. Returns false. */
bool sheet_refuse_cell(const sheet *self, int64_t row, int64_t index, const char *fault,
                       GError **error);

/* Such as "12%" or "(3.5)". */
bool is_dressed_number(const char *cell);

/* The steps after the survey, in order. */
bool sheet_find_header(sheet *self, GError **error);
bool sheet_assign_roles(sheet *self, GError **error);
void sheet_drop_rows_without_sample(sheet *self);

/* These two fill the result, once for each view. */
bool sheet_fill_matrix(sheet *self, GError **error);
bool sheet_fill_samples(sheet *self, GError **error);

#endif
