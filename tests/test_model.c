#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROWS = 120,
    NEW_ROWS = 45
};

static samples *training_rows(void)
{
    return select_samples(make_samples(2, ROWS + NEW_ROWS), row_range(0, ROWS), ROWS);
}

static samples *new_rows(void)
{
    return select_samples(make_samples(2, ROWS + NEW_ROWS), row_range(ROWS, NEW_ROWS), NEW_ROWS);
}

static outcome *fit_tiny(int kernels, const char *assignments)
{
    return fit(training_rows(), tiny_settings(kernels, assignments));
}

START_TEST(clusters_follow_view_0_despite_wrong_pairs)
{
    samples *set = make_samples(2, 300);
    int64_t origin[300];
    ASSERT_OK(corregen_noise_mismatch(300, 0.3, 1, NULL, origin));
    set->views[1] = select_samples(set, origin, 300)->views[1];
    ck_assert_double_eq(accuracy_of(set, fit(set, tiny_settings(_i, ""))->results.cluster), 1);
}
END_TEST

/* Between unit vectors this is twice the cosine distance. */
static double squared_distance(const float *first, const float *second, int64_t columns)
{
    double sum = 0;
    for (int64_t j = 0; j < columns; j++)
        sum += pow((double)first[j] - second[j], 2);
    return sum;
}

START_TEST(cluster_and_confidence_follow_from_the_embedding_and_the_centers)
{
    const outcome *fitted = fit_tiny(_i, "");
    corregen_model_info info = info_of(fitted->model);
    int64_t columns = info.embedding_columns;
    const float *origin = zeros(columns);
    for (int64_t i = 0; i < ROWS; i++) {
        const float *row = fitted->embedding + i * columns;
        int32_t cluster = fitted->results.cluster[i];
        double own_distance = squared_distance(row, info.centers + cluster * columns, columns);
        double next_distance = INFINITY;
        for (int32_t c = 0; c < info.clusters; c++)
            if (c != cluster)
                next_distance =
                    fmin(next_distance, squared_distance(row, info.centers + c * columns, columns));
        ck_assert_double_eq_tol(squared_distance(row, origin, columns), 1, 1e-5);
        ck_assert_double_eq_tol(fitted->results.confidence[i], 1 - own_distance / next_distance,
                                1e-4);
    }
}
END_TEST

START_TEST(a_model_describes_its_fit)
{
    const samples *set = training_rows();
    corregen_model *model;
    ASSERT_OK(corregen_fit(set->views, 2, 4, tiny_settings(AUTO_KERNELS, "reference_rows=50"), NULL,
                           NULL, &model));
    corregen_model_info info = info_of(own_model(model));
    ck_assert_int_eq(info.views, 2);
    ck_assert_int_eq(info.clusters, 4);
    ck_assert_int_eq(info.clusters_found, 4);
    ck_assert_int_eq(info.candidate_count, 0);
    ck_assert_int_eq(info.embedding_columns, 18);
    ck_assert_int_eq(info.reference_rows, 50);
    ASSERT_SAME_BITS(info.columns, set->columns, 2);
    ck_assert_str_eq(setting_text(info.settings, "hidden"), "24,19");
    ck_assert_str_eq(setting_text(info.settings, "clusters"), "4");
}
END_TEST

START_TEST(the_embedding_fills_a_buffer_only_if_it_fits)
{
    const corregen_model *model = fit_tiny(AUTO_KERNELS, "")->model;
    const corregen_settings *settings = info_of(model).settings;
    const corregen_data *data = data_of(new_rows());
    int64_t cells = NEW_ROWS * info_of(model).embedding_columns;
    corregen_results results = {
        .size = sizeof results, .embedding = zeros(cells), .embedding_capacity = cells};
    ASSERT_OK(corregen_model_predict(model, data, settings, &results));
    ASSERT_SAME_BITS(results.embedding, predict(model, new_rows())->embedding, cells);
    results.embedding_capacity--;
    ASSERT_FAILS(corregen_model_predict(model, data, settings, &results), CORREGEN_ERROR_ARGUMENT,
                 "embedding");
}
END_TEST

START_TEST(new_rows_join_the_clusters_of_their_classes)
{
    const outcome *fitted = fit_tiny(_i, "");
    const samples *set = new_rows();
    const int32_t *cluster = predict(fitted->model, set)->results.cluster;
    /* Training row c is of class c. */
    for (int64_t i = 0; i < NEW_ROWS; i++)
        ck_assert_int_eq(cluster[i], fitted->results.cluster[set->classes[i]]);
}
END_TEST

/* With more clusters than classes, many rows lie near a border. */
START_TEST(a_row_is_predicted_alone_as_among_others)
{
    const corregen_model *model = fit_tiny(_i, "clusters=12")->model;
    const samples *set = new_rows();
    const outcome *together = predict(model, set);
    int64_t columns = together->embedding_columns;
    for (int64_t i = 0; i < NEW_ROWS; i++) {
        const outcome *alone = predict(model, select_samples(set, &i, 1));
        ck_assert_int_eq(alone->results.cluster[0], together->results.cluster[i]);
        ASSERT_CLOSE(alone->embedding, together->embedding + i * columns, columns, 1e-5);
    }
}
END_TEST

START_TEST(rows_of_another_shape_are_refused)
{
    const corregen_model *model = fit_tiny(AUTO_KERNELS, "")->model;
    corregen_results results = CORREGEN_INIT(results);
    samples *narrow = new_rows();
    narrow->matrices[1].columns--;
    ASSERT_FAILS(corregen_model_predict(model, data_of(narrow), NULL, &results),
                 CORREGEN_ERROR_DATA, "view 1");
    ASSERT_FAILS(corregen_model_recluster(model, data_of(make_samples(3, 9)), NULL, NULL, NULL),
                 CORREGEN_ERROR_DATA, "views");
}
END_TEST

START_TEST(reclustering_takes_its_statistics_from_the_new_rows)
{
    const corregen_model *model = fit_tiny(_i, "")->model;
    const corregen_settings *settings = settings_for(_i, "");
    samples *shifted = new_rows();
    for (int64_t i = 0; i < NEW_ROWS * shifted->columns[0]; i++)
        shifted->values[0][i] = 4 * shifted->values[0][i] + 32;
    const outcome *before = predict(model, new_rows());

    const outcome *again = recluster(model, shifted, settings);
    ck_assert_double_eq(accuracy_of(shifted, again->results.cluster), 1);
    ck_assert_double_lt(embedding_difference(again, recluster(model, new_rows(), settings)), 1e-4);
    ASSERT_SAME_BITS(predict(again->model, shifted)->results.cluster, again->results.cluster,
                     NEW_ROWS);
    assert_same_outcome(predict(model, new_rows()), before);
}
END_TEST

START_TEST(reclustering_keeps_the_cluster_count_unless_the_host_sets_one)
{
    const corregen_model *model = fit_tiny(AUTO_KERNELS, "clusters=4")->model;
    ck_assert_int_eq(info_of(recluster(model, new_rows(), NULL)->model).clusters, 4);
    const outcome *again = recluster(model, new_rows(), settings_for(AUTO_KERNELS, "clusters=7"));
    ck_assert_int_eq(info_of(again->model).clusters, 7);
}
END_TEST

typedef struct stored_model {
    unsigned char *bytes;
    size_t count;
} stored_model;

static stored_model save_to_memory(const corregen_model *model)
{
    stored_model stored;
    ASSERT_OK(corregen_model_save_memory(model, NULL, 0, &stored.count));
    stored.bytes = SCRATCH(unsigned char, stored.count);
    ASSERT_OK(corregen_model_save_memory(model, stored.bytes, stored.count, &stored.count));
    return stored;
}

static void assert_same_model(const corregen_model *actual, const corregen_model *expected)
{
    stored_model first = save_to_memory(actual);
    stored_model second = save_to_memory(expected);
    ck_assert_uint_eq(first.count, second.count);
    ASSERT_SAME_BITS(first.bytes, second.bytes, (int64_t)first.count);
    assert_same_outcome(predict(actual, new_rows()), predict(expected, new_rows()));
}

/* Hands over one byte at a time, as a slow pipe may. */
static corregen_status trickle(void *user, void *bytes, size_t capacity, size_t *count)
{
    stored_model *rest = user;
    *count = capacity > 0 && rest->count > 0;
    memcpy(bytes, rest->bytes, *count);
    rest->bytes += *count;
    rest->count -= *count;
    return CORREGEN_OK;
}

START_TEST(a_model_comes_back_whole_from_memory_and_from_a_reader)
{
    const corregen_model *model = fit_tiny(AUTO_KERNELS, "")->model;
    stored_model stored = save_to_memory(model);
    corregen_model *loaded;
    ASSERT_OK(corregen_model_load_memory(stored.bytes, stored.count, NULL, NULL, &loaded));
    assert_same_model(own_model(loaded), model);

    corregen_reader reader = {sizeof reader, &stored, trickle};
    ASSERT_OK(corregen_model_load(&reader, NULL, NULL, &loaded));
    assert_same_model(own_model(loaded), model);
}
END_TEST

START_TEST(a_model_comes_back_whole_from_a_file)
{
    char path[] = "/tmp/corregen-test-XXXXXX";
    ck_assert_int_eq(close(mkstemp(path)), 0);
    const corregen_model *model = fit_tiny(AUTO_KERNELS, "")->model;
    corregen_model *loaded;
    ASSERT_OK(corregen_model_save_file(model, path));
    ASSERT_OK(corregen_model_load_file(path, NULL, NULL, &loaded));
    ck_assert_int_eq(remove(path), 0);
    assert_same_model(own_model(loaded), model);
    ASSERT_FAILS(corregen_model_load_file(path, NULL, NULL, &loaded), CORREGEN_ERROR_IO, path);
    ck_assert_ptr_null(loaded);
}
END_TEST

START_TEST(a_short_buffer_and_a_damaged_model_are_refused)
{
    const corregen_model *model = fit_tiny(AUTO_KERNELS, "")->model;
    stored_model stored = save_to_memory(model);
    size_t needed = 0;
    ASSERT_FAILS(corregen_model_save_memory(model, SCRATCH(char, 100), 100, &needed),
                 CORREGEN_ERROR_ARGUMENT, "");
    ck_assert_uint_eq(needed, stored.count);

    corregen_model *loaded;
    ASSERT_FAILS(corregen_model_load_memory(stored.bytes, stored.count - 1, NULL, NULL, &loaded),
                 CORREGEN_ERROR_FORMAT, "");
    stored.bytes[stored.count / 2] ^= 1;
    ASSERT_FAILS(corregen_model_load_memory(stored.bytes, stored.count, NULL, NULL, &loaded),
                 CORREGEN_ERROR_FORMAT, "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("model");
    TCase *fitting = add_case(suite, "fitting");
    add_kernel_test(fitting, clusters_follow_view_0_despite_wrong_pairs);
    add_kernel_test(fitting, cluster_and_confidence_follow_from_the_embedding_and_the_centers);
    tcase_add_test(fitting, a_model_describes_its_fit);

    TCase *new_data = add_case(suite, "new data");
    add_kernel_test(new_data, new_rows_join_the_clusters_of_their_classes);
    add_kernel_test(new_data, a_row_is_predicted_alone_as_among_others);
    add_kernel_test(new_data, reclustering_takes_its_statistics_from_the_new_rows);
    tcase_add_test(new_data, reclustering_keeps_the_cluster_count_unless_the_host_sets_one);
    tcase_add_test(new_data, the_embedding_fills_a_buffer_only_if_it_fits);
    tcase_add_test(new_data, rows_of_another_shape_are_refused);

    TCase *storing = add_case(suite, "storing");
    tcase_add_test(storing, a_model_comes_back_whole_from_memory_and_from_a_reader);
    tcase_add_test(storing, a_model_comes_back_whole_from_a_file);
    tcase_add_test(storing, a_short_buffer_and_a_damaged_model_are_refused);
    return suite;
}
