/* The trainer's state, shared by the files of this folder. */
#ifndef CG_TRAINER_STATE_H
#define CG_TRAINER_STATE_H

#include "audit/audit.h"
#include "core/parallel.h"
#include "data/transform.h"
#include "encoder/encoder.h"
#include "marginal/gmm.h"
#include "model/network.h"
#include "trainer/objective.h"

/* Embeddings that take a gradient: as the network gives them, and at unit length. */
typedef struct cg_queries {
    float *raw;
    float *unit;
    float *inverse_lengths;
    float *gradient;
} cg_queries;

/* A view's mixture, and the weights that it gives the epoch's rows. */
typedef struct cg_guide {
    cg_gmm gmm;
    int64_t count;
    int64_t *rows;
    float *points; /* of a run of at most mixture_rows */
    float *weights;
    corregen_status status;
} cg_guide;

typedef struct cg_view_state {
    cg_transform *transform; /* the survey's */
    float *prepared;         /* NULL, or every row after the transform */
    float *weights;          /* for each row of the data */
    /* NULL, or the audit's pairing: the row that goes with each of view 0's, the inverse of that,
     * and in 255ths how likely each pair is, by view 0's row. */
    int32_t *partners;
    int32_t *samples;
    uint8_t *trust;
    cg_guide guide;

    bool hosts_encoder;
    corregen_encoder_ops ops;
    cg_encoder encoder; /* unused if the host has its own */
    cg_parameters predictor;

    /* The batch. A view with fewer than two rows sits the step out, and has 0. */
    int64_t count;
    int64_t *rows;
    float *online_input;
    float *target_input;
    float *mass;
    cg_queries z;
    cg_queries p;
    float *t;
    float *hidden;
    float *hidden_gradient;
    cg_objective objective;
    cg_problem problems[CORREGEN_MAX_VIEWS]; /* by rising key view: its own and its partners' */
    double loss;
} cg_view_state;

typedef enum cg_phase {
    CG_BETWEEN_STEPS,
    CG_AFTER_E_STEP,
    CG_AFTER_BACKWARD
} cg_phase;

/* Where the trainer stands in its schedule; a checkpoint holds all of it. */
typedef struct cg_position {
    int64_t epoch;
    int64_t step_in_epoch;
    int64_t step;
    int64_t warmup_override; /* negative follows the schedule, as for the rate */
    int64_t warming_up;
    double rate_override;
    double rate;
    double loss;
    double epoch_loss_sum;
    double epoch_loss;
} cg_position;

struct corregen_trainer {
    cg_arena arena;
    corregen_settings settings;
    const corregen_data *data;
    corregen_callbacks callbacks;
    cg_device device;
    cg_device view_device; /* one thread, where the views run side by side */
    cg_view_state *views;
    cg_survey survey;
    cg_fitted_audit audit;

    int partners; /* the other views whose keys a view's queries meet in a step */
    int64_t max_batch;
    int64_t epoch_rows;
    int64_t *order; /* the epoch's rows come first */
    cg_position position;
    cg_phase phase;
    bool has_posteriors;
    bool pending_warming_up;
    double pending_loss;

    cg_row_scratch row_scratch;
    int64_t *places; /* max_batch */
    int64_t *target_places;
    int64_t mixture_rows; /* the most that a mixture is fitted to; 0 without a guide */
};

static inline const cg_settings *cg_trainer_values(const corregen_trainer *trainer)
{
    return &trainer->settings.values;
}

corregen_status cg_trainer_check_between_steps(const corregen_trainer *trainer, const char *action);
corregen_status cg_trainer_check_view(const corregen_trainer *trainer, int32_t view);

/* A view's target encoder and predictor, for inference. */
cg_network cg_trainer_network(const corregen_trainer *trainer, int view);

/* Runs `task` once for each view, side by side unless each has all the threads. */
void cg_for_each_view(const corregen_trainer *trainer, cg_task *task, void *context);

/* The random numbers of this step, process and view. */
cg_random cg_step_stream(const corregen_trainer *trainer, cg_purpose purpose, int64_t view);

#endif
