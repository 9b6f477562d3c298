#include "index/shortlist.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    STRIDE = 16
};

void cg_shortlist_clear(const cg_shortlist *list)
{
    for (int64_t k = 0; k < list->length; k++) {
        list->scores[k] = -INFINITY;
        list->places[k] = -1;
    }
}

/* Moves STRIDE entries of four bytes one place on, as a few vectors. */
static void move_down(void *entries)
{
    int32_t copy[STRIDE];
    memcpy(copy, entries, sizeof copy);
    memcpy((int32_t *)entries + 1, copy, sizeof copy);
}

/* The last entry drops out. */
static void insert(const cg_shortlist *list, float score, int32_t place)
{
    int64_t k = list->length - 1;
    for (; k >= STRIDE && list->scores[k - STRIDE] < score; k -= STRIDE) {
        move_down(list->scores + k - STRIDE);
        move_down(list->places + k - STRIDE);
    }
    for (; k > 0 && list->scores[k - 1] < score; k--) {
        list->scores[k] = list->scores[k - 1];
        list->places[k] = list->places[k - 1];
    }
    list->scores[k] = score;
    list->places[k] = place;
}

/* Not nextafter: the number just below zero is subnormal, and is read as zero. */
static float just_below(float x)
{
    return fminf(x, FLT_MAX) - (fabsf(x) * FLT_EPSILON + FLT_MIN);
}

/* Few scores beat the list's last, and a vector scan skips the others. Where many do, as at first,
 * one more pass finds a floor under the best of them. */
void cg_shortlist_offer(const cg_kernels *kernels, const cg_shortlist *list, const float *scores,
                        int64_t count, int64_t first_place)
{
    const float *last = list->scores + list->length - 1;
    float threshold = *last;
    int64_t until_floor = *last == -INFINITY ? 0 : list->length;
    for (int64_t j = 0; (j += kernels->first_above(scores + j, count - j, threshold)) < count;
         j++) {
        insert(list, scores[j], (int32_t)(first_place + j));
        if (until_floor-- == 0)
            threshold = just_below(kernels->top_floor(scores, count, list->length));
        threshold = *last > threshold ? *last : threshold;
    }
}
