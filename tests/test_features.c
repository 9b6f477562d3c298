/* A model's feature names, and finding its columns in new data by them. */
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

enum {
    COLUMNS = 6 /* of view 1 */
};

/* Each letter is a column's name. */
static const char **names_of(const char *letters)
{
    const size_t count = strlen(letters);
    const char **names = SCRATCH(const char *, count);
    for (size_t j = 0; j < count; j++) {
        char *name = SCRATCH(char, 2);
        name[0] = letters[j];
        names[j] = name;
    }
    return names;
}

static corregen_model *model_named(const char *letters)
{
    corregen_model *model =
        fit(make_samples(2, 30), tiny_settings(AUTO_KERNELS, "epochs=0"))->model;
    ASSERT_OK(corregen_model_set_feature_names(model, 1, letters ? names_of(letters) : NULL));
    return model;
}

static void assert_names(const corregen_model *model, const char *const *expected)
{
    ck_assert_ptr_null(corregen_model_feature_names(model, 0));
    const char *const *names = corregen_model_feature_names(model, 1);
    ck_assert_ptr_nonnull(names);
    for (int j = 0; j < COLUMNS; j++)
        ck_assert_str_eq(names[j], expected[j]);
}

START_TEST(names_are_copied_saved_reclustered_and_removed)
{
    const char *const names[COLUMNS] = {"CD3", "", "a,\"b\"\n", "gr\xc3\xb6\xc3\x9f", "CD3", "z"};
    corregen_model *model = model_named("abcdef");
    assert_names(model, names_of("abcdef"));
    ASSERT_OK(corregen_model_set_feature_names(model, 1, names));

    size_t bytes = 0;
    ASSERT_OK(corregen_model_save_memory(model, NULL, 0, &bytes));
    void *file = SCRATCH(char, bytes);
    ASSERT_OK(corregen_model_save_memory(model, file, bytes, &bytes));
    corregen_model *loaded = NULL;
    ASSERT_OK(corregen_model_load_memory(file, bytes, NULL, NULL, &loaded));
    assert_names(own_model(loaded), names);
    assert_names(recluster(model, make_samples(2, 30), NULL)->model, names);

    ASSERT_OK(corregen_model_set_feature_names(model, 1, NULL));
    ck_assert_ptr_null(corregen_model_feature_names(model, 1));
}
END_TEST

static const struct {
    const char *fitted;
    const char *given;
    int64_t places[COLUMNS];
    int64_t renamed;
} matches[] = {
    {"abcdef", "abcdef", {0, 1, 2, 3, 4, 5}, 0},   {"abcdef", "fedcba", {5, 4, 3, 2, 1, 0}, 0},
    {"abcdef", "xbacdyef", {2, 1, 3, 4, 6, 7}, 0}, {"abcdef", "abcXef", {0, 1, 2, 3, 4, 5}, 1},
    {"abcdef", "bacXef", {1, 0, 2, 3, 4, 5}, 1},   {"abcdef", "abcXefy", {0, 1, 2, 3, 4, 5}, 1},
    {"abcdef", "ABCDEF", {0, 1, 2, 3, 4, 5}, 6},   {NULL, "fedcba", {0, 1, 2, 3, 4, 5}, 0},
    {"abaaef", "xabayaef", {1, 2, 3, 5, 6, 7}, 0}, {"abaaef", "abaXef", {0, 1, 2, 3, 4, 5}, 1},
};

START_TEST(columns_are_found_by_name_or_else_in_their_place)
{
    const int64_t count = (int64_t)strlen(matches[_i].given);
    int64_t places[COLUMNS];
    corregen_feature_match match = CORREGEN_INIT(match);
    ASSERT_OK(corregen_model_match_features(model_named(matches[_i].fitted), 1,
                                            names_of(matches[_i].given), count, places, &match));
    ASSERT_SAME_BITS(places, matches[_i].places, COLUMNS);
    ck_assert_int_eq(match.renamed, matches[_i].renamed);
    ck_assert_int_eq(match.unused, count - COLUMNS);
}
END_TEST

static const struct {
    const char *fitted;
    const char *given;
    const char *message;
} refusals[] = {
    {"abcdef", "abcef", "column \"d\""},  {"abcdef", "abcde", "column \"f\""},
    {"abcdef", "abcefx", "column \"d\""}, {"abcdef", "fecxbay", "column \"d\""},
    {"abcdef", "ABCDEFG", "other names"}, {NULL, "abcdefg", "7 columns"},
    {"abcaef", "feacba", "named \"a\""},  {"abcdef", "baacdef", "named \"a\""},
    {"abaaef", "abaef", "column \"a\""},
};

START_TEST(a_missing_or_ambiguous_column_is_refused_by_name)
{
    int64_t places[COLUMNS];
    ASSERT_FAILS(corregen_model_match_features(model_named(refusals[_i].fitted), 1,
                                               names_of(refusals[_i].given),
                                               (int64_t)strlen(refusals[_i].given), places, NULL),
                 CORREGEN_ERROR_DATA, refusals[_i].message);
}
END_TEST

START_TEST(a_wrong_view_or_a_null_name_is_refused_and_the_names_stay)
{
    corregen_model *model = model_named("abcdef");
    const char **names = names_of("uvwxyz");
    ASSERT_FAILS(corregen_model_set_feature_names(model, 2, names), CORREGEN_ERROR_ARGUMENT,
                 "view 2");
    ck_assert_ptr_null(corregen_model_feature_names(model, -1));
    names[4] = NULL;
    ASSERT_FAILS(corregen_model_set_feature_names(model, 1, names), CORREGEN_ERROR_ARGUMENT,
                 "column 4");
    assert_names(model, names_of("abcdef"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("features");
    TCase *names = add_case(suite, "names");
    tcase_add_test(names, names_are_copied_saved_reclustered_and_removed);
    tcase_add_loop_test(names, columns_are_found_by_name_or_else_in_their_place, 0,
                        COUNT_OF(matches));
    tcase_add_loop_test(names, a_missing_or_ambiguous_column_is_refused_by_name, 0,
                        COUNT_OF(refusals));
    tcase_add_test(names, a_wrong_view_or_a_null_name_is_refused_and_the_names_stay);
    return suite;
}
