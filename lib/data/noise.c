/* The paper's two kinds of noise. */
#include "core/arena.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/random.h"
#include "data/moments.h"

#include <math.h>

static corregen_status count_noisy_rows(int64_t rows, double ratio, int64_t *count)
{
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    if (!(ratio >= 0 && ratio <= 1))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the ratio must be from 0 to 1, not %g", ratio);
    /* 0.29 * 100 is just under 29 in binary. */
    *count = (int64_t)(ratio * (double)rows * (1 + 0x1p-51));
    return CORREGEN_OK;
}

corregen_status corregen_noise_mismatch(int64_t rows, double ratio, uint64_t seed,
                                        const corregen_allocator *allocator, int64_t *origin)
{
    CG_REQUIRE(origin);
    int64_t count = 0;
    CG_TRY(count_noisy_rows(rows, ratio, &count));
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    int64_t *chosen = CG_NEW(&arena, int64_t, rows);
    CG_TRY(cg_arena_status(&arena));

    cg_random random = cg_random_stream(seed, CG_RANDOM_MISMATCH, 0);
    cg_random_order(&random, chosen, rows, count);
    for (int64_t i = 0; i < rows; i++)
        origin[i] = i;
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = chosen[i + cg_random_below(&random, count - i)];
        const int64_t row = origin[other];
        origin[other] = origin[chosen[i]];
        origin[chosen[i]] = row;
    }
    cg_arena_free(&arena);
    return CORREGEN_OK;
}

/* `present` gets a flag for each row. */
static corregen_status measure_columns(const corregen_matrix *matrix, cg_moments *columns,
                                       bool *present)
{
    for (int64_t i = 0; i < matrix->rows; i++) {
        cg_row_summary summary;
        CG_TRY(cg_matrix_check_row(matrix, i, "the values", i, &summary));
        present[i] = summary.present;
        const float *row = cg_matrix_float_row(matrix, i);
        for (int64_t j = 0; j < matrix->columns; j++)
            if (!isnan(row[j]))
                cg_moments_add(&columns[j], row[j]);
    }
    return CORREGEN_OK;
}

static corregen_status corrupt(float *values, const corregen_matrix *matrix, int64_t count,
                               cg_random random, cg_arena *arena, uint8_t *corrupted)
{
    int64_t *chosen = CG_NEW(arena, int64_t, matrix->rows);
    bool *present = CG_NEW(arena, bool, matrix->rows);
    cg_moments *columns = CG_NEW(arena, cg_moments, matrix->columns);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(measure_columns(matrix, columns, present));
    cg_random_order(&random, chosen, matrix->rows, count);
    if (corrupted)
        memset(corrupted, 0, (size_t)matrix->rows);
    for (int64_t i = 0; i < count; i++) {
        float *row = values + chosen[i] * matrix->columns;
        for (int64_t j = 0; j < matrix->columns; j++) {
            const double deviation = sqrt(columns[j].squares / fmax(1, columns[j].count));
            row[j] = (float)(row[j] + columns[j].mean + deviation * cg_random_normal(&random));
        }
        if (corrupted)
            corrupted[chosen[i]] = present[chosen[i]];
    }
    return CORREGEN_OK;
}

corregen_status corregen_noise_corrupt(float *values, int64_t rows, int64_t columns, double ratio,
                                       uint64_t seed, const corregen_allocator *allocator,
                                       uint8_t *corrupted)
{
    CG_REQUIRE(values);
    int64_t count = 0;
    CG_TRY(count_noisy_rows(rows, ratio, &count));
    CG_TRY(cg_check_count(columns, 1, CORREGEN_MAX_COLUMNS, "columns"));
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    corregen_matrix matrix = corregen_matrix_of(values, rows, columns);
    matrix.missing_cells = 1;
    return cg_arena_release(&arena, corrupt(values, &matrix, count,
                                            cg_random_stream(seed, CG_RANDOM_CORRUPTION, 0), &arena,
                                            corrupted));
}
