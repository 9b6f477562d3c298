#include "fit/auto.h"

#include "core/error.h"
#include "core/numbers.h"
#include "data/empty_rows.h"
#include "data/transform_fit.h"

#include <math.h>

enum {
    STEPS = 1000,
    LEAST_EPOCHS = 6,
    MOST_EPOCHS = 100, /* few rows are memorised if they are seen too often */
    MOST_EPOCH_ROWS = 65536
};

#define TEMPERATURE      0.3
#define INPUT_NOISE      0.3
#define CLEAN_PAIR_SHARE 0.25
#define LEAST_RHO        0.1
#define LARGEST_RHO      0.5

typedef struct chooser {
    corregen_settings settings; /* holds what the host has set, and the choices so far */
    cg_settings wish;
    cg_device device;
    cg_sample sample;
    cg_row_scratch row_scratch;
    cg_arena scratch;
    cg_survey *survey;
    cg_surveyor surveyor;
} chooser;

/* Later choices build on the host's own values, where it has set any. */
static const cg_settings *settle(chooser *c)
{
    cg_settings_adopt(&c->settings, &c->wish);
    return &c->settings.values;
}

static corregen_status choose_preprocessing(chooser *c)
{
    const corregen_data *data = c->sample.data;
    c->wish.preprocess.count = c->wish.components.count = data->views;
    for (int view = 0; view < data->views; view++) {
        const cg_sampled_view sampled = {&c->device, &c->sample, view, &c->row_scratch,
                                         &c->scratch};
        int64_t kind = 0;
        CG_TRY(cg_transform_choose(&sampled, &kind));
        c->wish.preprocess.items[view] = (double)kind;
        c->wish.components.items[view] = (double)cg_sketch_components(data, view);
    }
    return cg_settings_check_views(settle(c), data->views);
}

static void choose_schedule(chooser *c, int64_t rows)
{
    c->wish.epoch_rows = rows > MOST_EPOCH_ROWS ? MOST_EPOCH_ROWS : 0;
    const cg_settings *values = settle(c);
    const int64_t visited = values->epoch_rows > 0 ? cg_min(values->epoch_rows, rows) : rows;
    const double batches = fmax(1, round((double)visited / (double)values->batch_size));
    c->wish.epochs = cg_max(LEAST_EPOCHS, cg_min(MOST_EPOCHS, llround(STEPS / batches)));
    /* The proportions of `compact`. */
    const double epochs = (double)settle(c)->epochs;
    c->wish.warmup_epochs = llround(epochs / 6);
    c->wish.ramp_epochs = cg_max(1, llround(epochs / 20));
    c->wish.guide_epoch = llround(epochs / 2);
}

static double in_hundredths(double value)
{
    return round(100 * value) / 100;
}

/* The virtual sample should take as much mass as there are rows without a counterpart in a batch,
 * and a wrongly paired row's counterpart is nearly always in another batch. The
 * given pairs keep a share as far as they are right: without one, the transport can drift to a
 * matching of clusters that is sharp but wrong. */
static corregen_status choose_by_mismatch(chooser *c)
{
    const cg_audit *audit = &c->survey->audit;
    CG_TRY(cg_survey_preprocess(c->survey, &c->surveyor));
    CG_TRY(cg_survey_audit(c->survey, &c->surveyor));
    double sum = 0;
    int count = 0;
    for (int view = 1; view < audit->views; view++) {
        sum += audit->links[view].calibration.rate;
        count += cg_is_audited(audit, view);
    }
    const double rate = count > 0 ? sum / count : c->wish.rho;
    c->wish.rho = in_hundredths(fmin(fmax(rate, LEAST_RHO), LARGEST_RHO));
    c->wish.pair_share = in_hundredths(CLEAN_PAIR_SHARE * (1 - rate));
    return CORREGEN_OK;
}

static corregen_status choose(chooser *c, const corregen_data *data)
{
    c->wish.temperature = TEMPERATURE;
    c->wish.input_noise = INPUT_NOISE;
    c->wish.clustering = CG_CLUSTERING_GRAPH;
    CG_TRY(cg_choose_empty_rows(data, &c->wish.empty_rows));
    const cg_settings *values = settle(c);
    CG_TRY(cg_device_init(&c->device, values));
    CG_TRY(cg_data_as_set(data, values, c->surveyor.arena, &data));
    c->surveyor.data = data;
    CG_TRY(
        cg_sample_draw(data, CG_TRANSFORM_ROWS, (uint64_t)values->seed, &c->scratch, &c->sample));
    CG_TRY(cg_check_clusters(values, data));
    cg_row_scratch_allocate(&c->row_scratch, 1, data, &c->scratch);
    CG_TRY(cg_arena_status(&c->scratch));
    CG_TRY(choose_preprocessing(c));
    choose_schedule(c, data->smallest_shard);
    const bool needs_rate = !cg_settings_is_set_by_host(&c->settings, "rho") ||
                            !cg_settings_is_set_by_host(&c->settings, "pair_share");
    return needs_rate ? choose_by_mismatch(c) : CORREGEN_OK;
}

corregen_status cg_choose_settings(corregen_settings *settings, const corregen_data *data,
                                   cg_survey *survey, cg_arena *arena)
{
    chooser c = {.settings = cg_settings_snapshot(settings),
                 .wish = cg_settings_values(NULL),
                 .scratch = cg_arena_like(arena),
                 .survey = survey,
                 .surveyor = {&c.device, &c.settings.values, data, arena}};
    CG_TRY(cg_arena_release(&c.scratch, choose(&c, data)));
    cg_settings_adopt(settings, &c.wish);
    return CORREGEN_OK;
}

corregen_status corregen_settings_auto(corregen_settings *settings, const corregen_data *data)
{
    CG_REQUIRE(settings);
    CG_REQUIRE(data);
    cg_survey survey = {0};
    cg_arena arena = cg_arena_like(&data->arena);
    return cg_arena_release(&arena, cg_choose_settings(settings, data, &survey, &arena));
}
