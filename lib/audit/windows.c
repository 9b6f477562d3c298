#include "audit/windows.h"

#include "core/error.h"
#include "core/numbers.h"

#include <stdlib.h>

/* An entry of a list is the region above the row number. */
enum {
    ROW_BITS = 31,
    REGION_BITS = 32,
    BITS_PER_TURN = 3
};

void cg_list_row(cg_row_list *list, int64_t row, uint32_t region, int turn)
{
    const int shift = turn * BITS_PER_TURN % REGION_BITS;
    const uint32_t turned = shift == 0 ? region : region << shift | region >> (REGION_BITS - shift);
    list->rows[list->count++] = (int64_t)turned << ROW_BITS | row;
}

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

typedef struct part {
    cg_row_list lists[2];
    int bit; /* the next to split by */
} part;

/* Leaves the lower half in `whole`. Once the region's bits are used up, any halves will do. */
static part split_off_upper_half(part *whole)
{
    part upper = {.bit = whole->bit - 1};
    for (int side = 0; side < 2; side++) {
        cg_row_list *list = &whole->lists[side];
        int64_t lower = whole->bit < ROW_BITS ? list->count / 2 : 0;
        while (whole->bit >= ROW_BITS && lower < list->count &&
               !(list->rows[lower] >> whole->bit & 1))
            lower++;
        upper.lists[side] = (cg_row_list){list->rows + lower, list->count - lower};
        list->count = lower;
    }
    whole->bit--;
    return upper;
}

corregen_status cg_visit_windows(const cg_device *device, const cg_row_list lists[2], int64_t size,
                                 cg_window_visitor *visit, void *context)
{
    part waiting[ROW_BITS + REGION_BITS + 1] = {{{lists[0], lists[1]}, ROW_BITS + REGION_BITS - 1}};
    for (int side = 0; side < 2; side++)
        qsort(lists[side].rows, (size_t)lists[side].count, sizeof(int64_t), by_value);
    for (int depth = 1; depth > 0;) {
        part p = waiting[--depth];
        while (cg_max(p.lists[0].count, p.lists[1].count) > size)
            waiting[depth++] = split_off_upper_half(&p);
        if (p.lists[0].count == 0)
            continue;
        for (int side = 0; side < 2; side++) {
            for (int64_t i = 0; i < p.lists[side].count; i++)
                p.lists[side].rows[i] &= ((int64_t)1 << ROW_BITS) - 1;
            qsort(p.lists[side].rows, (size_t)p.lists[side].count, sizeof(int64_t), by_value);
        }
        const cg_device begun =
            cg_device_in_part(device, p.lists[0].rows - lists[0].rows, lists[0].count);
        CG_TRY(cg_progress(&begun, 0, 1));
        CG_TRY(visit(context, &begun, p.lists));
    }
    return CORREGEN_OK;
}
