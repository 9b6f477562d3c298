/* Whether a number stands for "missing". Such a code is one exact value that several columns have,
 * far from all their other values: -9999, or 0 among log intensities near 24. The zeros of counts
 * can lie as far off, but they are measurements, also after a logarithm. */
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/moments.h"
#include "data/transform_fit.h"
#include "survey/survey.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_CELLS = 1 << 22, /* that are looked at, but always LEAST_ROWS */
    LEAST_ROWS = 256
};

#define FAR           5.0 /* deviations of the other values, and more than their range */
#define NEAR          2.0
#define MOST_NEAR     0.1   /* of the code's cells */
#define MOST_CODED    0.5   /* of all cells: more is a sparse view */
#define MOST_LOGGED   0.25  /* of the rows that have the code */
#define WIDEST_LOG    100.0 /* no logarithm puts zero further from the rest */
#define NEARLY_WHOLE  0.02
#define LARGEST_COUNT 10.0 /* that is told from its neighbours after rounding */

/* One end of a column. The high end is the low end of the negated values. */
typedef struct column_end {
    double value;
    double count;
    double next; /* the nearest other value */
    cg_moments others;
} column_end;

typedef struct search {
    int64_t columns;
    int32_t *places;
    double *values;
    column_end (*ends)[2];
    double *entries; /* of each column: its cells that are not zero */
    double rows;
    bool has_fractions;

    double code;
    double near_cells;
    double telling_rows; /* that have the code */
    double logged_rows;  /* of those */
} search;

/* ---- The ends of the columns ---- */

static void add_to_end(column_end *end, double value, double count)
{
    if (value == end->value) {
        end->count += count;
        return;
    }
    cg_moments passed = {count, value, 0};
    if (value < end->value) {
        passed = (cg_moments){end->count, end->value, 0};
        end->value = value;
        end->count = count;
    }
    end->next = passed.mean < end->next ? passed.mean : end->next;
    end->others = cg_moments_join(end->others, passed);
}

static void add_cells(const search *s, int64_t column, double value, double count)
{
    add_to_end(&s->ends[column][0], value, count);
    add_to_end(&s->ends[column][1], -value, count);
}

static void measure_ends(void *context, const corregen_matrix *matrix, int64_t row)
{
    search *s = context;
    const int64_t count = cg_matrix_read_entries(matrix, row, s->places, s->values);
    for (int64_t i = 0; i < count; i++) {
        s->entries[s->places[i]]++;
        if (isnan(s->values[i]))
            continue;
        s->has_fractions = s->has_fractions || s->values[i] != floor(s->values[i]);
        add_cells(s, s->places[i], s->values[i], 1);
    }
    s->rows++;
}

static double value_at(const search *s, int64_t column, int side)
{
    return side == 0 ? s->ends[column][0].value : 0 - s->ends[column][1].value;
}

/* In deviations of the other values; NaN if those do not vary, and so give no measure. */
static double distance_of(const column_end *end)
{
    return end->others.squares > 0
               ? (end->next - end->value) / sqrt(end->others.squares / end->others.count)
               : NAN;
}

static bool is_far(const search *s, int64_t column, int side)
{
    const column_end *end = &s->ends[column][side];
    const double range = -s->ends[column][!side].value - end->next;
    return isgreater(distance_of(end), FAR) && end->next - end->value > range;
}

/* The value that is far in the most columns, if that is two or more; else NaN. */
static double find_candidate(const search *s, double *room)
{
    int64_t count = 0;
    for (int64_t i = 0; i < 2 * s->columns; i++)
        if (is_far(s, i / 2, (int)(i % 2)))
            room[count++] = value_at(s, i / 2, (int)(i % 2));
    qsort(room, (size_t)count, sizeof *room, cg_by_rising_value);
    double candidate = NAN;
    for (int64_t i = 1, run = 1, longest = 1; i < count; i++) {
        run = room[i] == room[i - 1] ? run + 1 : 1;
        candidate = run > longest ? room[i] : candidate;
        longest = cg_max(longest, run);
    }
    return candidate;
}

/* ---- What speaks against a candidate ---- */

static bool is_near(const search *s, int64_t column)
{
    for (int side = 0; side < 2; side++)
        if (value_at(s, column, side) == s->code)
            return isless(distance_of(&s->ends[column][side]), NEAR);
    return true;
}

/* Whether the row's small values, with the logarithm undone, are whole multiples of its least. */
static bool holds_multiples(const search *s, double least, double log_base)
{
    const double unit = expm1((least - s->code) * log_base);
    int64_t multiples = 0;
    for (int64_t j = 0; j < s->columns; j++) {
        const double count = expm1((s->values[j] - s->code) * log_base) / unit;
        if (!isgreater(count, 0) || count > LARGEST_COUNT)
            continue;
        if (fabs(count - round(count)) > NEARLY_WHOLE * count)
            return false;
        multiples++;
    }
    return multiples > 2;
}

static void examine_row(void *context, const corregen_matrix *matrix, int64_t row)
{
    search *s = context;
    cg_matrix_read_row(matrix, row, s->values);
    double least = INFINITY;
    bool has_code = false;
    for (int64_t j = 0; j < s->columns; j++) {
        has_code |= s->values[j] == s->code;
        s->near_cells += s->values[j] == s->code && is_near(s, j);
        least = isgreater(s->values[j], s->code) ? fmin(least, s->values[j]) : least;
    }
    s->telling_rows += has_code;
    s->logged_rows += has_code && s->has_fractions && least - s->code < WIDEST_LOG &&
                      (holds_multiples(s, least, 1) || holds_multiples(s, least, log(2)) ||
                       holds_multiples(s, least, log(10)));
}

static corregen_status judge_candidate(search *s, const cg_sample *sample, int view, bool *is_code)
{
    double at_ends = 0;
    double far_cells = 0;
    for (int64_t i = 0; i < 2 * s->columns; i++) {
        const int side = (int)(i % 2);
        const double cells = value_at(s, i / 2, side) == s->code ? s->ends[i / 2][side].count : 0;
        at_ends += cells;
        far_cells += is_far(s, i / 2, side) ? cells : 0;
    }
    if (isnan(s->code) || (s->code == 0 && !s->has_fractions) ||
        at_ends > MOST_CODED * s->rows * (double)s->columns)
        return CORREGEN_OK;
    CG_TRY(cg_sample_visit(sample, view, examine_row, s));
    *is_code =
        s->near_cells <= MOST_NEAR * far_cells && s->logged_rows <= MOST_LOGGED * s->telling_rows;
    return CORREGEN_OK;
}

static corregen_status find_code(const corregen_data *data, int view, cg_arena *arena, double *code)
{
    const int64_t columns = data->columns[view];
    cg_sample sample;
    CG_TRY(cg_sample_draw(data, cg_max(LEAST_ROWS, cg_min(CG_TRANSFORM_ROWS, MOST_CELLS / columns)),
                          0, arena, &sample));
    search s = {columns, CG_NEW(arena, int32_t, columns), CG_NEW_TABLE(arena, double, 2, columns),
                cg_allocate(arena, columns, 1, sizeof *s.ends),
                .entries = CG_NEW(arena, double, columns)};
    CG_TRY(cg_arena_status(arena));
    for (int64_t j = 0; j < columns; j++)
        s.ends[j][0] = s.ends[j][1] = (column_end){INFINITY, .next = INFINITY};
    CG_TRY(cg_sample_visit(&sample, view, measure_ends, &s));
    for (int64_t j = 0; j < columns; j++)
        if (s.entries[j] < s.rows)
            add_cells(&s, j, 0, s.rows - s.entries[j]);
    s.code = find_candidate(&s, s.values);
    bool is_code = false;
    CG_TRY(judge_candidate(&s, &sample, view, &is_code));
    *code = is_code ? s.code : NAN;
    return CORREGEN_OK;
}

corregen_status cg_choose_missing_values(const corregen_data *data, cg_list *missing_value)
{
    missing_value->count = data->views;
    for (int view = 0; view < data->views; view++) {
        cg_arena arena = cg_arena_like(&data->arena);
        CG_TRY(
            cg_arena_release(&arena, find_code(data, view, &arena, &missing_value->items[view])));
    }
    return CORREGEN_OK;
}
