/* Places points on a plane so that neighbours stay together. */
#ifndef REPORT_LAYOUT_H
#define REPORT_LAYOUT_H

#include <stdint.h>

enum {
    LAYOUT_NEIGHBORS = 12
};

typedef struct map_point {
    float x;
    float y;
} map_point;

/* `points` come in with a first guess at any scale. `neighbors` is count x LAYOUT_NEIGHBORS, with
 * -1 where there are too few. */
void lay_out(map_point *points, const int64_t *neighbors, int count);

#endif
