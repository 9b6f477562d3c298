#include "input/fixture.h"

#define SPARSE(kind) "%%MatrixMarket matrix coordinate " kind "\n"
#define DENSE(kind)  "%%MatrixMarket matrix array " kind "\n"
#define GENERAL      SPARSE("real general")

static const text_case examples[] = {
    {"a",
     {GENERAL "% note\n\n2 3 3\n2 1 -4\n1 3 1.5\n1 1 2e1\n"},
     "0: 20 0 1.5; 1: -4 0 0",
     "sparse with 3 entries"},
    {"a --transpose",
     {GENERAL "2 3 1\r\n1 3 1.5\r\n"},
     "0: 0 0; 1: 0 0; 2: 1.5 0",
     "samples in columns"},
    {"a", {GENERAL "1 2 2\n1 2 1\n1 2 2"}, "0: 0 3", "sparse with 1 entries"},
    {"a", {GENERAL "1 2 0\n"}, "0: 0 0", "sparse with 0 entries"},
    {"a", {GENERAL "2 2 3\n1 1 nan\n1 2 nan\n2 2 1\n"}, "0: -; 1: 0 1", "1 absent"},
    {"a", {GENERAL "2 2 1\n2 2 nan\n"}, "0: 0 0; 1: 0 nan", "warning: fills in: 1 (25%)"},
    {"a", {SPARSE("pattern symmetric") "2 2 2\n1 1\n2 1\n"}, "0: 1 1; 1: 1 0", "Matrix Market"},
    {"a", {SPARSE("integer skew-symmetric") "2 2 1\n2 1 3\n"}, "0: 0 -3; 1: 3 0", "Matrix Market"},
    {"a", {DENSE("real general") "2 2\n1\n2\n3\n4\n"}, "0: 1 3; 1: 2 4", "Matrix Market"},
    {"a", {DENSE("real symmetric") "2 2\n1\n2\n3\n"}, "0: 1 2; 1: 2 3", "Matrix Market"},
    {"a", {DENSE("real skew-symmetric") "2 2\n5\n"}, "0: 0 -5; 1: 5 0", "Matrix Market"},
    {"a --labels b", {"4\n5\n", GENERAL "2 1 1\n2 1 3\n"}, "0: 4 = 0; 1: 5 = 3", "2 classes"},

    {"a", {SPARSE("complex general") "1 1 1\n1 1 1 1\n"}, NULL, "does not hold real numbers"},
    {"a", {GENERAL}, NULL, "no line of sizes"},
    {"a", {GENERAL "2 2 2\n1 1 1.000000\n"}, NULL, "truncated"},
    {"a", {GENERAL "2 2 1\n1 1 1\n2 2 1\n"}, NULL, "line 4 follows the last"},
    {"a", {GENERAL "2 2 1\n3 1 1\n"}, NULL, "line 3: \"3\" is not a whole number from 1"},
    {"a", {GENERAL "2 2 1\n1 0 1\n"}, NULL, "line 3: \"0\" is not a whole number from 1"},
    {"a", {GENERAL "2 2 1\n1 1 1,5\n"}, NULL, "line 3: \"1,5\" is not a number"},
    {"a", {GENERAL "2 2 1\n1 1\n"}, NULL, "line 3 should hold 3 numbers"},
    {"a", {GENERAL "2 2 1\n2 2 inf\n"}, NULL, "row 1, column 1 is infinite"},
    {"a --labels b",
     {"4\n", DENSE("integer general") "1 1\n9007199254740993\n"},
     NULL,
     "too large"},
    {"a", {SPARSE("real symmetric") "2 3 1\n1 3 1\n"}, NULL, "must be square"},

    {"a", {GENERAL "2 2 9223372036854775807\n1 1 1\n"}, NULL, "too short"},
    {"a", {GENERAL "2000000000 10 1\n1 1 1\n"}, NULL, "over the limit"},
    {"a", {GENERAL "10 2000000000 1\n1 1 1\n"}, NULL, "over the limit"},
    {"a", {GENERAL "99999999999999999999 1 1\n1 1 1\n"}, NULL, "limit of 2000000000"},
    {"a", {DENSE("real symmetric") "2000000000 2000000000\n1\n"}, NULL, "too short"},
};

START_TEST(test_example)
{
    assert_text_case(&examples[_i]);
}
END_TEST

START_TEST(test_gzipped_file_stays_sparse)
{
    const char text[] = GENERAL "10000 1000000 1\n10000 1000000 2\n";
    write_gzip("a.mtx.gz", text, strlen(text));
    g_autoptr(dataset) data = load("a.mtx.gz", NULL);
    const corregen_matrix *matrix = data->matrices[0];
    ck_assert_int_eq(matrix->kind, CORREGEN_CSR);
    ck_assert_int_eq(matrix->row_starts[9999], 0);
    ck_assert_int_eq(matrix->row_starts[10000], 1);
    ck_assert_int_eq(matrix->column_indices[0], 999999);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: Matrix Market");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_example, 0, COUNT_OF(examples));
    tcase_add_test(files, test_gzipped_file_stays_sparse);
    return suite;
}
