/* Reading rows through a transform. */
#ifndef CG_AUDIT_READER_H
#define CG_AUDIT_READER_H

#include "data/transform.h"

typedef struct cg_row_reader {
    const cg_device *device;
    const corregen_data *data;
    cg_row_scratch scratch;
} cg_row_reader;

corregen_status cg_row_reader_open(cg_row_reader *reader, const cg_device *device,
                                   const corregen_data *data, cg_arena *arena);

/* `out` is count x the transform's outputs, with zeros for absent rows. */
corregen_status cg_read_rows(const cg_row_reader *reader, int view, const cg_transform *transform,
                             const int64_t *rows, int64_t count, float *out);

/* For each row, its cells that are neither zero nor missing. */
corregen_status cg_read_entry_counts(const cg_row_reader *reader, int view, const int64_t *rows,
                                     int64_t count, int64_t *entries);

#endif
