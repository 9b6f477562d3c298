/* A start for a file that has slipped as a whole. A run of rows from the middle of side 0 is slid
 * along side 1, around the ends, and at the right offset their cross-covariance is far larger than
 * chance. Each row is taken less the one before, so that a file sorted by class does not agree with
 * itself at every small offset. */
#include "audit/start/start.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/census.h"

enum {
    D = CG_LEADING,
    PROBE_ROWS = 1024,
    BLOCK_OFFSETS = 4096,
    SLICE = 256 /* rows of the probe in one product */
};

#define SURPRISE 10.0 /* nats, beyond what trying so many offsets explains */

typedef struct search {
    const cg_match *match;
    int64_t rows; /* of the probe */
    float *sketches;
    float *changes[2];
    float *cross;     /* D x (offsets x D) */
    double *energies; /* of the block's offsets */
    int64_t best;
    double highest;
    double typical;
} search;

static corregen_status read_changes(const search *s, int side, int64_t first, int64_t count)
{
    const cg_features *features = &s->match->scoring.sides[side];
    const int64_t width = cg_part_width(features->reading, CG_SKETCH);
    float *out = s->changes[side];
    for (int64_t done = 0, size = 0; done <= count; done += size) {
        const int64_t row = ((first - 1 + done) % features->rows + features->rows) % features->rows;
        size = cg_min(CG_READ_ROWS, cg_min(count + 1 - done, features->rows - row));
        CG_TRY(cg_features_read_run(features, CG_SKETCH, row, size, s->sketches));
        cg_take_leading(&(cg_points){s->sketches, size, width}, out + done * D);
    }
    for (int64_t i = 0; i < count * D; i++)
        out[i] = out[i + D] - out[i];
    cg_level_leading(features->device->kernels, out, count);
    return CORREGEN_OK;
}

/* Side 1's rows overlap as the product's b: its row i is the D numbers of each row from i on. */
static corregen_status try_offsets(search *s, int64_t middle, int64_t first, int64_t count)
{
    const cg_device *device = s->match->scoring.device;
    CG_TRY(read_changes(s, 1, middle + first, s->rows + count - 1));
    CG_TRY(cg_progress(device, 0, 1));
    for (int64_t i = 0; i < s->rows; i += SLICE)
        device->kernels->block_product(
            &(cg_block_product){D, count * D, cg_min(SLICE, s->rows - i), s->changes[0] + i * D, D,
                                true, s->changes[1] + i * D, D, false, s->cross, count * D, i > 0});
    for (int64_t k = 0; k < count; k++) {
        s->energies[k] = 0;
        for (const float *row = s->cross + k * D; row < s->cross + D * count * D; row += count * D)
            s->energies[k] += device->kernels->dot(row, row, D);
        if (s->energies[k] > s->highest) {
            s->highest = s->energies[k];
            s->best = first + k;
        }
    }
    s->typical = fmax(s->typical, cg_median(s->energies, count));
    return CORREGEN_OK;
}

static corregen_status find(search *s, bool far, int64_t *offset, cg_arena *scratch)
{
    const cg_features *sides = s->match->scoring.sides;
    const int64_t rows = sides[0].rows;
    const int64_t offsets = far ? rows : cg_min(rows, BLOCK_OFFSETS);
    const int64_t block = cg_divide_up(offsets, cg_divide_up(offsets, BLOCK_OFFSETS));
    const int64_t widths[2] = {cg_part_width(sides[0].reading, CG_SKETCH),
                               cg_part_width(sides[1].reading, CG_SKETCH)};
    s->rows = cg_min(rows, PROBE_ROWS);
    s->sketches =
        CG_NEW_TABLE(scratch, float, cg_min(rows, CG_READ_ROWS), cg_max(widths[0], widths[1]));
    s->changes[0] = CG_NEW_TABLE(scratch, float, s->rows + 1, D);
    s->changes[1] = CG_NEW_TABLE(scratch, float, s->rows + block, D);
    s->cross = CG_NEW_TABLE(scratch, float, block, (int64_t)D *D);
    s->energies = CG_NEW(scratch, double, block);
    CG_TRY(cg_arena_status(scratch));
    const int64_t middle = (rows - s->rows) / 2;
    CG_TRY(read_changes(s, 0, middle, s->rows));
    for (int64_t first = 0; first < offsets; first += block)
        CG_TRY(try_offsets(s, middle, first - offsets / 2, block));
    /* By chance an energy is chi-squared, whose tail Laurent and Massart (2000) bound. */
    const double freedom = (double)(cg_min(D, widths[0]) * cg_min(D, widths[1]));
    const double nats = SURPRISE + log((double)offsets);
    const bool stands_out =
        s->highest > s->typical * (1 + 2 * sqrt(nats / freedom) + 2 * nats / freedom);
    *offset = stands_out ? s->best % rows : 0;
    return CORREGEN_OK;
}

corregen_status cg_find_offset(const cg_match *match, bool far, int64_t *offset)
{
    cg_arena scratch = cg_arena_like(match->scoring.memory);
    return cg_arena_release(&scratch, find(&(search){.match = match}, far, offset, &scratch));
}
