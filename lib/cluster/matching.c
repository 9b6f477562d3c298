/* The Hungarian method: each row in turn reaches a free column by a shortest alternating path, over
 * costs that the two sides' prices keep from being negative. */
#include "cluster/matching.h"

#include "core/error.h"

enum {
    NOBODY = -1
};

typedef struct column {
    int64_t price;
    int64_t row;      /* matched with it */
    int64_t distance; /* from the row that is being added */
    int64_t previous; /* column on that path */
    bool settled;
} column;

typedef struct market {
    const int32_t *gains;
    int64_t size;
    int64_t *row_prices;
    column *columns;
} market;

/* Relaxes the paths through a row, and returns the nearest column that is not settled. */
static int64_t extend_paths(const market *m, int64_t row, int64_t via)
{
    const int64_t start = via == NOBODY ? 0 : m->columns[via].distance;
    int64_t nearest = NOBODY;
    for (int64_t j = 0; j < m->size; j++) {
        column *c = &m->columns[j];
        if (c->settled)
            continue;
        const int64_t distance =
            start + m->row_prices[row] + c->price - m->gains[row * m->size + j];
        if (distance < c->distance) {
            c->distance = distance;
            c->previous = via;
        }
        /* Among equals a free column ends the search at once. */
        if (nearest == NOBODY || c->distance < m->columns[nearest].distance ||
            (c->distance == m->columns[nearest].distance && c->row == NOBODY))
            nearest = j;
    }
    return nearest;
}

static void add_row(const market *m, int64_t row)
{
    column *columns = m->columns;
    for (int64_t j = 0; j < m->size; j++) {
        columns[j].distance = INT64_MAX;
        columns[j].settled = false;
    }
    int64_t end = extend_paths(m, row, NOBODY);
    while (columns[end].row != NOBODY) {
        columns[end].settled = true;
        end = extend_paths(m, columns[end].row, end);
    }
    const int64_t length = columns[end].distance;
    m->row_prices[row] -= length;
    for (column *c = columns; c < columns + m->size; c++) {
        if (c->settled) {
            c->price += length - c->distance;
            m->row_prices[c->row] -= length - c->distance;
        }
    }
    for (int64_t j = end; j != NOBODY; j = columns[j].previous)
        columns[j].row = columns[j].previous == NOBODY ? row : columns[columns[j].previous].row;
}

corregen_status cg_best_matching(const int32_t *gains, int64_t size, cg_arena *arena,
                                 int32_t *matches)
{
    market m = {.gains = gains, .size = size};
    m.row_prices = CG_NEW(arena, int64_t, size);
    m.columns = CG_NEW(arena, column, size);
    CG_TRY(cg_arena_status(arena));
    for (int64_t j = 0; j < size; j++)
        m.columns[j].row = NOBODY;
    for (int64_t row = 0; row < size; row++)
        add_row(&m, row);
    for (int64_t j = 0; j < size; j++)
        matches[m.columns[j].row] = (int32_t)j;
    return CORREGEN_OK;
}
