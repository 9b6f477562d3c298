/* The rules for taking in users' tables: the join, the names, the gaps and the warnings. */
#include "support/audits.h"
#include "support/expect.h"

#include <math.h>
#include <stdio.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__})

static char heard[1024];

static corregen_status note_warning(void *user, const corregen_warning *warning)
{
    (void)user;
    const size_t length = strlen(heard);
    (void)snprintf(heard + length, sizeof heard - length, "%s %d;",
                   corregen_warning_name(warning->code), warning->view);
    return CORREGEN_OK;
}

static const corregen_listener listener = {sizeof listener, NULL, note_warning};

/* Up to three tables, each a text with a one-letter id for each row, or dots for no ids. */
typedef struct join_case {
    const char *ids[3];
    int32_t views;
    const char *sources; /* a digit or - for each sample, with = for a table that stays */
    const char *said;    /* the warnings, or a part of the refusal */
} join_case;

static const join_case joins[] = {
    {{"abc", "cab"}, 2, "= 120", ""},
    {{"ab", "cb", "da"}, 3, "01-- -10- 1--0", "lacking_ids 0;lacking_ids 1;lacking_ids 2;"},
    {{"...", "..."}, 2, "= =", ""},
    {{"..", "ba", "abc"}, 3, "01- 01- 102", "no_ids 0;lacking_ids 1;"},
    {{"012", "..."}, 2, "= =", ""},
    {{"aab", "aab"}, 2, "= =", ""},
    {{"ab", "ab", "xba"}, 2, "= = 21", ""},
    {{"ab", "ab", "01"}, 2, "= = =", ""},
    {{"..", "..", "ab"}, 2, "= = =", "no_ids 2;"},
    {{"aab", "aba"}, 2, NULL, "view 0 has the id \"a\" twice"},
    {{"ab", "cd"}, 2, NULL, "view 0 shares no id with view 1"},
    {{"...", ".."}, 2, NULL, "view 0 has 3 rows and view 1 has 2"},
    {{"012", "123"}, 2, NULL, "from 0 and view 1 from 1"},
    {{"a0", "312", "201"}, 3, NULL, "view 1 numbers its rows from 1 and view 2 from 0"},
};

static void describe_sources(const corregen_join *join, int count, char *text)
{
    for (int t = 0; t < count; t++) {
        const int64_t *sources = corregen_join_sources(join, t);
        for (int64_t i = 0; sources && i < corregen_join_rows(join); i++)
            *text++ = (char)(sources[i] < 0 ? '-' : '0' + sources[i]);
        if (!sources)
            *text++ = '=';
        *text++ = t + 1 < count ? ' ' : '\0';
    }
}

START_TEST(rows_are_joined_or_refused)
{
    const join_case *example = &joins[_i];
    const int count = example->ids[2] ? 3 : 2;
    char letters[3][4][2] = {0};
    const char *ids[3][4];
    corregen_matrix shapes[3];
    corregen_table tables[3];
    for (int t = 0; t < count; t++) {
        shapes[t] = corregen_matrix_of(NULL, (int64_t)strlen(example->ids[t]), 1);
        for (int row = 0; row < shapes[t].rows; row++) {
            letters[t][row][0] = example->ids[t][row];
            ids[t][row] = letters[t][row];
        }
        tables[t] = (corregen_table){sizeof *tables, &shapes[t],
                                     .ids = example->ids[t][0] == '.' ? NULL : ids[t]};
    }
    heard[0] = '\0';
    corregen_join *join = NULL;
    const corregen_status status =
        corregen_join_create((const corregen_table *[]){tables, tables + 1, tables + 2}, count,
                             example->views, &listener, NULL, &join);
    ck_assert_int_eq(status, example->sources ? CORREGEN_OK : CORREGEN_ERROR_DATA);
    if (!example->sources) {
        ck_assert_ptr_nonnull(strstr(corregen_last_error(), example->said));
        return;
    }
    char found[32];
    describe_sources(join, count, found);
    corregen_join_free(join);
    ck_assert_str_eq(found, example->sources);
    ck_assert_str_eq(heard, example->said);
}
END_TEST

/* Of two tables of ten rows, whose cell (i, j) is the `rule` of the table, i and j. */
static corregen_status join_numbers(float (*rule)(int table, int row, int column), bool is_open)
{
    const char *const *features = NAMES("x", "patient");
    float cells[2][10][2];
    corregen_matrix matrices[2];
    corregen_table tables[2];
    for (int t = 0; t < 2; t++) {
        for (int i = 0; i < 20; i++)
            cells[t][i / 2][i % 2] = rule(t, i / 2, i % 2);
        matrices[t] = corregen_matrix_of(cells[t][0], 10, 2);
        tables[t] = (corregen_table){sizeof *tables, &matrices[t], .features = features,
                                     .may_hold_ids = is_open};
    }
    corregen_join *join = NULL;
    const corregen_status status = corregen_join_create(
        (const corregen_table *[]){tables, tables + 1}, 2, 2, NULL, NULL, &join);
    corregen_join_free(join);
    return status;
}

static float moved_ids(int table, int row, int column)
{
    return column == 0 ? (float)row / 3 : (float)(1000 + 7 * ((row + table) % 10));
}

static float ids_in_place(int table, int row, int column)
{
    (void)table;
    return moved_ids(0, row, column);
}

static float ranks(int table, int row, int column)
{
    return (float)((row + table + 3 * column) % 10);
}

START_TEST(ids_that_pose_as_a_feature_are_refused)
{
    ck_assert_int_eq(join_numbers(moved_ids, true), CORREGEN_ERROR_DATA);
    ck_assert_ptr_nonnull(strstr(corregen_last_error(), "\"patient\""));
    ASSERT_OK(join_numbers(moved_ids, false));
    ASSERT_OK(join_numbers(ids_in_place, true));
    ASSERT_OK(join_numbers(ranks, true));
}
END_TEST

START_TEST(the_column_of_ids_is_found_by_its_heading)
{
    ck_assert_int_eq(corregen_find_id_column(NAMES("name", "x", "Sample_ID"), 3, true), 2);
    ck_assert_int_eq(corregen_find_id_column(NAMES("caption", "name"), 2, true), 0);
    ck_assert_int_eq(corregen_find_id_column(NAMES("patientId", "name"), 2, false), 0);
    ck_assert_int_eq(corregen_find_id_column(NAMES("acid", "patient_id", "name"), 3, false), 2);
    ck_assert_int_eq(corregen_find_id_column(NAMES("LYZ", "IDS"), 2, false), -1);
}
END_TEST

static const cohort shape = {.views = 3, .rows = 300, .columns = 20, .traits = 5, .noise = 0.2F};

static corregen_status match_views(const corregen_names *names, const char *const *given,
                                   int32_t *places)
{
    corregen_table tables[3];
    for (int v = 0; v < 3; v++)
        tables[v] = (corregen_table){sizeof *tables, .name = given[v]};
    return corregen_names_match_views(
        names, (const corregen_table *[]){tables, tables + 1, tables + 2}, 3, places);
}

START_TEST(views_are_found_by_their_names)
{
    corregen_audit *audit = fitted_audit(cohort_samples(shape, 1), NULL);
    const corregen_names *names = corregen_audit_names(audit);
    int32_t places[3];
    ASSERT_OK(match_views(names, NAMES("2", "0", "1"), places));
    ck_assert_mem_eq(places, ((int32_t[]){1, 2, 0}), sizeof places);

    const corregen_matrix matrix = corregen_matrix_of(NULL, 0, shape.columns);
    const corregen_table rna = {sizeof rna, &matrix, .name = "rna"};
    const corregen_table adt = {sizeof adt, &matrix, .name = "adt"};
    ASSERT_OK(corregen_audit_set_names(audit, (const corregen_table *[]){&rna, &adt, &rna}, 3));
    ck_assert_str_eq(corregen_names_view(names, 1), "adt");
    ASSERT_OK(match_views(names, NAMES("adt", "rna", "rna"), places));
    ck_assert_mem_eq(places, ((int32_t[]){1, 0, 2}), sizeof places);
    ASSERT_OK(match_views(names, NAMES(NULL, "new", "rna"), places));
    ck_assert_mem_eq(places, ((int32_t[]){0, 1, 2}), sizeof places);
    ck_assert_int_eq(match_views(names, NAMES("adt", "new", "rna"), places), CORREGEN_ERROR_DATA);
}
END_TEST

START_TEST(gaps_are_counted_by_the_settings)
{
    const float cells[] = {NAN, NAN, 1, NAN, 0, 0, -99, 2};
    const corregen_matrix matrix = corregen_matrix_of(cells, 4, 2);
    const corregen_table table = {sizeof table, .matrix = &matrix};
    corregen_settings *settings = NULL;
    ASSERT_OK(corregen_settings_create(NULL, &settings));
    ASSERT_OK(corregen_settings_set(settings, "missing_value", "off,-99"));
    ASSERT_OK(corregen_settings_set(settings, "empty_rows", "present,absent"));
    for (int view = 0; view < 2; view++) {
        corregen_gaps gaps = CORREGEN_INIT(gaps);
        heard[0] = '\0';
        ASSERT_OK(corregen_count_gaps(&table, view, settings, &listener, &gaps));
        ck_assert(gaps.absent_rows == 1 && gaps.missing_cells == 1);
        ck_assert(gaps.coded_cells == view && gaps.empty_rows == view);
        ck_assert_str_eq(heard, view == 0 ? "missing_cells 0;"
                                          : "missing_cells 1;missing_value 1;empty_rows 1;");
    }
    corregen_settings_free(settings);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tables");
    TCase *tests = add_case(suite, "rules");
    tcase_add_loop_test(tests, rows_are_joined_or_refused, 0, sizeof joins / sizeof *joins);
    tcase_add_test(tests, ids_that_pose_as_a_feature_are_refused);
    tcase_add_test(tests, the_column_of_ids_is_found_by_its_heading);
    tcase_add_test(tests, views_are_found_by_their_names);
    tcase_add_test(tests, gaps_are_counted_by_the_settings);
    return suite;
}
