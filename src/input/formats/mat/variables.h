/* The variables of a .mat file, in libmatio's form, and their conversion to tables. */
#ifndef INPUT_FORMATS_MAT_VARIABLES_H
#define INPUT_FORMATS_MAT_VARIABLES_H

#include "input/table/elements.h"
#include "input/table/table.h"

#include <matio.h>

typedef struct mat_variable {
    char *name; /* "X", "X{2}" or "data.X" */
    matvar_t *value;
} mat_variable;

typedef struct mat_file {
    GArray *variables;     /* of mat_variable, in the file's order; a struct gives its fields */
    GPtrArray *roots;      /* what they lie in */
    GPtrArray *unreadable; /* the names of those that could not be read */
} mat_file;

void mat_file_init(mat_file *file);
void mat_file_clear(mat_file *file);

/* An empty array of mat_variable that owns the names. */
GArray *mat_variables_new(void);
void mat_variables_add(GArray *variables, char *name, matvar_t *value);

/* "X (1x2 cell: 4485x20, 4485x59), Y (4485x1)". Free with g_free. */
char *mat_file_describe(const mat_file *file);

/* Real numbers in two dimensions, dense or sparse, and not empty. `value` may be NULL. */
bool mat_is_matrix(const matvar_t *value);

/* The entries of a cell array; 0 for anything else. An entry may be NULL. */
size_t mat_cell_count(const matvar_t *value);
matvar_t *mat_cell(const matvar_t *value, size_t index);

element_type mat_element_type(const matvar_t *value);

/* Of a dense matrix, counted column by column. */
double mat_number(const matvar_t *value, size_t index);

/* Moves a matrix's numbers into the table, which leaves `value` empty if it was dense. */
bool mat_move_to_table(matvar_t *value, bool transpose, table *view, GError **error);

#endif
