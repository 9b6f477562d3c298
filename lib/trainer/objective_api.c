/* The E-step and the loss as a handle of their own. */
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "trainer/objective.h"

#include <math.h>

enum {
    MAX_DIMENSIONS = 1 << 16
};

typedef struct side {
    float *unit;
    float *inverse_lengths;
    float *mass;
} side;

struct corregen_objective {
    cg_arena arena;
    cg_settings settings;
    cg_objective core;
    cg_problem problem;
    int64_t max_batch;
    side queries;
    side keys;
    float *q; /* untouched while the host's is plain float32 */
};

static side allocate_side(int64_t rows, int64_t dimensions, cg_arena *arena)
{
    side made;
    made.unit = CG_NEW_TABLE(arena, float, rows, dimensions);
    made.inverse_lengths = CG_NEW(arena, float, rows);
    made.mass = CG_NEW(arena, float, rows);
    return made;
}

static corregen_status set_up(corregen_objective *o, int64_t dimensions)
{
    cg_device device;
    CG_TRY(cg_device_init(&device, &o->settings));
    cg_objective_allocate(&o->core, &device, &o->settings, o->max_batch, &o->arena);
    o->queries = allocate_side(o->max_batch, dimensions, &o->arena);
    o->keys = allocate_side(o->max_batch, dimensions, &o->arena);
    o->q = CG_NEW_TABLE(&o->arena, float, o->max_batch, o->max_batch);
    o->problem.similarity = CG_NEW_TABLE(&o->arena, float, o->max_batch, o->max_batch);
    o->problem.pairs = CG_NEW(&o->arena, int32_t, o->max_batch);
    o->problem.trust = CG_NEW(&o->arena, float, o->max_batch);
    o->problem.shown = (corregen_posterior){.dimensions = dimensions,
                                            .queries = o->queries.unit,
                                            .keys = o->keys.unit,
                                            .query_mass = o->queries.mass,
                                            .key_mass = o->keys.mass};
    return cg_arena_status(&o->arena);
}

corregen_status corregen_objective_create(const corregen_settings *settings, int64_t max_batch,
                                          int64_t dimensions, const corregen_allocator *allocator,
                                          corregen_objective **objective)
{
    CG_CLEAR_OUTPUT(objective);
    CG_TRY(cg_check_count(max_batch, 1, CORREGEN_MAX_BATCH, "max_batch"));
    CG_TRY(cg_check_count(dimensions, 1, MAX_DIMENSIONS, "dimensions"));
    corregen_status status = CORREGEN_OK;
    corregen_objective *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->settings = cg_settings_values(settings);
    made->max_batch = max_batch;
    status = set_up(made, dimensions);
    *objective = cg_handle_keep(made, status);
    return status;
}

void corregen_objective_free(corregen_objective *objective)
{
    if (objective)
        cg_arena_free(&objective->arena);
}

static corregen_status read_side(const corregen_objective *o, const corregen_matrix *hosts,
                                 const char *name, const side *into, int64_t *rows)
{
    corregen_matrix matrix;
    CG_TRY(cg_matrix_import_shaped(&matrix, hosts, name, 1, o->max_batch,
                                   o->problem.shown.dimensions));
    CG_TRY(cg_matrix_check_finite(&matrix, name));
    *rows = matrix.rows;
    cg_unit_rows(o->core.device.kernels, cg_matrix_floats(&matrix, into->unit), matrix.rows,
                 matrix.columns, into->unit, into->inverse_lengths);
    return CORREGEN_OK;
}

static corregen_status pose(corregen_objective *o, const corregen_matrix *queries,
                            const corregen_matrix *keys)
{
    corregen_posterior *p = &o->problem.shown;
    CG_TRY(read_side(o, queries, "the queries", &o->queries, &p->rows));
    CG_TRY(read_side(o, keys, "the keys", &o->keys, &p->columns));
    for (int32_t i = 0; i < p->rows; i++)
        o->problem.pairs[i] = i < p->columns ? i : -1;
    cg_fill(o->problem.trust, p->rows, 1);
    cg_compare(&o->core, &o->problem);
    return CORREGEN_OK;
}

static corregen_status read_mass(const float *weights, int64_t count, const char *name, float *mass)
{
    if (weights) {
        CG_TRY(cg_check_weights(weights, count, name));
        cg_copy(mass, weights, count);
    } else {
        cg_fill(mass, count, 1);
    }
    cg_normalize_mass(mass, count);
    return CORREGEN_OK;
}

corregen_status
corregen_objective_posterior(corregen_objective *objective, corregen_relation relation,
                             const corregen_matrix *queries, const corregen_matrix *keys,
                             const float *query_weights, const float *key_weights, float *q)
{
    CG_REQUIRE(objective);
    CG_REQUIRE(q);
    if (relation != CORREGEN_ACROSS_VIEWS && relation != CORREGEN_WITHIN_VIEW)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "unknown relation %d", (int)relation);
    corregen_posterior *p = &objective->problem.shown;
    CG_TRY(pose(objective, queries, keys));
    CG_TRY(read_mass(query_weights, p->rows, "query_weights", objective->queries.mass));
    CG_TRY(read_mass(key_weights, p->columns, "key_weights", objective->keys.mass));
    p->key_view = relation == CORREGEN_WITHIN_VIEW ? p->query_view : p->query_view + 1;
    p->q = q;
    cg_infer_posterior(&objective->core, &objective->problem);
    return CORREGEN_OK;
}

corregen_status corregen_objective_loss(corregen_objective *objective,
                                        const corregen_matrix *queries, const corregen_matrix *keys,
                                        const corregen_matrix *q, double *loss, float *gradient)
{
    CG_REQUIRE(objective);
    CG_REQUIRE(loss);
    corregen_posterior *p = &objective->problem.shown;
    CG_TRY(pose(objective, queries, keys));
    corregen_matrix posterior;
    CG_TRY(cg_matrix_import_shaped(&posterior, q, "Q", p->rows, p->rows, p->columns));
    CG_TRY(cg_matrix_check_finite(&posterior, "Q"));
    p->q = (float *)cg_matrix_floats(&posterior, objective->q); /* the loss only reads it */
    if (gradient)
        cg_zero(gradient, p->rows * p->dimensions);
    *loss = cg_loss(&objective->core, &objective->problem, 1, gradient);
    if (!isfinite(*loss))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "the loss is not finite");
    if (gradient)
        cg_unit_rows_backward(objective->core.device.kernels, p->queries,
                              objective->queries.inverse_lengths, p->rows, p->dimensions, gradient);
    return CORREGEN_OK;
}
