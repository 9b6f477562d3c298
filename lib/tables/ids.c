#include "tables/ids.h"

#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_ROWS = 8,   /* that are not likely to share their numbers by chance */
    GLANCED_ROWS = 24, /* rule out most columns */
    MOST_COMPARED = 8  /* columns */
};

/* ---- Headings ---- */

/* Not the C library's, which follow the host's locale. */
static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* `words` are in lower case, with a space after each. */
static bool is_among(const char *heading, const char *words)
{
    for (; *words; words = strchr(words, ' ') + 1) {
        size_t i = 0;
        while (words[i] != ' ' && to_lower(heading[i]) == words[i])
            i++;
        if (words[i] == ' ' && !heading[i])
            return true;
    }
    return false;
}

/* As "patient_id" and "patientId" do, and "acid" does not. */
static bool ends_in_id(const char *heading)
{
    if (strlen(heading) <= 2)
        return false;
    const char *end = strchr(heading, '\0') - 2;
    const bool starts_word = !is_lower(to_lower(end[-1])) || (is_lower(end[-1]) && *end == 'I');
    return starts_word && is_among(end, "id ");
}

static int64_t find_heading(const char *const *headings, int64_t count, const char *words)
{
    for (int64_t i = 0; i < count; i++)
        /* In capitals, that is a gene. */
        if (headings[i] && is_among(headings[i], words) && strcmp(headings[i], "IDS") != 0)
            return i;
    return -1;
}

int64_t corregen_find_id_column(const char *const *headings, int64_t count,
                                int32_t first_holds_text)
{
    if (!headings || count < 1 || !headings[0])
        return count > 0 && first_holds_text ? 0 : -1;
    const int64_t named = find_heading(headings, count, "id ids sample_id sampleid sample.id ");
    if (named >= 0)
        return named;
    if (first_holds_text || ends_in_id(headings[0]) ||
        is_among(headings[0], "subject key barcode "))
        return 0;
    return find_heading(headings, count, "name sample sample_name ");
}

/* ---- Row numbers ---- */

/* -1 if it is anything but a few digits. */
static int64_t number_of(const char *id)
{
    const size_t digits = strspn(id, "0123456789");
    return digits > 0 && digits < 19 && !id[digits] ? strtoll(id, NULL, 10) : -1;
}

bool cg_id_is_number(const char *id)
{
    return number_of(id + (*id == '-')) >= 0;
}

bool cg_ids_count_rows(const cg_table *table)
{
    const char *const *ids = table->given.ids;
    for (int64_t row = 0; row < table->matrix.rows; row++)
        if (number_of(ids[row]) != row + (number_of(ids[0]) == 1))
            return false;
    return true;
}

/* In any order. */
static bool counts_from(const cg_table *table, int start)
{
    for (int64_t row = 0; row < table->matrix.rows; row++) {
        const int64_t number = number_of(table->given.ids[row]);
        if (number < start || number >= start + table->matrix.rows)
            return false;
    }
    return true;
}

corregen_status cg_check_same_counting(const cg_table *one, const cg_table *other)
{
    for (int start = 0; start <= 1 && one->matrix.rows == other->matrix.rows; start++)
        if (counts_from(one, start) && counts_from(other, !start))
            return CG_FAIL(CORREGEN_ERROR_DATA, "%s numbers its rows from %d and %s from %d",
                           one->given.label, start, other->given.label, !start);
    return CORREGEN_OK;
}

/* ---- Ids among the features ---- */

typedef struct column {
    const cg_table *table;
    int64_t place;
} column;

static double cell_of(column c, int64_t row)
{
    const corregen_matrix *m = &c.table->matrix;
    const int64_t at = row * m->row_stride + c.place * m->column_stride;
    return m->type == CORREGEN_FLOAT32 ? ((const float *)m->values)[at]
                                       : ((const double *)m->values)[at];
}

static bool starts_like_ids(column c)
{
    for (int64_t row = 0; row < cg_min(c.table->matrix.rows, GLANCED_ROWS); row++) {
        if (cell_of(c, row) != floor(cell_of(c, row)))
            return false;
        for (int64_t earlier = 0; earlier < row; earlier++)
            if (cell_of(c, earlier) == cell_of(c, row))
                return false;
    }
    return true;
}

/* Says whether they are distinct whole numbers. */
static bool sort_ids(column c, int64_t rows, double *sorted)
{
    for (int64_t row = 0; row < rows; row++) {
        sorted[row] = cell_of(c, row);
        if (sorted[row] != floor(sorted[row]))
            return false;
    }
    qsort(sorted, (size_t)rows, sizeof *sorted, cg_by_rising_value);
    for (int64_t row = 1; row < rows; row++)
        if (sorted[row] == sorted[row - 1])
            return false;
    return true;
}

/* Whether most of their numbers are the same, and some of those stand in other rows. */
static bool hold_moved_ids(column a, column b, double *room)
{
    const int64_t rows = a.table->matrix.rows;
    if (!sort_ids(a, rows, room) || !sort_ids(b, rows, room + rows))
        return false;
    int64_t shared = 0;
    int64_t in_place = 0;
    for (int64_t row = 0; row < rows; row++) {
        shared +=
            bsearch(room + row, room + rows, (size_t)rows, sizeof *room, cg_by_rising_value) != 0;
        in_place += cell_of(a, row) == cell_of(b, row);
    }
    return 2 * shared > rows && in_place < shared;
}

/* The other table's column of the same heading, or else the first for the first; -1 for none. */
static int64_t counterpart_of(column c, const cg_table *other)
{
    for (int64_t j = 0;
         c.table->given.features && other->given.features && j < other->matrix.columns; j++)
        if (strcmp(c.table->given.features[c.place], other->given.features[j]) == 0)
            return j;
    return c.place == 0 ? 0 : -1;
}

/* In a table of ranks, every column holds the same numbers. */
static bool is_among_ranks(column c, double *room)
{
    const int64_t columns = c.table->matrix.columns;
    return columns > 1 && hold_moved_ids(c, (column){c.table, (c.place + 1) % columns}, room);
}

static corregen_status compare_columns(const cg_table *one, const cg_table *other,
                                       cg_arena *scratch)
{
    double *room = NULL;
    for (int64_t j = 0, compared = 0; j < one->matrix.columns && compared < MOST_COMPARED; j++) {
        const column a = {one, j};
        if (!starts_like_ids(a))
            continue;
        compared++;
        const column b = {other, counterpart_of(a, other)};
        room = room ? room : CG_NEW_TABLE(scratch, double, 2, one->matrix.rows);
        CG_TRY(cg_arena_status(scratch));
        if (b.place >= 0 && hold_moved_ids(a, b, room) && !is_among_ranks(a, room))
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "the column \"%.40s\" of %s may hold ids or a feature: %s has the same "
                           "whole numbers in another order",
                           one->given.features ? one->given.features[j] : "0", one->given.label,
                           other->given.label);
    }
    return CORREGEN_OK;
}

static bool may_hold_ids(const cg_table *table)
{
    return table->given.may_hold_ids && table->matrix.kind == CORREGEN_DENSE &&
           table->matrix.rows >= FEWEST_ROWS;
}

corregen_status cg_check_hidden_ids(const cg_table *one, const cg_table *other,
                                    const cg_arena *memory)
{
    if (!may_hold_ids(one) || !may_hold_ids(other) || one->matrix.rows != other->matrix.rows)
        return CORREGEN_OK;
    corregen_matrix checked;
    CG_TRY(cg_matrix_import(&checked, one->given.matrix, one->given.label));
    CG_TRY(cg_matrix_import(&checked, other->given.matrix, other->given.label));
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, compare_columns(one, other, &scratch));
}
