/* Views of one width can change places unnoticed, and every result is then nonsense. */
#include "audit/audit.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/mask.h"

enum {
    TRIED_ROWS = 64
};

typedef struct trial {
    const cg_audit *audit;
    cg_device device;
    const cg_settings *settings;
    const corregen_data *data;
    cg_arena *scratch;
    cg_presence fits[CORREGEN_MAX_VIEWS]; /* for a given view, those of the fit that it may be */
    int holders[CORREGEN_MAX_VIEWS];      /* for a view of the fit, a given one or -1 */
} trial;

/* Notes whether most rows of the given view are familiar as rows of `view`. */
static corregen_status try_as(trial *t, int given, int view)
{
    const cg_reading sketch_alone = {.parts = {t->audit->readings[view].parts[CG_SKETCH]},
                                     t->audit->readings[view].unit_sketches};
    int64_t numbers[TRIED_ROWS];
    int64_t places[TRIED_ROWS];
    const int64_t count = cg_min(TRIED_ROWS, t->data->rows);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = i * t->data->rows / count;
    cg_features features;
    const int64_t width = cg_part_width(&sketch_alone, CG_SKETCH);
    float *sketches = CG_NEW_TABLE(t->scratch, float, count, width);
    CG_TRY(cg_features_open(&features, &sketch_alone, &t->device, t->data, given, t->scratch));
    cg_rows raw;
    CG_TRY(cg_data_read(t->data, given, numbers, count, places, &raw));
    cg_mask_rows(t->settings, view, &raw, places);
    cg_transform_part(&features, CG_SKETCH, &raw, sketches);

    int32_t picked[TRIED_ROWS];
    int32_t regions[TRIED_ROWS];
    bool familiar[TRIED_ROWS];
    for (int64_t i = 0; i < count; i++)
        picked[i] = (int32_t)numbers[i];
    features.numbers = picked;
    CG_TRY(cg_place_rows(&t->audit->regions[view], &features, 0,
                         &(cg_points){sketches, count, width}, t->scratch, regions, familiar));
    int64_t balance = 0;
    for (int64_t i = 0; i < count; i++)
        balance += places[i] < 0 ? 0 : familiar[i] ? 1 : -1;
    t->fits[given] |= (cg_presence)((balance >= 0) << view);
    return CORREGEN_OK;
}

/* Kuhn's augmenting path. NOLINTNEXTLINE(misc-no-recursion): no deeper than there are views. */
static bool seat(trial *t, int given, cg_presence *visited)
{
    for (int view = 0; view < t->data->views; view++) {
        if (!cg_has_view(t->fits[given] & ~*visited, view))
            continue;
        *visited |= (cg_presence)(1U << view);
        if (t->holders[view] < 0 || seat(t, t->holders[view], visited)) {
            t->holders[view] = given;
            return true;
        }
    }
    return false;
}

static bool may_be_taken_for(const trial *t, int given, int view)
{
    return given != view && t->data->columns[given] == t->data->columns[view];
}

static bool has_double(const trial *t, int view)
{
    for (int other = 0; other < t->data->views; other++)
        if (may_be_taken_for(t, other, view))
            return true;
    return false;
}

static corregen_status check(trial *t)
{
    const int views = t->data->views;
    int stranger = -1;
    for (int view = 0; view < views; view++) {
        if (has_double(t, view) && t->audit->regions[view].means.points.rows > 0)
            CG_TRY(try_as(t, view, view));
        else
            t->fits[view] = (cg_presence)(1U << view);
        t->holders[view] = t->fits[view] ? view : -1;
        stranger = t->fits[view] || stranger >= 0 ? stranger : view;
    }
    if (stranger < 0)
        return CORREGEN_OK;
    for (int i = 0; i < views * views; i++)
        if (may_be_taken_for(t, i / views, i % views))
            CG_TRY(try_as(t, i / views, i % views));
    for (int view = 0; view < views; view++)
        if (!cg_has_view(t->fits[view], view) && !seat(t, view, &(cg_presence){0}))
            return CORREGEN_OK;
    return CG_FAIL(CORREGEN_ERROR_DATA,
                   "the views seem to be in another order than at the fit: most rows of view %d "
                   "are unlike those of the fit's view %d, and those of view %d are like them",
                   stranger, stranger, t->holders[stranger]);
}

corregen_status cg_check_view_order(const cg_audit *audit, const cg_device *device,
                                    const cg_settings *settings, const corregen_data *data,
                                    const cg_arena *memory)
{
    cg_arena scratch = cg_arena_like(memory);
    trial t = {audit, *device, settings, data, .scratch = &scratch};
    t.device.watcher.progress = NULL;
    return cg_arena_release(&scratch, check(&t));
}
