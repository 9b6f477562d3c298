/* An audit in a model or in a file of its own. */
#include "audit/em.h"

static void real_fields(cg_archive *archive, double *values, int count)
{
    for (int i = 0; i < count; i++) {
        cg_archive_real(archive, &values[i]);
        if (!isfinite(values[i]))
            cg_archive_refuse(archive, "a calibration has a number that is not finite");
    }
}

static void calibration_fields(cg_archive *archive, cg_calibration *c,
                               const cg_reading *const sides[2])
{
    real_fields(archive, c->weights, CG_CLUES + 1);
    real_fields(archive, c->scale.knots, CG_KNOTS);
    real_fields(archive, c->sharpness, CG_SHARPNESS_TERMS);
    cg_archive_real(archive, &c->self_taught);
    if (!(c->self_taught >= 0 && c->self_taught <= 1))
        cg_archive_refuse(archive, "a calibration has a share outside 0 to 1");
    cg_shares_fields(archive, &c->shares);
    if (c->weights[CG_SHARED] != 0 &&
        cg_part_width(sides[0], CG_COLUMNS) != cg_part_width(sides[1], CG_COLUMNS))
        cg_archive_refuse(archive, "a shared space has two widths");
}

typedef struct stored_link {
    cg_link *link;
    const cg_reading *sides[2];
} stored_link;

static void link_fields(cg_archive *archive, void *owner)
{
    const stored_link *stored = owner;
    cg_link *link = stored->link;
    cg_archive_integer(archive, &link->state, CG_UNAUDITED, CG_LINKED);
    if (link->state == CG_UNAUDITED)
        return;
    cg_archive_integer(archive, &link->offset, -CORREGEN_MAX_ROWS, CORREGEN_MAX_ROWS);
    cg_scorer_fields(archive, &link->scorer, stored->sides);
    int64_t with_host = link->calibrations[1].weights[CG_HOST] != 0;
    cg_archive_integer(archive, &with_host, 0, 1);
    for (int64_t i = 0; i <= with_host; i++)
        calibration_fields(archive, &link->calibrations[i], stored->sides);
    if (link->calibrations[0].weights[CG_HOST] != 0)
        cg_archive_refuse(archive, "a calibration needs a scorer that the host may not have");
}

corregen_status cg_link_clone(const cg_link *link, const cg_features sides[2], cg_arena *arena,
                              cg_link *copy)
{
    *copy = (cg_link){.state = CG_UNAUDITED};
    const stored_link original = {(cg_link *)link, {sides[0].reading, sides[1].reading}};
    return cg_archive_clone(link_fields, &original,
                            &(stored_link){copy, {sides[0].reading, sides[1].reading}}, arena);
}

void cg_sketch_fields(cg_archive *archive, cg_transform *sketch, const cg_transform *input)
{
    if (!cg_serves_as_sketch(input))
        cg_transform_fields(archive, sketch);
    else if (archive->loading)
        *sketch = *input;
    if (sketch->inputs != input->inputs || sketch->components == 0)
        cg_archive_refuse(archive, "a view's sketch has the wrong shape");
}

static void reading_fields(cg_archive *archive, cg_reading *reading, const cg_transform *input)
{
    cg_transform *columns = &reading->parts[CG_COLUMNS];
    int64_t has_columns = columns->inputs > 0;
    cg_sketch_fields(archive, &reading->parts[CG_SKETCH], input);
    cg_archive_integer(archive, &reading->unit_sketches, 0, 1);
    cg_archive_integer(archive, &has_columns, 0, 1);
    if (has_columns)
        cg_transform_fields(archive, columns);
    if (has_columns && (columns->inputs != input->inputs || columns->components > 0))
        cg_archive_refuse(archive, "a view's columns have the wrong shape");
}

void cg_audit_fields(cg_archive *archive, cg_audit *audit, const cg_transform *inputs)
{
    for (int view = 0; view < audit->views; view++) {
        reading_fields(archive, &audit->readings[view], &inputs[view]);
        cg_regions_fields(archive, &audit->regions[view], &audit->readings[view].parts[CG_SKETCH]);
    }
    for (int link = cg_first_link(audit->views); link < audit->views; link++)
        link_fields(archive, &(stored_link){&audit->links[link],
                                            {&audit->readings[cg_linked_view(link, 0)],
                                             &audit->readings[cg_linked_view(link, 1)]}});
}
