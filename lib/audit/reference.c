/* The reference rows that an audit keeps. */
#include "audit/audit.h"

#include "core/error.h"

#include <math.h>
#include <stdlib.h>

/* A row that went through a text file, or through another CPU's arithmetic, is still itself. */
#define TOLERANCE 1e-3F

static int by_rising_length(const void *left, const void *right)
{
    const cg_reference_length *a = left;
    const cg_reference_length *b = right;
    const int order = (a->length > b->length) - (a->length < b->length);
    return order ? order : a->row - b->row;
}

corregen_status cg_reference_index(cg_audit *audit, cg_arena *arena)
{
    for (int view = 0; view < 2; view++) {
        cg_reference_length *index = CG_NEW(arena, cg_reference_length, audit->references);
        CG_TRY(cg_arena_status(arena));
        for (int32_t row = 0; row < audit->references; row++)
            index[row] = (cg_reference_length){audit->lengths[view][row], row};
        qsort(index, (size_t)audit->references, sizeof *index, by_rising_length);
        audit->by_length[view] = index;
    }
    return CORREGEN_OK;
}

static bool is_reference_row(const cg_audit *audit, int view, int64_t row, const float *sketch,
                             float length)
{
    const int64_t columns = audit->sketches[view].components;
    const float *direction = audit->directions[view] + row * columns;
    const float allowed = TOLERANCE * length * TOLERANCE * length;
    float square = 0;
    for (int64_t c = 0; c < columns && square <= allowed; c++) {
        const float gap = sketch[c] - audit->lengths[view][row] * direction[c];
        square += gap * gap;
    }
    return square <= allowed;
}

int64_t cg_reference_find(const cg_audit *audit, const cg_kernels *kernels, int link,
                          const float *const sketches[2])
{
    const int views[2] = {cg_linked_view(link, 0), cg_linked_view(link, 1)};
    const cg_reference_length *index = audit->by_length[views[0]];
    float lengths[2];
    for (int side = 0; side < 2; side++)
        lengths[side] = sqrtf(
            kernels->dot(sketches[side], sketches[side], audit->sketches[views[side]].components));
    int64_t place = 0;
    for (int64_t end = audit->references; place < end;) {
        const int64_t middle = (place + end) / 2;
        if (index[middle].length < lengths[0] * (1 - TOLERANCE))
            place = middle + 1;
        else
            end = middle;
    }
    for (; place < audit->references && index[place].length <= lengths[0] * (1 + TOLERANCE);
         place++) {
        const int64_t row = index[place].row;
        if (cg_has_views(audit->presence[row], cg_linked_views(link)) &&
            is_reference_row(audit, views[1], row, sketches[1], lengths[1]) &&
            is_reference_row(audit, views[0], row, sketches[0], lengths[0]))
            return row;
    }
    return -1;
}

void cg_reference_sketches(const cg_audit *audit, int view, const int64_t *rows, int64_t count,
                           float *sketches)
{
    const int64_t columns = audit->sketches[view].components;
    for (int64_t i = 0; i < count; i++) {
        const float length = audit->folded ? 1 : audit->lengths[view][rows[i]];
        for (int64_t c = 0; c < columns; c++)
            sketches[i * columns + c] = length * audit->directions[view][rows[i] * columns + c];
    }
}

void cg_reference_neighbors(const cg_audit *audit, const cg_device *device, int link, int side,
                            const cg_points *queries, int64_t wanted, float *scores, int32_t *found)
{
    cg_search search = {.candidates = {audit->directions[cg_linked_view(link, side)],
                                       audit->references, queries->columns},
                        .tags = audit->presence,
                        .required = cg_linked_views(link),
                        .wanted = wanted};
    search.scores = scores;
    cg_find_neighbors(device, &search, queries->values, queries->rows, found);
}
