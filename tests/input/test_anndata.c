/* .h5ad and .h5mu files that anndata and mudata wrote. */
#include "input/fixture.h"

#include <fcntl.h>
#include <hdf5.h>
#include <sys/file.h>
#include <unistd.h>

#define JOINED "AAAC-1: 1 0 2 0 | 10 20; AAAG-1: 0 0 3 4 | -; AAAT-1: 5 6 0 0 | 50 60"
#define PCA(first, second, third)                                                                  \
    "AAAC-1: 2.5 5" first "; AAAG-1: 7.5 0" second "; AAAT-1: 12.5 15" third
#define LABELS_OF "files/csr.h5ad --obsm X_pca --label-column "

static const text_case readings[] = {
    {"files/dense.h5ad",
     {0},
     RNA,
     "files/dense.h5ad: 3 rows, 4 columns, AnnData, ids in obs_names"},
    {"files/csr.h5ad", {0}, RNA, "sparse with 6 entries"},
    {"files/csc.h5ad --transpose", {0}, RNA, "sparse with 6 entries"},
    {"files/csr.h5ad files/protein.h5ad", {0}, JOINED, "warning: protein.h5ad lacks 1 of the 3"},
    {"files/protein.h5ad files/csc.h5ad",
     {0},
     "AAAT-1: 50 60 | 5 6 0 0; AAAC-1: 10 20 | 1 0 2 0; AAAG-1: - | 0 0 3 4",
     "warning: lacks 1"},
    {"files/csr.h5ad a", {"cell_id,AAAT-1,AAAC-1\nCD4,50,10\nCD8,60,20\n"}, NULL, "shares no id"},
    {"files/csr.h5ad a",
     {"sample,AAAT-1,AAAC-1\nCD4,50,10\nCD8,60,20\n"},
     JOINED,
     "warning: a: the samples were"},

    {"files/csr.h5ad --layer twice",
     {0},
     "AAAC-1: 2 0 4 0; AAAG-1: 0 0 6 8; AAAT-1: 10 12 0 0",
     "csr.h5ad:layers/twice"},
    {"files/csr.h5ad --layer X,raw", {0}, RNA_AND_PROTEIN, "view 1: files/csr.h5ad:raw/X"},
    {"files/csr.h5ad --layer X --obsm adt", {0}, RNA_AND_PROTEIN, "csr.h5ad:obsm/adt"},
    {"files/dense.h5ad files/csr.h5ad --obsm adt",
     {0},
     RNA_AND_PROTEIN,
     "warning: so its X was read"},
    {"files/no_x.h5ad --obsm X_pca", {0}, PCA("", "", ""), "obsm/X_pca"},
    {"files/no_x.h5ad", {0}, NULL, "no_x.h5ad: it has no X"},
    {"files/csr.h5ad --obsm X_pca --id-column well",
     {0},
     "w1: 2.5 5; w2: 7.5 0; w3: 12.5 15",
     "ids in obs/well"},
    {"files/csr.h5ad --obsm X_pca --id-column none",
     {0},
     "0: 2.5 5; 1: 7.5 0; 2: 12.5 15",
     "AnnData"},

    {LABELS_OF "kind",
     {0},
     PCA(" = T", " = -", " = B\303\251"),
     "warning: obs/kind: samples with no"},
    {LABELS_OF "donor",
     {0},
     PCA(" = 9007199254740992", " = 9007199254740993", " = 9007199254740992"),
     "2 classes"},
    {LABELS_OF "gate", {0}, PCA(" = 1", " = 2", " = -"), "warning: no label"},
    {LABELS_OF "note", {0}, PCA(" = p", " = -", " = q"), "warning: no label"},
    {LABELS_OF "live", {0}, PCA(" = 1", " = 0", " = 1"), "labels: files/csr.h5ad:obs/live"},
    {"a --labels files/csr.h5ad --label-column well",
     {"AAAT-1,4\nAAAC-1,5\n"},
     "AAAT-1: 4 = w3; AAAC-1: 5 = w1",
     "2 classes"},
    {"a --labels files/csr.h5ad", {"AAAT-1,4\n"}, NULL, "--label-column; obs has kind, donor"},

    {"files/cite.h5mu", {0}, JOINED, "warning: cite.h5mu:adt lacks 1"},
    {"files/cite.h5mu --views 0 --label-column kind",
     {0},
     "AAAC-1: 1 0 2 0 = T; AAAG-1: 0 0 3 4 = B; AAAT-1: 5 6 0 0 = T",
     "view 0: files/cite.h5mu:rna: 3 rows, 4 columns, MuData"},
    {"files/cite.h5mu --layer twice --label-column gate",
     {0},
     "AAAC-1: 2 0 4 0 | 10 20 = y; AAAG-1: 0 0 6 8 | - = -; AAAT-1: 10 12 0 0 | 50 60 = x",
     "warning: adt has nothing that --layer"},
};

START_TEST(test_reading)
{
    assert_text_case(&readings[_i]);
}
END_TEST

START_TEST(test_names_and_kinds_are_kept)
{
    g_autoptr(dataset) data =
        load("files/cite.h5mu files/csr.h5ad --layer X,raw --obsm adt,X_pca", NULL);
    assert_features(data, GENES " | CD4 CD8 | " GENES " | r1 r2 | CD8 CD4 | -");
    ck_assert_int_eq(data->matrices[0]->kind, CORREGEN_CSR);
    ck_assert_int_eq(data->matrices[1]->kind, CORREGEN_DENSE);
    ck_assert_int_eq(data->matrices[2]->type, CORREGEN_FLOAT32);
    ck_assert_mem_eq(data->matrices[2]->column_indices, ((int32_t[]){0, 2, 2, 3, 0, 1}),
                     6 * sizeof(int32_t));
}
END_TEST

START_TEST(test_lzf)
{
    g_autoptr(dataset) data = load("files/lzf.h5ad", NULL);
    ck_assert(data && data->rows == 300);
    ck_assert_str_eq(data->ids[299], "cell299");
    const double *last_row = (const double *)data->matrices[0]->values + (ptrdiff_t)299 * 4;
    ck_assert(last_row[0] == 5 && last_row[1] == 6 && last_row[3] == 0);
}
END_TEST

START_TEST(test_unknown_names_list_the_known)
{
    assert_refused("files/csr.h5ad --layer counts", TOOL_ERROR_USAGE,
                   "that layer; there are twice");
    assert_refused("files/csr.h5ad --obsm pca", TOOL_ERROR_USAGE, "there are X_pca, adt");
    assert_refused("files/cite.h5mu --label-column type", TOOL_ERROR_USAGE, "there are gate, kind");
}
END_TEST

/* A change to csr.h5ad: `source` takes the place of `target`. */
static const struct {
    const char *target, *source, *cause;
} swaps[] = {
    {"X/indptr", NULL, "a.h5ad: X: indptr is missing"},
    {"X/indptr", "obs/donor", "X: the sparse indices are damaged"},
    {"X/indices", "obs/donor", "X: it has 3 indices for 7 values"},
    {"X/data", "obs/well", "X: data: it does not hold real numbers"},
    {"X", "obs/kind", "X: its encoding-type \"categorical\" is not that of a matrix"},
    {"X", "raw/X", "var: it names 4 features, but the matrix has 2"},
    {"obs/barcode", "var/_index", "obs: it names 4 samples, but the matrix has 3"},
    {"obs/barcode", "obs/donor", "obs: \"9007199254740992\" is a duplicate id"},
    {"obs/kind/codes", "obs/donor", "obs: kind/codes: there is no category"},
    {"obs", "obs/well", "obs is as anndata wrote it before 0.7"},
    {"var", NULL, "var is missing"},
};

START_TEST(test_inconsistent_file)
{
    copy_file("files/csr.h5ad", "a.h5ad");
    hid_t file = H5Fopen("a.h5ad", H5F_ACC_RDWR, H5P_DEFAULT);
    const char *source = swaps[_i].source;
    ck_assert(!source || H5Lcreate_hard(file, source, file, "new", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    ck_assert(H5Ldelete(file, swaps[_i].target, H5P_DEFAULT) >= 0);
    ck_assert(!source ||
              H5Lmove(file, "new", file, swaps[_i].target, H5P_DEFAULT, H5P_DEFAULT) >= 0);
    ck_assert(H5Fclose(file) >= 0);
    assert_refused("a.h5ad --label-column kind", TOOL_ERROR_FAILED, swaps[_i].cause);
}
END_TEST

START_TEST(test_categories_as_anndata_0_7_kept_them)
{
    copy_file("files/csr.h5ad", "a.h5ad");
    hid_t file = H5Fopen("a.h5ad", H5F_ACC_RDWR, H5P_DEFAULT);
    const char *moves[][2] = {{"obs/kind", "obs/__categories"},
                              {"obs/__categories/codes", "obs/kind"},
                              {"obs/__categories/categories", "obs/__categories/kind"}};
    for (int i = 0; i < COUNT_OF(moves); i++)
        ck_assert(H5Lmove(file, moves[i][0], file, moves[i][1], H5P_DEFAULT, H5P_DEFAULT) >= 0);
    ck_assert(H5Fclose(file) >= 0);
    assert_loads("a.h5ad --obsm X_pca --label-column kind", PCA(" = T", " = -", " = B\303\251"),
                 "warning: no label");
}
END_TEST

START_TEST(test_cuts)
{
    assert_cuts_refused("files/csc.h5ad", "cut.h5ad");
    assert_cuts_refused("files/cite.h5mu", "cut.h5mu");
}
END_TEST

START_TEST(test_other_hdf5)
{
    ck_assert(H5Fclose(H5Fcreate("a", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
    assert_refused("a", TOOL_ERROR_FAILED, "a: this is HDF5, but not AnnData");
    write_gzip("a.h5ad.gz", "\211HDF\r\n\32\n", 8);
    assert_refused("a.h5ad.gz", TOOL_ERROR_FAILED, "cannot be gzipped");
}
END_TEST

/* Taking a lock fails here as it does on a file system that has none. */
START_TEST(test_no_lock_is_needed)
{
    copy_file(_i ? "files/struct_v73.mat" : "files/dense.h5ad", "a");
    int holder = open("a", O_RDWR);
    ck_assert_int_eq(flock(holder, LOCK_EX), 0);
    g_autoptr(dataset) data = load("a", NULL);
    ck_assert_ptr_nonnull(data);
    close(holder);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: AnnData and MuData");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_reading, 0, COUNT_OF(readings));
    tcase_add_test(files, test_names_and_kinds_are_kept);
    tcase_add_test(files, test_lzf);
    tcase_add_test(files, test_unknown_names_list_the_known);
    tcase_add_loop_test(files, test_inconsistent_file, 0, COUNT_OF(swaps));
    tcase_add_test(files, test_categories_as_anndata_0_7_kept_them);
    tcase_add_test(files, test_cuts);
    tcase_add_test(files, test_other_hdf5);
    tcase_add_loop_test(files, test_no_lock_is_needed, 0, 2);
    return suite;
}
