/* Fails the Nth allocation, write, read and callback, for every N, in each stage of a host's work.
 */
#include "host.h"
#include "support/audits.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

DEFINE_RELEASE(data)
DEFINE_RELEASE(audit)

typedef struct scene {
    host *host;
    meter *memory;
    tape *file;
    const corregen_callbacks *callbacks;
    corregen_settings *settings;
    corregen_data *data;
    corregen_trainer *trainer;
    corregen_model *model;
    corregen_audit *audit;
    corregen_results pairs;
} scene;

/* A stage frees what it makes. Its handle starts as rubbish, which a failure must clear. */
typedef corregen_status stage(const scene *s);

#define RUBBISH ((void *)&rubbish)
static max_align_t rubbish;

static corregen_status checked(corregen_status status, const void *handle)
{
    if (handle == RUBBISH || (status == CORREGEN_OK) != (handle != NULL))
        ck_abort_msg("status %d came with the handle %p", status, handle);
    return status;
}

#define MAKE_AND_FREE(type, create, ...)                                                           \
    corregen_##type *made = RUBBISH;                                                               \
    corregen_status status = create(__VA_ARGS__, &made);                                           \
    status = checked(status, made);                                                                \
    corregen_##type##_free(made);                                                                  \
    return status

static corregen_status open_data(const scene *s)
{
    MAKE_AND_FREE(data, corregen_data_create_streamed, &s->host->source, &s->memory->allocator);
}

static corregen_status choose_settings(const scene *s)
{
    corregen_settings *copy = RUBBISH;
    corregen_status status = corregen_settings_copy(s->settings, &s->memory->allocator, &copy);
    if (checked(status, copy) == CORREGEN_OK)
        status = corregen_settings_auto(copy, s->data);
    corregen_settings_free(copy);
    return status;
}

static corregen_status fit_at_once(const scene *s)
{
    MAKE_AND_FREE(model, corregen_fit, s->host->set->views, HOST_VIEWS, 0, s->settings,
                  &s->memory->allocator, &s->host->results);
}

static corregen_status train(const scene *s)
{
    corregen_trainer *trainer = RUBBISH;
    corregen_status status = corregen_trainer_create(s->settings, s->data, s->callbacks,
                                                     &s->memory->allocator, &trainer);
    if (checked(status, trainer) == CORREGEN_OK)
        status = corregen_trainer_run(trainer);
    corregen_trainer_free(trainer);
    return status;
}

static corregen_status save_checkpoint(const scene *s)
{
    return corregen_trainer_save(s->trainer, erased(s->file));
}

static corregen_status load_checkpoint(const scene *s)
{
    MAKE_AND_FREE(trainer, corregen_trainer_load, rewound(s->file), s->settings, s->data,
                  s->callbacks, &s->memory->allocator);
}

static corregen_status finish_training(const scene *s)
{
    MAKE_AND_FREE(model, corregen_trainer_finish, s->trainer, &s->host->results);
}

static corregen_status save_model(const scene *s)
{
    return corregen_model_save(s->model, erased(s->file));
}

static corregen_status load_model(const scene *s)
{
    MAKE_AND_FREE(model, corregen_model_load, rewound(s->file), s->callbacks,
                  &s->memory->allocator);
}

static corregen_status predict_rows(const scene *s)
{
    return corregen_model_predict(s->model, s->data, s->settings, &s->host->results);
}

static corregen_status recluster_rows(const scene *s)
{
    MAKE_AND_FREE(model, corregen_model_recluster, s->model, s->data, s->settings,
                  &s->host->results);
}

static corregen_status fit_audit(const scene *s)
{
    MAKE_AND_FREE(audit, corregen_audit_fit, s->data, s->settings, &s->memory->allocator,
                  &s->pairs);
}

static corregen_status judge_rows(const scene *s)
{
    return corregen_audit_judge(s->audit, s->data, s->settings, &s->pairs);
}

static corregen_status score_rows(const scene *s)
{
    float scores[HOST_ROWS * HOST_ROWS];
    const corregen_matrix *const *views = s->host->set->views;
    return corregen_audit_score(s->audit, 0, views[0], 1, views[1], s->settings, scores);
}

static corregen_status match_piles(const scene *s)
{
    const corregen_matrix *const *piles = s->host->set->views;
    MAKE_AND_FREE(settings, corregen_match, piles[0], piles[1], (int64_t[]){0, 1}, 1, s->settings,
                  &s->memory->allocator, &s->pairs);
}

static corregen_status save_audit(const scene *s)
{
    return corregen_audit_save(s->audit, erased(s->file));
}

static corregen_status load_audit(const scene *s)
{
    MAKE_AND_FREE(audit, corregen_audit_load, rewound(s->file), &s->memory->allocator);
}

static corregen_status find_markers(const scene *s)
{
    int64_t features[SAMPLE_CLASSES * HOST_VIEWS];
    const corregen_markers markers = {.size = sizeof markers, .count = 1, .feature = features};
    return corregen_markers_find(s->data, s->host->set->classes, SAMPLE_CLASSES, NULL, s->settings,
                                 &markers);
}

static corregen_status find_axes(const scene *s)
{
    float variances[2];
    return corregen_principal_axes(s->host->set->views[0], 2, s->settings, &s->memory->allocator,
                                   NULL, variances, NULL);
}

static corregen_status find_neighbors(const scene *s)
{
    int64_t neighbors[HOST_ROWS];
    return corregen_neighbors(s->host->set->views[0], NULL, 1, CORREGEN_COSINE, s->settings,
                              &s->memory->allocator, neighbors, NULL);
}

static corregen_status make_encoder(const scene *s)
{
    MAKE_AND_FREE(encoder, corregen_encoder_create, s->settings, 5, 8, &s->memory->allocator);
}

static corregen_status make_objective(const scene *s)
{
    MAKE_AND_FREE(objective, corregen_objective_create, s->settings, 8, 2, &s->memory->allocator);
}

static corregen_status make_transport(const scene *s)
{
    MAKE_AND_FREE(transport, corregen_transport_create, s->settings, 8, 5, &s->memory->allocator);
}

static corregen_status make_gmm(const scene *s)
{
    MAKE_AND_FREE(gmm, corregen_gmm_create, s->settings, 3, 8, 2, &s->memory->allocator);
}

static corregen_status run_kmeans(const scene *s)
{
    return corregen_kmeans(s->host->set->views[0], 3, CORREGEN_COSINE, NULL, s->settings,
                           &s->memory->allocator, s->host->results.cluster, NULL, NULL);
}

static corregen_status score_clusters(const scene *s)
{
    const int32_t *classes = s->host->set->classes;
    corregen_scores scores = CORREGEN_INIT(scores);
    return corregen_score_clusters(classes, classes, HOST_ROWS, &s->memory->allocator, &scores);
}

static corregen_status score_auc(const scene *s)
{
    double auc = 0;
    return corregen_score_auc((const float[]){1, 3, 2}, 1, (const uint8_t[]){0, 1, 0}, 3,
                              &s->memory->allocator, &auc);
}

static corregen_status add_noise(const scene *s)
{
    int64_t origin[4];
    float values[] = {1, 2, 3, 4};
    const corregen_status status =
        corregen_noise_mismatch(4, 0.5, 0, &s->memory->allocator, origin);
    return status != CORREGEN_OK
               ? status
               : corregen_noise_corrupt(values, 4, 1, 0.5, 0, &s->memory->allocator, NULL);
}

static corregen_status join_tables(const scene *s)
{
    const corregen_matrix shape = corregen_matrix_of(NULL, 2, 1);
    const corregen_table first = {sizeof first, &shape, .ids = (const char *[]){"a", "b"}};
    const corregen_table second = {sizeof second, &shape, .ids = (const char *[]){"c", "a"}};
    const corregen_table *const tables[] = {&first, &second};
    MAKE_AND_FREE(join, corregen_join_create, tables, 2, 2, NULL, &s->memory->allocator);
}

/* Each load follows its save. */
static stage *const stages[] = {
    open_data,       choose_settings, fit_at_once,    train,          save_checkpoint,
    load_checkpoint, finish_training, save_model,     load_model,     predict_rows,
    recluster_rows,  make_encoder,    make_objective, make_transport, make_gmm,
    run_kmeans,      score_clusters,  score_auc,      add_noise,      fit_audit,
    judge_rows,      score_rows,      save_audit,     load_audit,     find_markers,
    find_axes,       find_neighbors,  join_tables,    match_piles};

static const struct {
    const char *settings;
    bool hosts_parts;
} variants[] = {{"clustering=paper components=0", false},
                {"clustering=graph components=3 preprocess=tfidf clusters=0", false},
                {"clustering=graph audit=off", true}};

static scene *make_scene(int variant)
{
    scene *s = SCRATCH(scene, 1);
    *s = (scene){new_host(), new_meter(0), new_tape(),
                 .settings = smallest_settings(variants[variant].settings)};
    if (variants[variant].hosts_parts)
        s->callbacks = &s->host->callbacks;
    const corregen_allocator *allocator = &s->memory->allocator;
    ASSERT_OK(corregen_data_create_streamed(&s->host->source, allocator, &s->data));
    own(s->data, release_data);
    ASSERT_OK(corregen_trainer_create(s->settings, s->data, s->callbacks, allocator, &s->trainer));
    ASSERT_OK(corregen_trainer_run(own_trainer(s->trainer)));
    ASSERT_OK(corregen_trainer_finish(s->trainer, NULL, &s->model));
    own_model(s->model);
    ASSERT_OK(corregen_audit_fit(s->data, s->settings, allocator, NULL, &s->audit));
    own(s->audit, release_audit);
    s->pairs = pair_results(s->host->set);
    return s;
}

/* Returns how many faults there were to strike. */
static int64_t fail_each(const scene *s, stage *run, fault *trap, corregen_status expected,
                         const char *words)
{
    const size_t held = s->memory->bytes;
    for (int64_t nth = 1;; nth++) {
        arm(trap, nth);
        const corregen_status status = run(s);
        if (s->memory->bytes != held)
            ck_abort_msg("fault %d leaked", (int)nth);
        if (!trap->struck) {
            ASSERT_OK(status);
            arm(trap, 0);
            return nth - 1;
        }
        ASSERT_FAILS(status, expected, words);
    }
}

/* The handles that the stages share must come through unchanged. */
static int64_t fail_all_stages(const scene *s, fault *trap, corregen_status expected,
                               const char *words)
{
    const tape *model = saved_model(s->model);
    const tape *checkpoint = saved_trainer(s->trainer);
    int64_t faults = 0;
    for (int i = 0; i < COUNT_OF(stages); i++)
        faults += fail_each(s, stages[i], trap, expected, words);
    if (!s->callbacks) { /* the stages train the host's one encoder further */
        assert_same_tape(saved_model(s->model), model);
        assert_same_tape(saved_trainer(s->trainer), checkpoint);
    }
    return faults;
}

START_TEST(every_allocation_may_fail)
{
    const scene *s = make_scene(_i);
    ck_assert_int_gt(fail_all_stages(s, &s->memory->trap, CORREGEN_ERROR_MEMORY, "memory"), 500);
}
END_TEST

START_TEST(every_write_and_read_may_fail)
{
    const scene *s = make_scene(_i);
    ck_assert_int_gt(fail_all_stages(s, &s->file->trap, CORREGEN_ERROR_IO, "callback"), 300);
}
END_TEST

START_TEST(every_callback_may_fail)
{
    const scene *s = make_scene(_i);
    ck_assert_int_gt(fail_all_stages(s, &s->host->trap, CORREGEN_ERROR_CALLBACK, "callback"), 50);
}
END_TEST

START_TEST(training_allocates_nothing)
{
    const scene *s = make_scene(_i);
    corregen_trainer *trainer;
    ASSERT_OK(corregen_trainer_create(s->settings, s->data, s->callbacks, &s->memory->allocator,
                                      &trainer));
    const int64_t before = s->memory->allocations;
    ASSERT_OK(corregen_trainer_run(own_trainer(trainer)));
    ck_assert_int_eq(s->memory->allocations, before);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, every_allocation_may_fail, 0, COUNT_OF(variants));
    tcase_add_loop_test(all, every_write_and_read_may_fail, 0, COUNT_OF(variants));
    tcase_add_loop_test(all, every_callback_may_fail, 0, COUNT_OF(variants));
    tcase_add_loop_test(all, training_allocates_nothing, 0, COUNT_OF(variants));
    return suite;
}
