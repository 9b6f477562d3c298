/* Every long call names its stages to the watcher, and stops cleanly wherever it is told to. */
#include "faults.h"
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <pthread.h>
#include <stdio.h>

DEFINE_RELEASE(audit)
DEFINE_RELEASE(data)

enum {
    ROWS = 150,
    VIEWS = 2,
    CLASSES = 3,
    MOST_STOPS = 40
};

typedef struct scene {
    const samples *set;
    meter *memory;
    corregen_data *data;
    corregen_settings *settings;
    corregen_trainer *trainer;
    corregen_model *model;
    corregen_audit *audit;
    corregen_results pairs;
    corregen_results everything;

    pthread_t caller;
    int64_t reports;
    int64_t stop_at; /* 0 for never */
    char stages[512];
} scene;

static corregen_status watch(void *user, const char *stage, double done)
{
    scene *s = user;
    if (!pthread_equal(pthread_self(), s->caller) || !stage || !(done >= 0 && done <= 1))
        ck_abort_msg("a wrong report: %s, %g", stage, done);
    const size_t length = strlen(s->stages);
    if (!strstr(s->stages, stage))
        snprintf(s->stages + length, sizeof s->stages - length, "%s ", stage);
    return ++s->reports == s->stop_at ? CORREGEN_STOPPED : CORREGEN_OK;
}

static scene *new_scene(void)
{
    scene *s = SCRATCH(scene, 1);
    samples *set = linked_samples(ROWS, CLASSES, 0);
    mismatch_samples(set, 0.2);
    *s = (scene){set, new_meter(0), .caller = pthread_self()};
    s->pairs = (corregen_results){
        sizeof s->pairs, .match_probability = zeros((int64_t)ROWS * VIEWS),
        .best_partner = SCRATCH(int64_t, ROWS * VIEWS), .partner = SCRATCH(int64_t, ROWS * VIEWS)};
    s->everything = s->pairs;
    s->everything.cluster = SCRATCH(int32_t, ROWS);
    s->settings =
        settings_for(AUTO_KERNELS, "threads=2 hidden=4 embedding=2 batch_size=75 epochs=2 "
                                   "warmup_epochs=1 guide_epoch=0 clustering=graph");
    ASSERT_OK(corregen_settings_watch(s->settings,
                                      &(corregen_watcher){sizeof(corregen_watcher), s, watch}));

    const corregen_allocator *memory = &s->memory->allocator;
    ASSERT_OK(corregen_data_create(set->views, VIEWS, memory, &s->data));
    ASSERT_OK(corregen_trainer_create(s->settings, own(s->data, release_data), NULL, memory,
                                      &s->trainer));
    ASSERT_OK(corregen_trainer_run(own_trainer(s->trainer)));
    ASSERT_OK(corregen_trainer_finish(s->trainer, &s->everything, &s->model));
    ASSERT_OK(corregen_audit_fit(s->data, s->settings, memory, NULL, &s->audit));
    own_model(s->model);
    own(s->audit, release_audit);
    return s;
}

static corregen_status choose_settings(scene *s)
{
    corregen_settings *copy;
    ASSERT_OK(corregen_settings_copy(s->settings, NULL, &copy));
    const corregen_status status = corregen_settings_auto(copy, s->data);
    corregen_settings_free(copy);
    return status;
}

static corregen_status fit_at_once(scene *s)
{
    return corregen_fit(s->set->views, VIEWS, CLASSES, s->settings, &s->memory->allocator,
                        &s->everything, NULL);
}

static corregen_status fit_audit(scene *s)
{
    return corregen_audit_fit(s->data, s->settings, &s->memory->allocator, &s->pairs, NULL);
}

static corregen_status judge_pairs(scene *s)
{
    return corregen_audit_judge(s->audit, s->data, s->settings, &s->pairs);
}

/* No cluster count is set, so this also searches for one. */
static corregen_status finish_training(scene *s)
{
    return corregen_trainer_finish(s->trainer, &s->everything, NULL);
}

static corregen_status predict_rows(scene *s)
{
    return corregen_model_predict(s->model, s->data, s->settings, &s->everything);
}

static corregen_status recluster_rows(scene *s)
{
    return corregen_model_recluster(s->model, s->data, s->settings, &s->everything, NULL);
}

static const struct {
    corregen_status (*run)(scene *s);
    const char *stage; /* one of those that it reports */
} calls[] = {
    {choose_settings, "audit"}, {fit_at_once, "train"},      {fit_audit, "audit"},
    {judge_pairs, "audit"},     {finish_training, "assign"}, {predict_rows, "predict"},
    {recluster_rows, "assign"},
};

START_TEST(a_call_stops_at_once_leaks_nothing_and_can_be_repeated)
{
    scene *s = new_scene();
    s->reports = 0;
    s->stages[0] = '\0';
    ASSERT_OK(calls[_i].run(s));
    ck_assert_msg(strstr(s->stages, calls[_i].stage), "the stages were: %s", s->stages);
    const int64_t reports = s->reports;
    const size_t bytes = s->memory->bytes;
    const int32_t *cluster = COPY_OF(s->everything.cluster, ROWS);
    const int64_t *partner = COPY_OF(s->everything.partner, (size_t)ROWS * VIEWS);

    for (s->stop_at = reports; s->stop_at > 0; s->stop_at -= 1 + reports / MOST_STOPS) {
        s->reports = 0;
        ASSERT_FAILS(calls[_i].run(s), CORREGEN_STOPPED, "stopped");
        ck_assert_int_eq(s->reports, s->stop_at);
        ck_assert_uint_eq(s->memory->bytes, bytes);
    }
    ASSERT_OK(calls[_i].run(s));
    ASSERT_SAME_BITS(s->everything.cluster, cluster, ROWS);
    ASSERT_SAME_BITS(s->everything.partner, partner, (int64_t)ROWS * VIEWS);
}
END_TEST

START_TEST(a_preset_and_auto_keep_the_watcher_and_null_removes_it)
{
    scene *s = new_scene();
    ASSERT_OK(corregen_settings_auto(s->settings, s->data));
    ASSERT_OK(corregen_settings_preset(s->settings, "compact"));
    s->stop_at = s->reports + 1;
    ASSERT_FAILS(predict_rows(s), CORREGEN_STOPPED, "stopped");
    ASSERT_OK(corregen_settings_watch(s->settings, NULL));
    ASSERT_OK(predict_rows(s));
    ck_assert_int_eq(s->reports, s->stop_at);
}
END_TEST

START_TEST(a_model_an_audit_and_a_checkpoint_do_not_keep_the_watcher)
{
    scene *s = new_scene();
    s->reports = 0;
    ASSERT_OK(corregen_model_predict(s->model, s->data, NULL, &s->everything));
    ASSERT_OK(
        corregen_model_predict(s->model, s->data, info_of(s->model).settings, &s->everything));
    ASSERT_OK(corregen_audit_judge(s->audit, s->data, NULL, &s->pairs));
    corregen_trainer *loaded;
    tape *file = saved_trainer(s->trainer);
    ASSERT_OK(corregen_trainer_load(rewound(file), NULL, s->data, NULL, NULL, &loaded));
    ASSERT_OK(corregen_trainer_finish(own_trainer(loaded), &s->everything, NULL));
    ck_assert_int_eq(s->reports, 0);

    ASSERT_OK(corregen_trainer_load(rewound(file), s->settings, s->data, NULL, NULL, &loaded));
    s->stop_at = s->reports + 1;
    ASSERT_FAILS(corregen_trainer_finish(own_trainer(loaded), &s->everything, NULL),
                 CORREGEN_STOPPED, "stopped");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("watcher");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, a_call_stops_at_once_leaks_nothing_and_can_be_repeated, 0,
                        COUNT_OF(calls));
    tcase_add_test(all, a_preset_and_auto_keep_the_watcher_and_null_removes_it);
    tcase_add_test(all, a_model_an_audit_and_a_checkpoint_do_not_keep_the_watcher);
    return suite;
}
