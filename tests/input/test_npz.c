/* .npz files that NumPy and SciPy wrote. */
#include "input/fixture.h"
#include "input/table/cells.h"

#define NUMBERED "0: 1 0 2 0; 1: 0 0 3 4; 2: 5 6 0 0"

static const text_case readings[] = {
    {"files/plain.npz",
     {0},
     "0: 1 0 2 0 | 10 20; 1: 0 0 3 4 | 30 0; 2: 5 6 0 0 | 50 60",
     "view 1: files/plain.npz:adt: 3 rows, 2 columns, .npz"},
    {"files/plain.npz --view-variables adt --transpose",
     {0},
     "0: 10 30 50; 1: 20 0 60",
     "samples in columns"},
    {"files/annotated.npz --views 1",
     {0},
     "AAAC-1: 10 20 = T; AAAG-1: 30 0 = B; AAAT-1: 50 60 = T",
     "ids in ids"},
    {"files/annotated.npz --view-variables weights --label-variable fold --id-column none",
     {0},
     "0: 0.5 = 0; 1: 1 = 0; 2: 2 = 1",
     "labels: files/annotated.npz:fold"},
    {"a --labels files/annotated.npz",
     {"AAAG-1,4\nAAAC-1,5\n"},
     "AAAG-1: 4 = B; AAAC-1: 5 = T",
     "2 classes"},
    {"files/untidy.npz",
     {0},
     NUMBERED,
     "warning: names was ignored: the array holds Python objects"},
    {"files/untidy.npz", {0}, NUMBERED, "warning: images was ignored, as it has 3 dimensions"},
    {"files/untidy.npz", {0}, NUMBERED, "warning: y was ignored, as it looks like labels"},
    {"files/untidy.npz", {0}, NUMBERED, "warning: several arrays could hold them"},
    {"files/uneven.npz", {0}, NULL, "the arrays are rna (3x4), loadings (4x2)"},
    {"files/uneven.npz --view-variables rna", {0}, NUMBERED, "uneven.npz:rna"},
    {"files/plain.npz --label-variable adt", {0}, NULL, "both a view and the labels"},
    {"a --labels files/plain.npz", {"1\n"}, NULL, "--label-variable"},
    {"files/narrow_csr.npz", {0}, NULL, "narrow_csr.npz: the sparse indices are damaged"},
    {"files/narrow_coo.npz", {0}, NULL, "the sparse indices are damaged"},
    {"files/narrow_bsr.npz", {0}, NULL, "the sparse indices are damaged"},
};

static const char *const sparse_forms[] = {"csr", "csc", "coo", "bsr", "dia"};

START_TEST(test_reading)
{
    assert_text_case(&readings[_i]);
}
END_TEST

START_TEST(test_sparse_form)
{
    g_autofree char *path = g_strdup_printf("files/%s.npz", sparse_forms[_i]);
    copy_file(path, "a");
    assert_loads("a", NUMBERED, "3 rows, 4 columns, SciPy's .npz, sparse with 6 entries");
    assert_loads("a --transpose", "0: 1 0 5; 1: 0 0 6; 2: 2 3 0; 3: 0 4 0", "samples in columns");
}
END_TEST

START_TEST(test_repeated_truths_are_one)
{
    g_autoptr(dataset) data = load("files/dup_bool.npz", NULL);
    ck_assert_int_eq(data->matrices[0]->row_starts[data->rows], 2 * data->rows);
    for (int64_t i = 0; i < 2 * data->rows; i++)
        ck_assert_double_eq(value_at(data->matrices[0]->type, data->matrices[0]->values, i), 1);
}
END_TEST

START_TEST(test_cuts)
{
    assert_cuts_refused("files/plain.npz", "cut.npz");
    assert_cuts_refused("files/coo.npz", "cut.npz");
}
END_TEST

START_TEST(test_changed_number)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents("files/plain.npz", &bytes, &size, NULL));
    const size_t within_first_array = 200;
    bytes[within_first_array]++;
    write_bytes("a.npz", bytes, size);
    assert_refused("a.npz", TOOL_ERROR_FAILED, "a.npz: rna.npy: it is damaged");
}
END_TEST

START_TEST(test_other_zip_archive)
{
    const char empty_archive[22] = "PK\5\6";
    write_bytes("a.xlsx", empty_archive, sizeof empty_archive);
    assert_refused("a.xlsx", TOOL_ERROR_FAILED, "such as .xlsx");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: .npz");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_reading, 0, COUNT_OF(readings));
    tcase_add_loop_test(files, test_sparse_form, 0, COUNT_OF(sparse_forms));
    tcase_add_test(files, test_repeated_truths_are_one);
    tcase_add_test(files, test_cuts);
    tcase_add_test(files, test_changed_number);
    tcase_add_test(files, test_other_zip_archive);
    return suite;
}
