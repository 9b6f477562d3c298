/* Applying a link to rows. */
#include "audit/em.h"
#include "core/error.h"
#include "core/numbers.h"

static corregen_status describe_pairs(const cg_match *m, const cg_audit *audit, int64_t first,
                                      int64_t count, float *const room[2])
{
    const cg_features *sides = m->scoring.sides;
    cg_points sketches[2];
    int32_t regions[2][CG_READ_ROWS];
    bool familiar[2][CG_READ_ROWS];
    for (int side = 0; side < 2; side++) {
        sketches[side] =
            (cg_points){room[side], count, cg_part_width(sides[side].reading, CG_SKETCH)};
        CG_TRY(cg_features_read_run(&sides[side], CG_SKETCH, first, count, room[side]));
        CG_TRY(cg_place_rows(&audit->regions[m->views[side]], &sides[side], first, &sketches[side],
                             m->scoring.memory, regions[side], familiar[side]));
    }
    for (int64_t i = 0; i < count; i++)
        m->pairs[first + i] = (cg_pair){
            cg_fold_of(sketches, i), familiar[0][i] && familiar[1][i],
            .regions = {(uint8_t)cg_max(0, regions[0][i]), (uint8_t)cg_max(0, regions[1][i])}};
    return CORREGEN_OK;
}

static corregen_status describe_all(const cg_match *m, const cg_audit *audit, cg_arena *scratch)
{
    const cg_features *sides = m->scoring.sides;
    const int64_t rows = sides[0].rows;
    float *room[2];
    for (int side = 0; side < 2; side++)
        room[side] = CG_NEW_TABLE(scratch, float, cg_min(rows, CG_READ_ROWS),
                                  cg_part_width(sides[side].reading, CG_SKETCH));
    CG_TRY(cg_arena_status(scratch));
    for (int64_t first = 0; first < rows; first += CG_READ_ROWS)
        CG_TRY(describe_pairs(m, audit, first, cg_min(CG_READ_ROWS, rows - first), room));
    return CORREGEN_OK;
}

corregen_status cg_open_match(cg_match *match, const cg_audit *audit, int link,
                              const cg_features sides[2], cg_arena *arena)
{
    *match = (cg_match){{sides[0].device, arena, .sides = sides, .view = link},
                        .data = sides[0].data,
                        .views = {cg_linked_view(link, 0), cg_linked_view(link, 1)},
                        .pairs = CG_NEW(arena, cg_pair, sides[0].rows)};
    CG_TRY(cg_arena_status(arena));
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, describe_all(match, audit, &scratch));
}

void cg_use_link(cg_match *match, const cg_link *link, const corregen_scorer *host)
{
    match->calibration = &link->calibrations[host && link->calibrations[1].weights[CG_HOST] != 0];
    match->scoring.scorer = &link->scorer;
    match->scoring.weights = match->calibration->weights;
    match->scoring.host = host;
}
