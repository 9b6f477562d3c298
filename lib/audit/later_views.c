#include "audit/later_views.h"

#include "audit/em.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"

#define LARGEST_CORRELATION 0.99

/* Makes tables of the pairs that both views are trusted in. */
static corregen_status pick_trusted(const cg_features *views, int view_count, const int pair[2],
                                    const float *trust, cg_arena *scratch, cg_features sides[2])
{
    int32_t *rows = CG_NEW(scratch, int32_t, views[0].rows);
    CG_TRY(cg_arena_status(scratch));
    int64_t count = 0;
    for (int64_t i = 0; i < views[0].rows; i++)
        if (trust[i * view_count + pair[0]] * trust[i * view_count + pair[1]] > 0.5F)
            rows[count++] = (int32_t)i;
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_features_pick(&views[pair[side]], rows, count, scratch, &sides[side]));
    return CORREGEN_OK;
}

/* The correlations are measured on the fitted pairs, so each loses what chance would give it. */
static void measure_correlations(const cg_gaussian_link *link, const cg_cca_task *task)
{
    const int64_t sizes[2] = {task->marginals[0]->size, task->marginals[1]->size};
    const double chance = fmin(0.5, (double)(sizes[0] + sizes[1]) / task->pairs);
    for (int64_t c = 0; c < link->variates; c++) {
        const double r = cg_correlation_of(task, c);
        link->correlations[c] =
            (float)fmin(LARGEST_CORRELATION, sqrt(fmax(0, r * r - chance) / (1 - chance)));
    }
}

static corregen_status fit_link(cg_gaussian_link *link, const cg_features sides[2], cg_arena *arena,
                                cg_arena *scratch)
{
    const cg_device *device = sides[0].device;
    const int64_t pairs = sides[0].rows;
    cg_marginal m[2];
    if (pairs < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_measure_marginal(&sides[side], CG_SKETCH, scratch, &m[side]));
    const int64_t variates = link->variates = cg_min(CG_MAX_VARIATES, cg_min(m[0].size, m[1].size));
    float *cross = CG_NEW_TABLE(scratch, float, m[0].size, m[1].size);
    link->correlations = CG_NEW(arena, float, variates);
    for (int side = 0; side < 2; side++) {
        link->maps[side] = CG_NEW_TABLE(arena, float, variates, m[side].size);
        link->origins[side] = CG_NEW(arena, float, variates);
    }
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_arena_status(scratch));
    cg_quick_product(device, CG_ATB, m[0].size, m[1].size, pairs, sides[0].tables[CG_SKETCH],
                     sides[1].tables[CG_SKETCH], cross);
    for (int64_t i = 0; i < m[0].size; i++)
        device->kernels->combine(cross + i * m[1].size, 1 / (float)pairs, cross + i * m[1].size,
                                 -m[0].mean[i], m[1].mean, m[1].size);
    const cg_cca_task task = {
        {&m[0], &m[1]}, (double)pairs, variates, 1, cross, {link->maps[0], link->maps[1]}};
    CG_TRY(cg_solve_cca(device, &task, scratch));
    measure_correlations(link, &task);
    for (int side = 0; side < 2; side++)
        cg_row_products(device, 1, variates, m[side].size, m[side].mean, link->maps[side],
                        link->origins[side]);
    return CORREGEN_OK;
}

corregen_status cg_fit_later_views(cg_later_views *later, const cg_features *views, int view_count,
                                   const float *trust, cg_arena *arena)
{
    for (int v = 1; v < view_count; v++)
        for (int w = v + 1; w < view_count; w++) {
            cg_arena scratch = cg_arena_like(arena);
            cg_features sides[2];
            corregen_status status =
                pick_trusted(views, view_count, (const int[]){v, w}, trust, &scratch, sides);
            if (status == CORREGEN_OK)
                status = fit_link(&later->links[v][w], sides, arena, &scratch);
            CG_TRY(cg_arena_release(&scratch, status));
        }
    return CORREGEN_OK;
}

corregen_status cg_score_later_views(const cg_gaussian_link *link, const cg_features sides[2],
                                     const cg_arena *memory, float *scores)
{
    const int64_t count = link->variates;
    cg_arena scratch = cg_arena_like(memory);
    float *variates[2] = {CG_NEW_TABLE(&scratch, float, sides[0].rows, count),
                          CG_NEW_TABLE(&scratch, float, sides[1].rows, count)};
    for (int side = 0; !scratch.failed && side < 2; side++) {
        const cg_points x = cg_features_table(&sides[side], CG_SKETCH);
        cg_row_products(sides[side].device, x.rows, count, x.columns, x.values, link->maps[side],
                        variates[side]);
        for (int64_t i = 0; i < x.rows * count; i++)
            variates[side][i] -= link->origins[side][i % count];
    }
    for (int64_t e = 0; !scratch.failed && e < sides[0].rows * sides[1].rows; e++)
        scores[e] = cg_gaussian_log_ratio(variates[0] + e / sides[1].rows * count,
                                          variates[1] + e % sides[1].rows * count,
                                          link->correlations, count);
    return cg_arena_release(&scratch, cg_arena_status(&scratch));
}

void cg_later_views_fields(cg_archive *archive, cg_later_views *later, const cg_audit *audit)
{
    for (int v = 1; v < audit->views; v++)
        for (int w = v + 1; w < audit->views; w++) {
            cg_gaussian_link *link = &later->links[v][w];
            cg_archive_integer(archive, &link->variates, 0, CG_MAX_VARIATES);
            CG_ARCHIVE_TABLE(archive, link->correlations, 1, link->variates);
            for (int side = 0; side < 2; side++) {
                CG_ARCHIVE_TABLE(archive, link->maps[side], link->variates,
                                 cg_part_width(&audit->readings[side == 0 ? v : w], CG_SKETCH));
                CG_ARCHIVE_TABLE(archive, link->origins[side], 1, link->variates);
            }
        }
}
