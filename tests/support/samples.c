#include "samples.h"

#include "expect.h"
#include "owned.h"

#include <math.h>

DEFINE_RELEASE(data)

float *random_floats(int64_t count, uint64_t seed)
{
    float *values = zeros(count);
    uint64_t state = (seed + 1) * 0x9e3779b97f4a7c15U;
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (float)(state >> 40) / (1 << 23) - 1;
    }
    return values;
}

corregen_matrix *matrix_of(const float *values, int64_t rows, int64_t columns)
{
    corregen_matrix matrix = corregen_matrix_of(values, rows, columns);
    return COPY_OF(&matrix, 1);
}

corregen_matrix *random_matrix(int64_t rows, int64_t columns, uint64_t seed)
{
    return matrix_of(random_floats(rows * columns, seed), rows, columns);
}

int64_t *row_range(int64_t first, int64_t count)
{
    int64_t *rows = SCRATCH(int64_t, count);
    for (int64_t i = 0; i < count; i++)
        rows[i] = first + i;
    return rows;
}

static void store(void *values, int32_t type, int64_t index, float value)
{
    if (type == CORREGEN_FLOAT64)
        ((double *)values)[index] = value;
    else
        ((float *)values)[index] = value;
}

/* Gaps between the cells hold NaN, which spoils any result that reads them. */
static void store_dense(const float *plain, corregen_matrix *matrix)
{
    int64_t extent =
        (matrix->rows - 1) * matrix->row_stride + (matrix->columns - 1) * matrix->column_stride + 1;
    void *values =
        scratch((size_t)extent, matrix->type == CORREGEN_FLOAT64 ? sizeof(double) : sizeof(float));
    for (int64_t i = 0; i < extent; i++)
        store(values, matrix->type, i, NAN);
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->columns; j++)
            store(values, matrix->type, i * matrix->row_stride + j * matrix->column_stride,
                  plain[i * matrix->columns + j]);
    matrix->values = values;
}

static void store_sparse(const float *plain, corregen_matrix *matrix)
{
    void *values = SCRATCH(double, matrix->rows * matrix->columns);
    int32_t *column_indices = SCRATCH(int32_t, matrix->rows * matrix->columns);
    int64_t *row_starts = SCRATCH(int64_t, matrix->rows + 1);
    int64_t entries = 0;
    for (int64_t i = 0; i < matrix->rows; i++) {
        for (int32_t j = 0; j < matrix->columns; j++) {
            float value = plain[i * matrix->columns + j];
            if (value != 0) {
                column_indices[entries] = j;
                store(values, matrix->type, entries++, value);
            }
        }
        row_starts[i + 1] = entries;
    }
    matrix->kind = CORREGEN_CSR;
    matrix->values = values;
    matrix->row_stride = matrix->column_stride = 0;
    matrix->row_starts = row_starts;
    matrix->column_indices = column_indices;
}

corregen_matrix *stored_as(const corregen_matrix *plain, layout how)
{
    corregen_matrix *matrix = COPY_OF(plain, 1);
    if (how == LAYOUT_FLOAT64 || how == LAYOUT_CSR_FLOAT64)
        matrix->type = CORREGEN_FLOAT64;
    if (how == LAYOUT_COLUMN_MAJOR) {
        matrix->row_stride = 1;
        matrix->column_stride = plain->rows;
    } else if (how == LAYOUT_PADDED) {
        matrix->row_stride = plain->columns + 3;
    }
    if (how == LAYOUT_CSR || how == LAYOUT_CSR_FLOAT64)
        store_sparse(plain->values, matrix);
    else
        store_dense(plain->values, matrix);
    return matrix;
}

static samples *empty_samples(int32_t view_count, int64_t rows, const int64_t *columns)
{
    samples *set = SCRATCH(samples, 1);
    set->view_count = view_count;
    set->rows = rows;
    set->classes = SCRATCH(int32_t, rows);
    for (int32_t view = 0; view < view_count; view++) {
        set->columns[view] = columns[view];
        set->values[view] = zeros(rows * columns[view]);
        set->matrices[view] = corregen_matrix_of(set->values[view], rows, columns[view]);
        set->views[view] = &set->matrices[view];
    }
    return set;
}

float *sample_row(const samples *set, int32_t view, int64_t row)
{
    return set->values[view] + row * set->columns[view];
}

/* A class raises every third column. Many other cells are exactly 0, for the sparse layouts. */
samples *make_samples(int32_t view_count, int64_t rows)
{
    static const int64_t columns[MOST_SAMPLE_VIEWS] = {17, 6, 9};
    ck_assert_int_le(view_count, MOST_SAMPLE_VIEWS);
    samples *set = empty_samples(view_count, rows, columns);
    for (int32_t view = 0; view < view_count; view++) {
        const float *noise = random_floats(rows * set->columns[view], (uint64_t)view);
        for (int64_t i = 0; i < rows; i++) {
            set->classes[i] = (int32_t)(i % SAMPLE_CLASSES);
            for (int64_t j = 0; j < set->columns[view]; j++) {
                float level = j % SAMPLE_CLASSES == set->classes[i] ? 3 : 0;
                sample_row(set, view, i)[j] = fmaxf(0, level + *noise++);
            }
        }
    }
    return set;
}

samples *select_samples(const samples *set, const int64_t *rows, int64_t count)
{
    samples *chosen = empty_samples(set->view_count, count, set->columns);
    for (int64_t i = 0; i < count; i++) {
        chosen->classes[i] = set->classes[rows[i]];
        for (int32_t view = 0; view < set->view_count; view++)
            memcpy(sample_row(chosen, view, i), sample_row(set, view, rows[i]),
                   (size_t)set->columns[view] * sizeof(float));
    }
    return chosen;
}

void make_absent(samples *set, int32_t view, int64_t row)
{
    for (int64_t j = 0; j < set->columns[view]; j++)
        sample_row(set, view, row)[j] = NAN;
}

double accuracy_of(const samples *set, const int32_t *cluster)
{
    corregen_scores scores = CORREGEN_INIT(scores);
    ASSERT_OK(corregen_score_clusters(set->classes, cluster, set->rows, NULL, &scores));
    return scores.accuracy;
}

corregen_data *data_of(const samples *set)
{
    corregen_data *data;
    ASSERT_OK(corregen_data_create(set->views, set->view_count, NULL, &data));
    return own(data, release_data);
}

static corregen_status read_samples(void *user, int32_t view, const int64_t *rows, int64_t count,
                                    corregen_matrix *batch)
{
    *batch = select_samples(user, rows, count)->matrices[view];
    return CORREGEN_OK;
}

corregen_source source_of(samples *set)
{
    return (corregen_source){.size = sizeof(corregen_source),
                             .user = set,
                             .rows = set->rows,
                             .views = set->view_count,
                             .columns = set->columns,
                             .read = read_samples};
}

corregen_data *streamed_data_of(const corregen_source *source)
{
    corregen_data *data;
    ASSERT_OK(corregen_data_create_streamed(source, NULL, &data));
    return own(data, release_data);
}

const corregen_batch *const *batches_of(const samples *set, const int64_t *rows, int64_t count)
{
    struct {
        corregen_batch parts[MOST_SAMPLE_VIEWS];
        const corregen_batch *pointers[MOST_SAMPLE_VIEWS];
    } *batches = scratch(1, sizeof *batches);
    const samples *chosen = select_samples(set, rows, count);
    for (int32_t view = 0; view < set->view_count; view++) {
        batches->parts[view] = (corregen_batch){
            .size = sizeof(corregen_batch), .rows = rows, .features = chosen->views[view]};
        batches->pointers[view] = &batches->parts[view];
    }
    return batches->pointers;
}
