/* Several files: which rows are the same sample, and which labels they have. */
#include "input/fixture.h"

#define SPARSE "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 5\n"

static const text_case joins[] = {
    {"a b", {"1\n2\n", "3\n4\n"}, "0: 1 | 3; 1: 2 | 4", "view 1: b: 2 rows"},
    {"a b c --views 2,0", {"1\n2\n", "9\n", "3\n4\n"}, "0: 3 | 1; 1: 4 | 2", "view 0: c"},
    {"a b", {"p,1\nq,2\n", "q,4\np,3\n"}, "p: 1 | 3; q: 2 | 4", "ids"},
    {"a b",
     {"p,1\nq,2\n", "s,5\nq,4\nr,6\n"},
     "p: 1 | -; q: 2 | 4; s: - | 5; r: - | 6",
     "warning: a lacks 2 of the 4 ids, such as \"s\""},
    {"a b --views 1,0", {"p,1\nq,2\n", "q,4\np,3\n"}, "q: 4 | 2; p: 3 | 1", "ids"},
    {"a b", {"1\n2\n", "q,4\np,3\n"}, "q: 1 | 4; p: 2 | 3", "warning: a has no ids"},
    {"a b c",
     {SPARSE, "p,1\nq,2\n", "r,3\nq,4\n"},
     "p: 0 0 | 1 | -; q: 5 0 | 2 | 4; r: - | - | 3",
     "warning: in the order of b"},
    {"a b", {"1\n2\n3\n", "4\n5\n"}, NULL, "a has 3 rows and b has 2"},
    {"a b", {"1,5\n2,6\n3,7\n", "4,8\n5,9\n"}, NULL, "--transpose"},
    {"a b", {"p,1\nq,2\n", "r,3\ns,4\n"}, NULL, "a shares no id with b"},
    {"a b",
     {",x\n0,1.5\n1,2.5\n", ",x\n1,3.5\n2,4.5\n"},
     NULL,
     "a numbers its rows from 0 and b from 1"},
};

static const text_case blank_rows[] = {
    {"a b",
     {"5,5\n,\n7,7\n", "4\n5\n6\n"},
     "0: 5 5 | 4; 1: - | 5; 2: 7 7 | 6",
     "warning: taken as absent"},
    {"a b", {"5,5\n,\n7,7\n", "4\n6\n"}, "0: 5 5 | 4; 1: 7 7 | 6", "skipped as empty: 1"},
    {"a b",
     {",\n5,5\n7,7\n", "4,4\n6,6\n,\n"},
     "0: - | 4 4; 1: 5 5 | 6 6; 2: 7 7 | -",
     "warning: taken as absent"},
    {"a b",
     {"5,5\n,\n7,7\n", "4,4\n,\n6,6\n"},
     "0: 5 5 | 4 4; 1: 7 7 | 6 6",
     "skipped as empty: 1"},
    {"a b",
     {"5,5\n,\n7,7\n,\n,\n", "4\n5\n6\n"},
     "0: 5 5 | 4; 1: - | 5; 2: 7 7 | 6",
     "warning: taken as absent"},
    {"a b",
     {"5,5\n,\n7,7\n", "4,4\n6,6\n,\n,\n"},
     "0: 5 5 | 4 4; 1: 7 7 | 6 6",
     "skipped as empty: 2"},
    {"a b",
     {"x\n5\n\"\"\n7\n", "4\n5\n6\n"},
     "0: 5 | 4; 1: - | 5; 2: 7 | 6",
     "warning: taken as absent"},
};

#define VIEW   "4\n5\n6\n"
#define PETS   "0: 4 = big cat; 1: 5 = big dog; 2: 6 = big cat"
#define DIGITS "0: 4 = 1; 1: 5 = 0; 2: 6 = 1"

static const text_case labels[] = {
    {"a --labels b", {VIEW, "big cat\nbig dog\nbig cat\n"}, PETS, "labels: b: 3 rows, 2 classes"},
    {"a --labels b", {VIEW, "Label\nbig cat\nbig dog\nbig cat\n"}, PETS, ", header"},
    {"a --labels b",
     {VIEW, "pet\nbig cat\nbig dog\nbig cat\n"},
     PETS,
     "warning: taken for a header"},
    {"a --labels b", {VIEW, ",pet\n0,big cat\n1,big dog\n2,big cat\n"}, PETS, "labels in column 1"},
    {"a --labels b", {VIEW, "1.0\n0\n1e0\n"}, DIGITS, "2 classes"},
    {"a --labels b", {VIEW, "0\n1\n0\n1\n"}, DIGITS, "warning: taken for a header"},
    {"a --labels b", {VIEW, "1,0,1\n"}, DIGITS, "2 classes"},
    {"a --labels b", {VIEW, "y\nn\ny\n"}, "0: 4 = y; 1: 5 = n; 2: 6 = y", "no header"},
    {"a --labels b", {VIEW, "\"x\"\n\"1\" 1\n\"2\" 0\n\"3\" 1\n"}, DIGITS, ", header"},
    {"a --labels b", {VIEW, "1\nNA\n0\n"}, "0: 4 = 1; 1: 5 = -; 2: 6 = 0", "warning: no label"},
    {"a --labels b",
     {"p,1\nq,2\n", "z,eel\nq,dog\np,cat\n"},
     "p: 1 = cat; q: 2 = dog",
     "2 classes"},
    {"a --labels b",
     {"p,1\nq,2\n", "id,age,class\nq,3,dog\n"},
     "p: 1 = -; q: 2 = dog",
     "warning: b lacks 1"},
    {"a --labels b --label-column 1",
     {"4,7\n5,8\n", "k,1,9\nm,0,9\n"},
     "0: 4 7 = 1; 1: 5 8 = 0",
     "warning: taken in order"},
    {"a --labels a --label-column last", {"4,1\n5,0\n6,1\n"}, DIGITS, "labels: a"},
    {"a b --label-column last --views 1",
     {"9,1\n9,0\n9,1\n", "4.5\n5\n6\n"},
     "0: 4.5 = 1; 1: 5 = 0; 2: 6 = 1",
     "labels: a"},
    {"a b --label-column y",
     {"id,x,y\np,1,cat\nq,2,cat\n", "id,x,y\nq,3,cat\nr,4,dog\n"},
     "p: 1 | - = cat; q: 2 | 3 = cat; r: - | 4 = dog",
     "warning: lacks"},
    {"a --labels b", {"p,1\nq,2\n", ",y\n0,cat\n1,dog\n"}, "p: 1 = cat; q: 2 = dog", "2 classes"},
    {"a --labels b", {VIEW, "1\n0\n1\n0\n"}, NULL, "a has 3 rows and b has 4"},
    {"a --labels b", {VIEW, "1,2,3\n1,2,3\n1,2,3\n"}, NULL, "--label-column"},
    {"a --labels b", {VIEW, "id\np\nq\nr\n"}, NULL, "--label-column"},
    {"a --labels b", {VIEW, "NA\nNA\nNA\n"}, NULL, "every label is missing"},
    {"a --labels a", {VIEW}, NULL, "no labels found"},
};

START_TEST(test_join)
{
    assert_text_case(&joins[_i]);
}
END_TEST

START_TEST(test_blank_rows)
{
    assert_text_case(&blank_rows[_i]);
}
END_TEST

START_TEST(test_labels)
{
    assert_text_case(&labels[_i]);
}
END_TEST

START_TEST(test_numbered_classes_rise)
{
    write_text("a", VIEW);
    write_text("b", "1000000000\n-5\n7\n");
    g_autoptr(dataset) data = load("a --labels b", NULL);
    ck_assert_mem_eq(data->labels, ((int32_t[]){2, 0, 1}), 3 * sizeof(int32_t));
    ck_assert_ptr_null(data->ids);
}
END_TEST

START_TEST(test_limits)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i <= CORREGEN_MAX_CLUSTERS; i++)
        g_string_append_printf(text, "%d\n", i + 2);
    write_text("a", text->str);
    write_text("b", text->str);
    assert_refused("a --labels b", TOOL_ERROR_FAILED, "limit of 4096");
    write_text("a", "1\n");
    assert_refused("a a a a a a a a a a a a a a a a a", TOOL_ERROR_FAILED, "limit of 16");
    assert_loads("a a a a a a a a a a a a a a a a a --views 16", "0: 1", "view 0");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: joins and labels");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_join, 0, COUNT_OF(joins));
    tcase_add_loop_test(files, test_blank_rows, 0, COUNT_OF(blank_rows));
    tcase_add_loop_test(files, test_labels, 0, COUNT_OF(labels));
    tcase_add_test(files, test_numbered_classes_rise);
    tcase_add_test(files, test_limits);
    return suite;
}
