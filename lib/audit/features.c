#include "audit/features.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

enum {
    MOST_KEPT_CELLS = 1 << 23
};

corregen_status cg_features_open(cg_features *features, const cg_reading *reading,
                                 const cg_device *device, const corregen_data *data, int view,
                                 cg_arena *arena)
{
    *features = (cg_features){reading, device, data->rows, .data = data, .view = view};
    cg_row_scratch_allocate(&features->scratch, device->threads, data, arena);
    return cg_arena_status(arena);
}

void cg_transform_part(const cg_features *f, int64_t part, const cg_rows *raw, float *out)
{
    cg_transform_rows(f->device, &f->reading->parts[part], raw, &f->scratch, out);
    if (part == CG_SKETCH && f->reading->unit_sketches)
        cg_unit_rows(f->device->kernels, out, raw->count, cg_part_width(f->reading, part), out,
                     NULL);
}

static const float *row_at_hand(const cg_features *f, int64_t part, int64_t row)
{
    const int64_t width = cg_part_width(f->reading, part);
    if (f->tables[part])
        return f->tables[part] + row * width;
    const int64_t place = row - f->held_first;
    return f->held[part] && place >= 0 && place < f->held_count ? f->held[part] + place * width
                                                                : NULL;
}

/* The rows are listed, or else consecutive from `first` on. */
static corregen_status read_rows(const cg_features *f, int64_t part, const int32_t *rows,
                                 int64_t first, int64_t count, float *out)
{
    const int64_t width = cg_part_width(f->reading, part);
    for (int64_t done = 0; width > 0 && done < count; done += CG_READ_ROWS) {
        const int64_t size = cg_min(CG_READ_ROWS, count - done);
        int64_t numbers[CG_READ_ROWS];
        int64_t places[CG_READ_ROWS];
        bool at_hand = true;
        for (int64_t i = 0; i < size; i++) {
            numbers[i] = rows ? rows[done + i] : first + done + i;
            const float *row = row_at_hand(f, part, numbers[i]);
            at_hand = at_hand && row;
            if (at_hand)
                cg_copy(out + (done + i) * width, row, width);
        }
        if (at_hand)
            continue;
        cg_rows raw;
        CG_TRY(cg_progress(f->device, 0, 1));
        CG_TRY(cg_data_read(f->data, f->view, numbers, size, places, &raw));
        cg_transform_part(f, part, &raw, out + done * width);
    }
    return CORREGEN_OK;
}

corregen_status cg_features_read(const cg_features *features, int64_t part, const int32_t *rows,
                                 int64_t count, float *out)
{
    return read_rows(features, part, rows, 0, count, out);
}

corregen_status cg_features_read_run(const cg_features *features, int64_t part, int64_t first,
                                     int64_t count, float *out)
{
    return read_rows(features, part, NULL, first, count, out);
}

static corregen_status make_table(const cg_features *f, int64_t part, const int32_t *rows,
                                  int64_t count, cg_arena *arena, const float **made)
{
    float *table = CG_NEW_TABLE(arena, float, count, cg_part_width(f->reading, part));
    CG_TRY(cg_arena_status(arena));
    CG_TRY(read_rows(f, part, rows, 0, count, table));
    *made = table;
    return CORREGEN_OK;
}

corregen_status cg_features_keep(cg_features *f, cg_arena *arena)
{
    for (int part = 0; f->data->in_memory && part < CG_PARTS; part++)
        if (f->rows * cg_part_width(f->reading, part) <= MOST_KEPT_CELLS)
            CG_TRY(make_table(f, part, NULL, f->rows, arena, &f->tables[part]));
    return CORREGEN_OK;
}

corregen_status cg_features_hold(cg_features *f, int64_t first, int64_t count, int64_t most,
                                 cg_arena *arena)
{
    f->held_count = 0;
    for (int part = 0; part < CG_PARTS; part++) {
        const int64_t width = cg_part_width(f->reading, part);
        if (f->tables[part] || most * width > MOST_KEPT_CELLS)
            continue;
        f->held[part] = f->held[part] ? f->held[part] : CG_NEW_TABLE(arena, float, most, width);
        CG_TRY(cg_arena_status(arena));
        CG_TRY(read_rows(f, part, NULL, first, count, f->held[part]));
    }
    f->held_first = first;
    f->held_count = count;
    return CORREGEN_OK;
}

corregen_status cg_features_pick(const cg_features *features, const int32_t *rows, int64_t count,
                                 cg_arena *arena, cg_features *picked)
{
    *picked = *features;
    picked->rows = count;
    picked->numbers = rows;
    for (int part = 0; part < CG_PARTS; part++)
        CG_TRY(make_table(features, part, rows, count, arena, &picked->tables[part]));
    return CORREGEN_OK;
}

corregen_status cg_features_of_sample(cg_features *features, const cg_reading *reading,
                                      const cg_device *device, const cg_sample *sample, int view,
                                      cg_arena *arena)
{
    int32_t *rows = CG_NEW(arena, int32_t, sample->count);
    cg_features all;
    CG_TRY(cg_features_open(&all, reading, device, sample->data, view, arena));
    for (int64_t i = 0; i < sample->count; i++)
        rows[i] = (int32_t)sample->rows[i];
    return cg_features_pick(&all, rows, sample->count, arena, features);
}
