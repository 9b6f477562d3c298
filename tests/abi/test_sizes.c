/* Hosts compiled against other headers, whose structs are shorter or longer than the library's. */
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

DEFINE_RELEASE(data)
DEFINE_RELEASE(transport)
DEFINE_RELEASE(gmm)

/* Hosts compile these in, and abidiff does not see them. */
_Static_assert(CORREGEN_DENSE == 0 && CORREGEN_CSR == 1 && CORREGEN_SETTING_INTEGER == 0 &&
                   CORREGEN_SETTING_REAL == 1 && CORREGEN_SETTING_CHOICE == 2 &&
                   CORREGEN_SETTING_CAPACITY == 512 && CORREGEN_CAUSE_PLACEHOLDER == 6 &&
                   CORREGEN_LINK_ROWS == 2 && CORREGEN_BATCH_ALONE_KEPT == 4,
               "a released constant has changed");

enum {
    VIEWS = 2,
    ROWS = 40
};

/* A struct without the field `first_missing` and those after it, from its fields after the size. */
#define CUT(type, first_missing, ...)                                                              \
    ((corregen_##type *)cut(&(corregen_##type){.size = 0, __VA_ARGS__},                            \
                            offsetof(corregen_##type, first_missing)))

/* The copy ends where a forbidden page begins, so any access past its size crashes the test. */
static void *cut(const void *whole, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const int zero = open("/dev/zero", O_RDONLY);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE, zero, 0);
    ck_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    close(zero);
    return memcpy(memcpy(pages + page - size, whole, size), &size, sizeof size);
}

static const corregen_matrix *short_matrix(const corregen_matrix *whole)
{
    return cut(whole, offsetof(corregen_matrix, row_starts));
}

static corregen_status count_report(void *reports, corregen_trainer *trainer,
                                    const corregen_progress *progress)
{
    (void)trainer, (void)progress;
    ++*(int *)reports;
    return CORREGEN_OK;
}

START_TEST(short_inputs_give_the_results_of_whole_ones)
{
    const samples *set = make_samples(VIEWS, ROWS);
    const corregen_settings *settings = tiny_settings(AUTO_KERNELS, "");
    const corregen_matrix *views[] = {short_matrix(set->views[0]), short_matrix(set->views[1])};
    const corregen_allocator *allocator = CUT(allocator, allocate, NULL);
    int reports = 0;
    corregen_data *data;
    corregen_trainer *trainer;
    ASSERT_OK(corregen_data_create(views, VIEWS, allocator, &data));
    ASSERT_OK(corregen_trainer_create(settings, own(data, release_data),
                                      CUT(callbacks, e_step, &reports, count_report), allocator,
                                      &trainer));
    const corregen_batch *const *whole = next_batches(own_trainer(trainer), set);
    const corregen_batch *batches[VIEWS];
    for (int view = 0; view < VIEWS; view++)
        batches[view] =
            CUT(batch, target_features, whole[view]->rows, short_matrix(whole[view]->features));
    whole_step(trainer, batches);
    ASSERT_OK(corregen_trainer_run(trainer));
    int32_t cluster[ROWS];
    float confidence[ROWS];
    ASSERT_OK(corregen_trainer_finish(trainer, CUT(results, match_probability, cluster, confidence),
                                      NULL));

    const outcome *expected = run_and_finish(trainer_for(settings, data_of(set), NULL), set);
    ck_assert_int_eq(reports, 9);
    ASSERT_SAME_BITS(cluster, expected->results.cluster, ROWS);
    ASSERT_SAME_BITS(confidence, expected->results.confidence, ROWS);
}
END_TEST

static corregen_status read_short_batch(void *set, int32_t view, const int64_t *rows, int64_t count,
                                        corregen_matrix *batch)
{
    *batch = select_samples(set, rows, count)->matrices[view];
    batch->size = offsetof(corregen_matrix, row_starts);
    memset((char *)batch + batch->size, 0xff, sizeof *batch - batch->size);
    return CORREGEN_OK;
}

START_TEST(a_source_may_answer_with_a_short_matrix)
{
    samples *set = make_samples(VIEWS, ROWS);
    const corregen_settings *settings = tiny_settings(AUTO_KERNELS, "");
    corregen_source source = source_of(set);
    source.read = read_short_batch;
    assert_same_outcome(run_and_finish(trainer_for(settings, streamed_data_of(&source), NULL), set),
                        run_and_finish(trainer_for(settings, data_of(set), NULL), set));
}
END_TEST

START_TEST(an_audit_fills_the_results_of_the_first_release)
{
    const samples *set = make_samples(VIEWS, ROWS);
    double rates[VIEWS] = {1, 1};
    ASSERT_OK(corregen_audit_fit(data_of(set), settings_for(AUTO_KERNELS, ""), NULL,
                                 CUT(results, partner, .mismatch_rate = rates), NULL));
    ck_assert(rates[0] == 0 && rates[1] < 0.1);
}
END_TEST

START_TEST(a_watcher_without_its_callback_watches_nothing)
{
    corregen_settings *settings = settings_for(AUTO_KERNELS, "");
    ASSERT_OK(corregen_settings_watch(settings, CUT(watcher, progress, NULL)));
    ASSERT_OK(corregen_audit_fit(data_of(make_samples(VIEWS, ROWS)), settings, NULL, NULL, NULL));
}
END_TEST

START_TEST(short_markers_are_filled_as_far_as_they_go)
{
    enum {
        CLASSES = 3,
        COUNT = 2
    };
    const samples *set = make_samples(VIEWS, ROWS);
    int64_t features[CLASSES * VIEWS * COUNT] = {0};
    int64_t expected[CLASSES * VIEWS * COUNT];
    const corregen_markers whole = {sizeof whole, COUNT, .feature = expected};
    ASSERT_OK(corregen_markers_find(data_of(set), set->classes, CLASSES, NULL, NULL, &whole));
    ASSERT_OK(corregen_markers_find(data_of(set), set->classes, CLASSES, NULL, NULL,
                                    CUT(markers, effect, COUNT, features)));
    ASSERT_SAME_BITS(features, expected, COUNT_OF(features));
    ck_assert_int_ne(features[0], features[1]);
}
END_TEST

START_TEST(a_short_feature_match_is_filled_as_far_as_it_goes)
{
    samples *set = make_samples(VIEWS, ROWS);
    set->columns[0] = set->matrices[0].columns = 2;
    corregen_model *model = fit(set, tiny_settings(AUTO_KERNELS, ""))->model;
    corregen_feature_match *match = CUT(feature_match, unused, 0);
    int64_t places[2];
    ASSERT_OK(corregen_model_set_feature_names(model, 0, (const char *[]){"a", "b"}));
    ASSERT_OK(
        corregen_model_match_features(model, 0, (const char *[]){"a", "c"}, 2, places, match));
    ck_assert(match->renamed == 1 && places[1] == 1);
}
END_TEST

/* The fields that the first release lacks are past the end of each struct. */
START_TEST(structs_of_the_first_release_serve_a_fit)
{
    samples *set = make_samples(VIEWS, ROWS);
    const corregen_settings *settings = tiny_settings(AUTO_KERNELS, "");
    const corregen_matrix *views[VIEWS];
    for (int view = 0; view < VIEWS; view++)
        views[view] = cut(set->views[view], offsetof(corregen_matrix, missing_cells));
    const corregen_source source = source_of(set);
    const corregen_data *streamed =
        streamed_data_of(cut(&source, offsetof(corregen_source, missing_cells)));
    int32_t fitted[ROWS];
    int32_t predicted[ROWS];
    float probability[ROWS * VIEWS];
    corregen_model *model = NULL;
    ASSERT_OK(corregen_fit(views, VIEWS, 3, settings, NULL,
                           CUT(results, partner, fitted, .match_probability = probability),
                           &model));
    ASSERT_OK(corregen_model_predict(own_model(model), streamed, settings,
                                     CUT(results, partner, predicted)));
    ASSERT_SAME_BITS(predicted, fitted, ROWS);
    corregen_model_info *info = CUT(model_info, view_weights, 0);
    ASSERT_OK(corregen_model_describe(model, info));
    ck_assert(info->clusters == 3 && info->settings && probability[1] > 0.5F);
}
END_TEST

START_TEST(a_struct_cut_before_what_the_call_needs_is_refused)
{
    const samples *set = make_samples(VIEWS, ROWS);
    corregen_model *model = fit(set, tiny_settings(AUTO_KERNELS, ""))->model;
    const corregen_data *shape =
        streamed_data_of(CUT(source, read, NULL, ROWS, VIEWS, set->columns));
    const corregen_encoder_ops *encoders[] = {NULL, CUT(encoder_ops, forward, NULL)};
    const corregen_callbacks callbacks = {sizeof callbacks, .encoders = encoders};
    corregen_trainer *trainer;
    ASSERT_FAILS(corregen_model_predict(model, shape, NULL, CUT(results, cluster, NULL)),
                 CORREGEN_ERROR_STATE, "read");
    ASSERT_FAILS(corregen_model_save(model, CUT(writer, write, NULL)), CORREGEN_ERROR_ARGUMENT,
                 "write");
    ASSERT_FAILS(corregen_model_load(CUT(reader, read, NULL), NULL, NULL, &model),
                 CORREGEN_ERROR_ARGUMENT, "read");
    ASSERT_FAILS(corregen_data_join(data_of(set), CUT(group, sum, NULL, 0, 1)),
                 CORREGEN_ERROR_ARGUMENT, "sum");
    ASSERT_FAILS(corregen_trainer_create(NULL, data_of(set), &callbacks, NULL, &trainer),
                 CORREGEN_ERROR_ARGUMENT, "forward");
    ASSERT_FAILS(corregen_system_describe(&(corregen_system){0}), CORREGEN_ERROR_ARGUMENT,
                 "CORREGEN_INIT");
}
END_TEST

START_TEST(short_descriptions_are_filled_as_far_as_they_go)
{
    const samples *set = make_samples(VIEWS, ROWS);
    corregen_trainer *trainer = trainer_for(tiny_settings(AUTO_KERNELS, ""), data_of(set), NULL);
    corregen_system *system = CUT(system, blas_config, NULL);
    corregen_setting *setting = CUT(setting, help, NULL);
    corregen_model_info *info = CUT(model_info, clusters_found, 0);
    corregen_progress *progress = CUT(progress, epochs, 0);
    corregen_tensor *tensor = CUT(tensor, values, "");
    corregen_posterior *posterior = CUT(posterior, columns, 0);
    ASSERT_OK(corregen_system_describe(system));
    ASSERT_OK(corregen_setting_describe(0, setting));
    ASSERT_OK(corregen_model_describe(run_and_finish(trainer, set)->model, info));
    ASSERT_OK(corregen_trainer_progress(trainer, progress));
    ASSERT_OK(corregen_trainer_tensor(trainer, "online.view0.block0.weight", tensor));
    ASSERT_OK(corregen_trainer_e_step(trainer, next_batches(trainer, set)));
    ASSERT_OK(corregen_trainer_posterior(trainer, 0, 1, posterior));
    ck_assert(system->kernels && setting->key && info->clusters == 3 && progress->epoch == 5);
    ck_assert(tensor->columns == set->columns[0] && posterior->rows == 32);
    ck_assert_uint_eq(progress->size, offsetof(corregen_progress, epochs));
}
END_TEST

START_TEST(short_reports_are_filled_as_far_as_they_go)
{
    const samples *set = make_samples(VIEWS, ROWS);
    const corregen_matrix *points = short_matrix(set->views[1]);
    corregen_transport_report *solved = CUT(transport_report, marginal_error, 0);
    corregen_gmm_report *fitted = CUT(gmm_report, mean_log_likelihood, 0);
    corregen_kmeans_report *clustered = CUT(kmeans_report, clusters_found, 0);
    corregen_scores *scores = CUT(scores, nmi, 0);
    corregen_transport *transport;
    corregen_gmm *gmm;
    ASSERT_OK(corregen_transport_create(NULL, ROWS, ROWS, NULL, &transport));
    ASSERT_OK(corregen_transport_solve(own(transport, release_transport), points, NULL, NULL, NULL,
                                       NULL, solved));
    ASSERT_OK(corregen_gmm_create(NULL, 3, ROWS, set->columns[1], NULL, &gmm));
    ASSERT_OK(corregen_gmm_fit(own(gmm, release_gmm), points, NULL, NULL, fitted));
    ASSERT_OK(
        corregen_kmeans(points, 3, CORREGEN_EUCLIDEAN, NULL, NULL, NULL, NULL, NULL, clustered));
    ASSERT_OK(corregen_score_clusters(set->classes, set->classes, ROWS, NULL, scores));
    ck_assert(solved->rounds > 0 && fitted->converged && clustered->converged);
    ck_assert_double_eq(scores->accuracy, 1);
}
END_TEST

START_TEST(the_end_of_a_longer_struct_is_left_alone)
{
    const int32_t labels[] = {0, 1};
    struct {
        corregen_scores known;
        double later;
    } scores = {{.size = sizeof scores}, 7};
    ASSERT_OK(corregen_score_clusters(labels, labels, 2, NULL, &scores.known));
    ck_assert(scores.known.accuracy == 1 && scores.known.size == sizeof scores &&
              scores.later == 7);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sizes");
    TCase *all = add_case(suite, "all");
    tcase_add_test(all, short_inputs_give_the_results_of_whole_ones);
    tcase_add_test(all, a_source_may_answer_with_a_short_matrix);
    tcase_add_test(all, an_audit_fills_the_results_of_the_first_release);
    tcase_add_test(all, a_watcher_without_its_callback_watches_nothing);
    tcase_add_test(all, short_markers_are_filled_as_far_as_they_go);
    tcase_add_test(all, a_short_feature_match_is_filled_as_far_as_it_goes);
    tcase_add_test(all, structs_of_the_first_release_serve_a_fit);
    tcase_add_test(all, a_struct_cut_before_what_the_call_needs_is_refused);
    tcase_add_test(all, short_descriptions_are_filled_as_far_as_they_go);
    tcase_add_test(all, short_reports_are_filled_as_far_as_they_go);
    tcase_add_test(all, the_end_of_a_longer_struct_is_left_alone);
    return suite;
}
