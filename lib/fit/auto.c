#include "fit/auto.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

enum {
    HIDDEN = 128,
    EMBEDDING = 32,
    BATCH_SIZE = 128,
    ROWS_TO_SEE = 32000, /* in the whole training */
    LEAST_EPOCHS = 4,
    MOST_EPOCHS = 12, /* few rows are memorised if they are seen too often */
    ROWS_OF_A_FULL_NETWORK = 1000,
    MOST_EPOCH_ROWS = 16384,
    GMM_ROUNDS = 3,
    SINKHORN_ROUNDS = 5,
    PARTNER_VIEWS = 1,
    SMOOTHING_ROUNDS = 9
};

#define TEMPERATURE   0.3
#define INPUT_NOISE   0.3
#define LEARNING_RATE 0.003
#define MOMENTUM      0.97
#define PAIR_SHARE    0.5
#define NETWORK_SHARE 0.25
#define LEAST_RHO     0.1
#define LARGEST_RHO   0.5

typedef struct chooser {
    corregen_settings settings; /* holds what the host has set, and the choices so far */
    cg_settings wish;
    cg_survey *survey;
    cg_fitted_audit *audit;
    cg_arena *arena;
} chooser;

/* Later choices build on the host's own values, where it has set any. */
static const cg_settings *settle(chooser *c)
{
    cg_settings_adopt(&c->settings, &c->wish);
    return &c->settings.values;
}

/* What does not depend on the data: a small network that learns fast, as its input has at most 64
 * columns. */
static void choose_method(cg_settings *wish)
{
    wish->hidden = (cg_list){1, {HIDDEN}};
    wish->embedding = EMBEDDING;
    wish->input_noise = INPUT_NOISE;
    wish->batch_size = BATCH_SIZE;
    wish->learning_rate = LEARNING_RATE;
    wish->momentum = MOMENTUM;
    wish->temperature = TEMPERATURE;
    wish->pair_share = PAIR_SHARE;
    wish->pair_trust = CG_PAIR_TRUST_AUDIT;
    wish->partner_views = PARTNER_VIEWS;
    wish->sinkhorn_rounds = SINKHORN_ROUNDS;
    wish->gmm_rounds = GMM_ROUNDS;
    wish->clustering = CG_CLUSTERING_GRAPH;
    wish->smoothing_rounds = SMOOTHING_ROUNDS;
}

static void choose_schedule(chooser *c, int64_t rows)
{
    c->wish.epoch_rows = rows > MOST_EPOCH_ROWS ? MOST_EPOCH_ROWS : 0;
    const cg_settings *values = settle(c);
    const int64_t visited = values->epoch_rows > 0 ? cg_min(values->epoch_rows, rows) : rows;
    c->wish.epochs = cg_max(LEAST_EPOCHS, cg_min(MOST_EPOCHS, ROWS_TO_SEE / cg_max(1, visited)));
    /* The proportions of `compact`. */
    const double epochs = (double)settle(c)->epochs;
    c->wish.warmup_epochs = llround(epochs / 6);
    c->wish.ramp_epochs = cg_max(1, llround(epochs / 20));
    c->wish.guide_epoch = llround(epochs / 2);
}

/* A network that has seen few rows is mostly its random start. */
static double input_share_for(int64_t rows)
{
    return 1 - round(100 * NETWORK_SHARE * fmin(1, (double)rows / ROWS_OF_A_FULL_NETWORK)) / 100;
}

/* The virtual sample should take as much mass as there are rows without a counterpart in a batch,
 * and a wrongly paired row's counterpart is nearly always in another batch. */
static corregen_status choose_rho(chooser *c)
{
    const cg_settings *values = settle(c);
    cg_device device;
    CG_TRY(cg_device_init(&device, values));
    CG_TRY(cg_audit_fit(c->audit, c->survey, &(cg_surveyor){&device, values, c->arena}));
    double sum = 0;
    int count = 0;
    for (int view = 1; view < c->audit->audit.views; view++) {
        const cg_link *link = &c->audit->audit.links[view];
        sum += link->state == CG_LINKED ? link->calibrations[0].shares.suspect : 0;
        count += link->state != CG_UNAUDITED;
    }
    const double rate = count > 0 ? sum / count : c->wish.rho;
    c->wish.rho = round(100 * fmin(fmax(rate, LEAST_RHO), LARGEST_RHO)) / 100;
    return CORREGEN_OK;
}

static corregen_status choose(chooser *c, const corregen_data *data)
{
    choose_method(&c->wish);
    CG_TRY(cg_data_check_readable(data));
    settle(c);
    CG_TRY(cg_survey_choose(c->survey, data, &c->settings, c->arena));
    c->wish = c->settings.values;
    data = c->survey->data;
    CG_TRY(cg_check_clusters(&c->wish, data));
    c->wish.input_share = input_share_for(data->group_usable_rows);
    /* The networks learn what the views share, so one view is clustered by its sketch alone. */
    if (data->views == 1) {
        c->wish.input_share = 1;
        c->wish.epochs = c->wish.warmup_epochs = 0;
        return CORREGEN_OK;
    }
    choose_schedule(c, data->smallest_shard);
    return cg_settings_is_set_by_host(&c->settings, "rho") ? CORREGEN_OK : choose_rho(c);
}

corregen_status cg_choose_settings(corregen_settings *settings, const corregen_data *data,
                                   cg_survey *survey, cg_fitted_audit *audit, cg_arena *arena)
{
    chooser c = {cg_settings_snapshot(settings), cg_settings_values(NULL), survey, audit, arena};
    CG_TRY(choose(&c, data));
    cg_settings_adopt(settings, &c.wish);
    settings->values.found_placeholders = c.wish.found_placeholders;
    return CORREGEN_OK;
}

corregen_status corregen_settings_auto(corregen_settings *settings, const corregen_data *data)
{
    CG_REQUIRE(settings);
    CG_REQUIRE(data);
    cg_survey survey = {0};
    cg_arena arena = cg_arena_like(&data->arena);
    cg_fitted_audit *audit = CG_NEW(&arena, cg_fitted_audit, 1);
    CG_TRY(cg_arena_status(&arena));
    return cg_arena_release(&arena, cg_choose_settings(settings, data, &survey, audit, &arena));
}
