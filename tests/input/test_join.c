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

#define GENES_BY_CELLS ",s0,s1\nLYZ,1,2\nCD3E,3,4\nLYZ,5,6\n"
#define BOTH_TURNED    "s0: 1 3 5 | 7; s1: 2 4 6 | 8"
#define STRANGERS(header)                                                                          \
    {                                                                                              \
        header "\np,1,2\nq,3,4\n", header "\nr,5,6\ns,7,8\n"                                       \
    }

static const text_case orientations[] = {
    {"a b",
     {GENES_BY_CELLS, "protein,s1,s0\nCD4,8,7\n"},
     BOTH_TURNED,
     "warning: b: the samples were taken to be the columns"},
    {"a b", {GENES_BY_CELLS, "id,CD4\ns1,8\ns0,7\n"}, BOTH_TURNED, "warning: a: the samples were"},
    {"b a",
     {GENES_BY_CELLS, "id,CD4\ns1,8\ns0,7\n"},
     "s1: 8 | 2 4 6; s0: 7 | 1 3 5",
     "warning: a: the"},
    {"a b c",
     {GENES_BY_CELLS, ",s0,s1\nLYZ,7,8\n", ",s0,s1\npeak,9,0\n"},
     "s0: 1 3 5 | 7 | 9; s1: 2 4 6 | 8 | 0",
     "warning: c: the samples"},
    {"a b --labels c",
     {GENES_BY_CELLS, ",s0,s1\nCD4,7,8\n", "s1,B\ns0,T\n"},
     "s0: 1 3 5 | 7 = T; s1: 2 4 6 | 8 = B",
     "warning: the columns"},
    {"a b --loose-ids", {GENES_BY_CELLS, ",S0,S1\nCD4,7,8\n"}, BOTH_TURNED, "warning: the columns"},
    {"a b", {GENES_BY_CELLS, ",S0,S1\nCD4,7,8\n"}, NULL, "--loose-ids"},
    {"a b --no-transpose",
     {GENES_BY_CELLS, ",s0,s1\nCD4,7,8\n"},
     NULL,
     "\"LYZ\" is a duplicate id"},
    {"a b",
     {",s0,s1,s1\nLYZ,1,2,3\nCD3E,4,5,6\n", ",s0,s1\nCD4,7,8\n"},
     NULL,
     "a: \"s1\" is a duplicate id"},
    /* Two tissues share their genes. */
    {"a b", {",LYZ,CD4\nann,1,2\n", ",LYZ,CD4\nbo,3,4\n"}, NULL, "give --transpose"},
    {"a b",
     {",LYZ,CD4\np_gut,1,2\nq_gut,1,2\nr_gut,1,2\n", ",LYZ,CD4\np_skin,3,4\nq_skin,3,4\n"},
     NULL,
     "p_skin"},
    {"a b",
     {",LYZ,CD4\ngut-p,1,2\ngut-q,1,2\ngut-r,1,2\n", ",LYZ,CD4\nskin-p,3,4\nskin-q,3,4\n"},
     NULL,
     "skin-p"},
    {"a b", {"id,LYZ,CD4\nann,1,2\ncy,1,2\n", "id,LYZ,CD4\nbo,3,4\n"}, NULL, "give --transpose"},
    {"a b", STRANGERS(",PC1,PC2"), NULL, "give --transpose"},
    {"a b", STRANGERS(",0,1"), NULL, "shares no id"},
    {"a b", STRANGERS("id,rna_dim_0,rna_dim_1"), NULL, "shares no id"},
    {"a b", STRANGERS("id,x,z"), NULL, "shares no id"},
    {"a b", STRANGERS("patient_id,age,height"), NULL, "shares no id"},
    {"a b",
     {",age,height\np-1,1,2\nq-1,3,4\n", ",age,height\np.1,5,6\nq.1,7,8\n"},
     NULL,
     "--loose-ids"},
    {"a b",
     {",s0,s1\nCD4,1,2\nLYZ,3,4\nCD3E,5,6\n", ",s0,s1\nCD4,7,8\n"},
     "CD4: 1 2 | 7 8; LYZ: 3 4 | -; CD3E: 5 6 | -",
     "warning: give --transpose"},
};

/* Two spellings of an id, and what the refusal gives as the cause. */
static const char *const spellings[][3] = {
    {"AAAC-1", "AAAC.1", "only in punctuation, which R turns into dots; give --loose-ids"},
    {"Cell_A", "CELL_a", "only in letter case;"},
    {"12b", "X12b", "only in an X in front, which R adds to names;"},
    {"AAAC-1", "AAAC", "only in the -1 after a barcode;"},
    {"007", "7", "only in leading zeros"},
    {"17", "17.0", "a final .0"},
    {"Jos\u00e9", "Jose\u0301", "the Unicode form"},
    {"p", "p\u00a0", "only in spaces"},
    {"1-a", "X1.A", "dots, and in letter case, and in an X"},
};

static const text_case partly_respelled[] = {
    {"a b",
     {"p,1\nq-1,2\n", "p,3\nq.1,4\n"},
     "p: 1 | 3; q-1: 2 | -; q.1: - | 4",
     "warning: a has \"q-1\" for \"q.1\""},
    {"a --labels b", {"p,1\nq,2\n", "P,cat\nQ,dog\n"}, NULL, "b has \"P\" for \"p\""},
    {"a --labels b --loose-ids",
     {"p,1\nq,2\n", "Q,dog\nP,cat\n"},
     "p: 1 = cat; q: 2 = dog",
     "another spelling: 2"},
    {"a b --loose-ids", {"p,1\nP,2\n", "p,3\n"}, NULL, "a has both \"p\" and \"P\""},
    {"a b --loose-ids", {"AAAC-1,1\nXa,2\n", "AAAC-2,3\na,4\n"}, NULL, "shares no id"},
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

START_TEST(test_orientation)
{
    assert_text_case(&orientations[_i]);
}
END_TEST

START_TEST(test_spelling)
{
    const char *const *example = spellings[_i];
    g_autofree char *one = g_strdup_printf("id,x\n%s,1.5\n", example[0]);
    g_autofree char *other = g_strdup_printf("id,x\n%s,2.5\n", example[1]);
    g_autofree char *pair = g_strdup_printf("\"%s\" for \"%s\"", example[0], example[1]);
    g_autofree char *joined = g_strdup_printf("%s: 1.5 | 2.5", example[0]);
    write_text("a", one);
    write_text("b", other);
    assert_refused("a b", TOOL_ERROR_FAILED, pair);
    assert_refused("a b", TOOL_ERROR_FAILED, example[2]);
    assert_loads("a b --loose-ids", joined, "ids joined under another spelling: 1");
}
END_TEST

START_TEST(test_partly_respelled)
{
    assert_text_case(&partly_respelled[_i]);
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
    ck_assert_mem_eq(data->labels.of_row, ((int32_t[]){2, 0, 1}), 3 * sizeof(int32_t));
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
    tcase_add_loop_test(files, test_orientation, 0, COUNT_OF(orientations));
    tcase_add_loop_test(files, test_spelling, 0, COUNT_OF(spellings));
    tcase_add_loop_test(files, test_partly_respelled, 0, COUNT_OF(partly_respelled));
    tcase_add_loop_test(files, test_blank_rows, 0, COUNT_OF(blank_rows));
    tcase_add_loop_test(files, test_labels, 0, COUNT_OF(labels));
    tcase_add_test(files, test_numbered_classes_rise);
    tcase_add_test(files, test_limits);
    return suite;
}
