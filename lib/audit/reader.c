#include "audit/reader.h"

#include "core/error.h"
#include "core/numbers.h"

corregen_status cg_row_reader_open(cg_row_reader *reader, const cg_device *device,
                                   const corregen_data *data, cg_arena *arena)
{
    *reader = (cg_row_reader){.device = device, .data = data};
    cg_row_scratch_allocate(&reader->scratch, device->threads, data, arena);
    return cg_arena_status(arena);
}

corregen_status cg_read_rows(const cg_row_reader *reader, int view, const cg_transform *transform,
                             const int64_t *rows, int64_t count, float *out)
{
    for (int64_t first = 0; first < count; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows raw;
        CG_TRY(cg_data_read(reader->data, view, rows + first, cg_min(CG_READ_ROWS, count - first),
                            places, &raw));
        cg_transform_rows(reader->device, transform, &raw, &reader->scratch,
                          out + first * cg_transform_outputs(transform));
    }
    return CORREGEN_OK;
}

corregen_status cg_read_entry_counts(const cg_row_reader *reader, int view, const int64_t *rows,
                                     int64_t count, int64_t *entries)
{
    for (int64_t first = 0; first < count; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows raw;
        CG_TRY(cg_data_read(reader->data, view, rows + first, cg_min(CG_READ_ROWS, count - first),
                            places, &raw));
        for (int64_t i = 0; i < raw.count; i++) {
            cg_row row = {0};
            if (raw.places[i] >= 0)
                row = cg_row_read_entries(&raw.matrix, raw.places[i], &reader->scratch, 0);
            entries[first + i] = row.count - row.missing_count;
        }
    }
    return CORREGEN_OK;
}
