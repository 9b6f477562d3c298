/* Judging a block of rows. A pair's verdict depends on its two rows alone. */
#ifndef CG_AUDIT_JUDGE_H
#define CG_AUDIT_JUDGE_H

#include "audit/audit.h"
#include "audit/reader.h"

/* What is said of a pair that cannot be judged, as one of its rows is unfamiliar. */
#define CG_UNFAMILIAR_PROBABILITY 0.5F

typedef struct cg_verdict {
    uint32_t regions[2]; /* the signs of each side's variates: rows that belong together agree */
    float probability;
    uint16_t rank;
    bool familiar;
} cg_verdict;

typedef struct cg_judge {
    const cg_audit *audit;
    cg_row_reader reader;
    float *sketches[CORREGEN_MAX_VIEWS];
    bool sketched_by_caller[CORREGEN_MAX_VIEWS];
    int64_t *entries[CORREGEN_MAX_VIEWS]; /* of each row, where the audit limits them */
    float *kernel_values[2];
    float *variates[2];
    int32_t *nearest_landmarks[2];
    int32_t *neighbors[2];
    float *scores;
    cg_verdict *verdicts; /* of the latest link that was judged */
} cg_judge;

/* For blocks of at most `capacity` rows. `sketches` is NULL, or has for each view NULL or the place
 * where the caller puts a block's sketches. */
corregen_status cg_judge_open(cg_judge *judge, const cg_audit *audit, const cg_device *device,
                              const corregen_data *data, int64_t capacity, float *const *sketches,
                              cg_arena *arena);

corregen_status cg_judge_read(const cg_judge *judge, const int64_t *rows, int64_t count);

/* Of an audited link, for the rows that were last read. A row without the pair gets any verdict. */
void cg_judge_link(const cg_judge *judge, int link, int64_t count);

#endif
