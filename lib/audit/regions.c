#include "audit/regions.h"

#include "cluster/local_means.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/census.h"

#include <math.h>

enum {
    ROWS_PER_REGION = 12,
    LEADING_COLUMNS = 12
};

#define EXTREME      0.02 /* the limits pass over this share of the rows */
#define FAR_MARGIN   2.0
#define SHORT_MARGIN 0.55
#define FULL_MARGIN  4.0  /* of the odds that a cell is filled */
#define FEW_ROWS     20.0 /* the extremes of so few say little, and the margins widen */
#define ROUNDING     1e-4F

static double offset_of(const cg_regions *r, const float *sketch, int32_t region)
{
    const float *mean = cg_point(&r->means.points, cg_max(0, region));
    float sum = 0;
    for (int64_t c = 0; c < r->means.points.columns; c++)
        sum += r->precisions[c] * (sketch[c] - mean[c]) * (sketch[c] - mean[c]);
    return sum;
}

static double leading_square(const cg_regions *r, const float *sketch)
{
    return cg_portable_kernels.dot(sketch, sketch,
                                   cg_min(r->means.points.columns, LEADING_COLUMNS));
}

/* Above 1 past either limit. */
static float straying_of(const cg_regions *r, const float *sketch, int32_t region)
{
    return (float)fmax(offset_of(r, sketch, region) / r->farthest,
                       r->shortest / (leading_square(r, sketch) + ROUNDING * r->shortest + 1e-30));
}

static bool is_familiar(const cg_regions *r, float straying)
{
    bool known = straying <= 1;
    for (int64_t i = 0; !known && i < r->outlier_count; i++)
        known = fabsf(r->outliers[i] - straying) <= ROUNDING * straying;
    return known;
}

/* Of at most CG_READ_ROWS rows: their cells that are neither zero nor missing. */
static corregen_status count_entries(const cg_features *f, int64_t first, int64_t count,
                                     int64_t *entries)
{
    int64_t rows[CG_READ_ROWS] = {0};
    int64_t places[CG_READ_ROWS];
    cg_rows raw;
    for (int64_t i = 0; i < count; i++)
        rows[i] = cg_row_number(f, first + i);
    CG_TRY(cg_data_read(f->data, f->view, rows, count, places, &raw));
    for (int64_t i = 0; i < count; i++) {
        const cg_row row = places[i] < 0
                               ? (cg_row){0}
                               : cg_row_read_entries(&raw.matrix, places[i], &f->scratch, 0);
        entries[i] = row.count - row.missing_count;
    }
    return CORREGEN_OK;
}

corregen_status cg_place_rows(const cg_regions *r, const cg_features *features, int64_t first,
                              const cg_points *sketches, const cg_arena *memory, int32_t *region,
                              bool *familiar)
{
    int64_t entries[CG_READ_ROWS] = {0};
    if (r->most_entries > 0)
        CG_TRY(count_entries(features, first, sketches->rows, entries));
    CG_TRY(cg_index_search(&r->means, features->device, sketches, (cg_neighbors){1, region, NULL},
                           memory));
    for (int64_t i = 0; i < sketches->rows; i++)
        familiar[i] = entries[i] <= r->most_entries &&
                      (r->means.points.rows == 0 ||
                       is_familiar(r, straying_of(r, cg_point(sketches, i), region[i])));
    return CORREGEN_OK;
}

static corregen_status limit_entries(cg_regions *r, const cg_features *rows)
{
    const int64_t columns = rows->data->columns[rows->view];
    int64_t fullest = 0;
    for (int64_t first = 0; first < rows->rows && fullest < columns; first += CG_READ_ROWS) {
        const int64_t count = cg_min(CG_READ_ROWS, rows->rows - first);
        int64_t entries[CG_READ_ROWS];
        CG_TRY(count_entries(rows, first, count, entries));
        for (int64_t i = 0; i < count; i++)
            fullest = cg_max(fullest, entries[i]);
    }
    const double filled = FULL_MARGIN * (double)fullest;
    const double most =
        (double)columns * filled / (filled + (double)(columns - fullest)) + 2 * FULL_MARGIN;
    r->most_entries = most < (double)columns ? (int64_t)most : 0;
    return CORREGEN_OK;
}

static void set_limits(cg_regions *r, const cg_points *x, const int32_t *region, double *room)
{
    for (int64_t c = 0; c < x->columns; c++) {
        double variance = ROUNDING; /* a sketch's components have a mean square of 1 */
        for (int64_t i = 0; i < x->rows; i++)
            variance +=
                pow(cg_point(x, i)[c] - cg_point(&r->means.points, cg_max(0, region[i]))[c], 2) /
                (double)x->rows;
        r->precisions[c] = (float)(1 / variance);
    }
    const double caution = 1 + FEW_ROWS / (double)x->rows;
    for (int64_t i = 0; i < x->rows; i++)
        room[i] = offset_of(r, cg_point(x, i), region[i]);
    r->farthest =
        FAR_MARGIN * caution * fmax(cg_quantile(room, x->rows, 1 - EXTREME), (double)x->columns);
    for (int64_t i = 0; i < x->rows; i++)
        room[i] = leading_square(r, cg_point(x, i));
    r->shortest = SHORT_MARGIN / (caution * caution) * cg_quantile(room, x->rows, EXTREME);
    for (int64_t i = 0; i < x->rows; i++) {
        r->outliers[r->outlier_count] = straying_of(r, cg_point(x, i), region[i]);
        r->outlier_count += !is_familiar(r, r->outliers[r->outlier_count]);
    }
}

static corregen_status fit(cg_regions *r, const cg_features *rows, cg_arena *arena,
                           cg_arena *scratch)
{
    const cg_points x = cg_features_table(rows, CG_SKETCH);
    int64_t count = cg_min(CG_MAX_REGIONS, cg_divide_up(x.rows, ROWS_PER_REGION));
    float *means = CG_NEW_TABLE(arena, float, count, x.columns);
    r->precisions = CG_NEW(arena, float, x.columns);
    r->outliers = CG_NEW(arena, float, x.rows);
    int32_t *region = CG_NEW(scratch, int32_t, x.rows);
    double *room = CG_NEW(scratch, double, x.rows);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_find_local_means(rows->device, &x, x.columns, scratch, means, &count));
    CG_TRY(cg_index_by_distance(&r->means, rows->device->kernels,
                                (cg_points){means, count, x.columns}, arena));
    CG_TRY(cg_index_search(&r->means, rows->device, &x, (cg_neighbors){1, region, NULL}, scratch));
    if (count > 0)
        set_limits(r, &x, region, room);
    return rows->data ? limit_entries(r, rows) : CORREGEN_OK;
}

corregen_status cg_fit_regions(cg_regions *regions, const cg_features *rows, cg_arena *arena)
{
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, fit(regions, rows, arena, &scratch));
}

void cg_regions_fields(cg_archive *archive, cg_regions *r, const cg_transform *sketch)
{
    cg_archive_integer(archive, &r->means.points.rows, 0, CG_MAX_REGIONS);
    if (archive->loading)
        r->means.points.columns = sketch->components;
    cg_index_fields(archive, &r->means);
    CG_ARCHIVE_TABLE(archive, r->precisions, r->means.points.rows > 0, sketch->components);
    cg_archive_real(archive, &r->farthest);
    cg_archive_real(archive, &r->shortest);
    cg_archive_integer(archive, &r->most_entries, 0, sketch->inputs);
    cg_archive_integer(archive, &r->outlier_count, 0, INT32_MAX);
    CG_ARCHIVE_TABLE(archive, r->outliers, 1, r->outlier_count);
}
