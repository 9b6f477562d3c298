/* The names of a view's columns, and picking columns after loading. */
#include "input/fixture.h"
#include "tables/names.h"

static cg_arena arena;

/* As a model has them. Each view's names have spaces between them. */
static corregen_names fitted(const char *first, const char *second)
{
    ck_assert_int_eq(cg_arena_init(&arena, NULL), CORREGEN_OK);
    corregen_names names = {&arena, "model", .views = second ? 2 : 1};
    for (int view = 0; view < names.views; view++) {
        g_auto(GStrv) features = g_strsplit(view == 0 ? first : second, " ", -1);
        names.columns[view] = g_strv_length(features);
        ck_assert_int_eq(cg_names_set_features(&names, view, (const char *const *)features),
                         CORREGEN_OK);
    }
    return names;
}

START_TEST(test_header_names_the_features)
{
    write_text("a", "x,id,note,Gr\366\337e,x\n1,p,k,2,3\n");
    write_text("b", "p,4\n");
    g_autoptr(dataset) data = load("a b --drop-columns note", NULL);
    assert_features(data, "x Gr\357\277\275\357\277\275e x | -");
    ck_assert_str_eq(data->views[1].path, "b");
}
END_TEST

START_TEST(test_names_of_vectors_and_of_transposed_tables)
{
    write_text("a", "id,e\ns0,[1 2]\ns1,[3 4]\n");
    write_text("b", "gene,s0,s1\nLYZ,1,2\nCD3E,3,4\n");
    g_autoptr(dataset) guessed = load("a b", NULL);
    assert_features(guessed, "e[0] e[1] | LYZ CD3E");
    g_autoptr(dataset) asked = load("b --transpose", NULL);
    assert_features(asked, "LYZ CD3E");
}
END_TEST

START_TEST(test_dense_columns_are_picked)
{
    write_text("a", "id,x,v,z\np,1,NA,3\nq,NA,5,NA\nr,7,8,NA\n");
    write_text("b", "id,w\ns,9\nr,6\n");
    const corregen_names names = fitted("z x", "w");
    g_autoptr(dataset) data = load_as_fitted("a b", &names, NULL);
    assert_samples(data, "p: 3 1 | -; q: - | -; r: nan 7 | 6; s: - | 9");
    assert_features(data, "z x | w");
    ck_assert_int_eq(data->views[0].gaps.absent_rows, 2);
    ck_assert_int_eq(data->views[0].gaps.missing_cells, 1);
    ck_assert_int_ne(data->matrices[0]->missing_cells, 0);
}
END_TEST

START_TEST(test_sparse_columns_are_picked)
{
    const corregen_names names = fitted("NKG7 LYZ CD3E", NULL);
    g_autoptr(dataset) data = load_as_fitted("files/csr.h5ad", &names, NULL);
    assert_samples(data, "AAAC-1: 0 2 1; AAAG-1: 4 3 0; AAAT-1: 0 0 5");
    ck_assert_int_eq(data->matrices[0]->kind, CORREGEN_CSR);
    ck_assert_mem_eq(data->matrices[0]->column_indices, ((int32_t[]){1, 2, 0}),
                     3 * sizeof(int32_t));
}
END_TEST

START_TEST(test_borrowed_views_leave_the_lender_alone)
{
    g_autoptr(dataset) data = load("files/csr.h5ad --layer X --obsm adt", NULL);
    const corregen_names names = fitted("MS4A1 CD3E", "a b");
    g_autoptr(dataset) copy = dataset_borrow_views(data, &names, NULL);
    assert_samples(copy, "0: 0 1 | 10 20; 1: 0 0 | 30 0; 2: 6 5 | 50 60");
    assert_samples(data, RNA_AND_PROTEIN);
}
END_TEST

START_TEST(test_columns_in_order_are_not_copied)
{
    write_text("a", "x,v\n1.5,2.5\n");
    g_autoptr(dataset) data = load("a", NULL);
    const corregen_names names = fitted("x v", NULL);
    g_autoptr(dataset) copy = dataset_borrow_views(data, &names, NULL);
    ck_assert_ptr_eq(copy->matrices[0]->values, data->matrices[0]->values);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: columns");
    TCase *files = add_file_case(suite, "files");
    tcase_add_test(files, test_header_names_the_features);
    tcase_add_test(files, test_names_of_vectors_and_of_transposed_tables);
    tcase_add_test(files, test_dense_columns_are_picked);
    tcase_add_test(files, test_sparse_columns_are_picked);
    tcase_add_test(files, test_columns_in_order_are_not_copied);
    tcase_add_test(files, test_borrowed_views_leave_the_lender_alone);
    return suite;
}
