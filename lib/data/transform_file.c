/* A transform in a model, an audit or a checkpoint. */
#include "data/transform.h"

#include "core/numbers.h"

#include <math.h>

/* Version 1 has a basis of doubles on any scale, and no signal, so that missing cells keep the
 * column means. */
static void load_version_1_basis(cg_archive *archive, cg_transform *transform)
{
    cg_arena *arena = archive->arena;
    cg_arena scratch = cg_arena_like(arena);
    archive->arena = &scratch;
    const double *basis =
        cg_archive_array(archive, NULL, transform->inputs, transform->components, sizeof *basis);
    (void)cg_archive_array(archive, NULL, 1, transform->components, sizeof *transform->origin);
    archive->arena = arena;

    const int64_t cells = cg_archive_ok(archive) ? transform->inputs * transform->components : 0;
    transform->basis = CG_NEW(arena, float, cells);
    transform->signal = CG_NEW(arena, double, transform->components);
    cg_archive_note(archive, cg_arena_status(arena));
    double largest = 0;
    for (int64_t i = 0; i < cells; i++)
        largest = fmax(largest, fabs(basis[i]));
    if (cg_archive_ok(archive) && largest > 0) {
        for (int64_t i = 0; i < cells; i++)
            transform->basis[i] = (float)(basis[i] / largest);
        transform->gain *= largest;
    }
    cg_arena_free(&scratch);
}

void cg_transform_fields(cg_archive *archive, cg_transform *transform)
{
    cg_archive_integer(archive, &transform->kind, 0, CG_PREPROCESS_COUNTS);
    cg_archive_integer(archive, &transform->inputs, 1, CORREGEN_MAX_COLUMNS);
    cg_archive_integer(archive, &transform->components, 0,
                       cg_min(CG_MAX_COMPONENTS, transform->inputs));
    cg_archive_real(archive, &transform->gain);
    if (transform->kind == CG_PREPROCESS_COUNTS)
        cg_archive_real(archive, &transform->median_total);
    CG_ARCHIVE_TABLE(archive, transform->idf, transform->kind == CG_PREPROCESS_TFIDF,
                     transform->inputs);
    CG_ARCHIVE_TABLE(archive, transform->mean, 1, transform->inputs);
    CG_ARCHIVE_TABLE(archive, transform->scale, 1, transform->inputs);
    if (archive->loading && archive->version == 1) {
        load_version_1_basis(archive, transform);
    } else {
        CG_ARCHIVE_TABLE(archive, transform->basis, transform->inputs, transform->components);
        CG_ARCHIVE_TABLE(archive, transform->signal, 1, transform->components);
    }
    if (archive->version > 2)
        cg_correction_fields(archive, &transform->correction, cg_transform_outputs(transform));
    if (!archive->loading)
        return;
    transform->origin = CG_NEW(archive->arena, double, transform->components);
    cg_archive_note(archive, cg_arena_status(archive->arena));
    if (cg_archive_ok(archive))
        cg_transform_update_origin(transform);
}

static void transform_fields(cg_archive *archive, void *transform)
{
    cg_transform_fields(archive, transform);
}

corregen_status cg_transform_clone(const cg_transform *original, cg_transform *copy,
                                   cg_arena *arena)
{
    *copy = (cg_transform){0};
    return cg_archive_clone(transform_fields, original, copy, arena);
}
