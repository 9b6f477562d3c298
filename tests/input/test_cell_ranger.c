/* Cell Ranger's folder, which is the test's own, and its .h5. */
#include "input/fixture.h"

#include <glib/gstdio.h>

static const char MATRIX[] = "%%MatrixMarket matrix coordinate integer general\n"
                             "%metadata_json: {\"format_version\": 2}\n6 3 11\n"
                             "1 1 1\n2 1 10\n4 1 2\n5 1 20\n2 2 30\n4 2 3\n6 2 4\n"
                             "1 3 5\n2 3 50\n3 3 6\n5 3 60\n";
static const char BARCODES[] = "AAAC-1\nAAAG-1\nAAAT-1\n";
static const char FEATURES[] = "E0\tCD3E\tGene Expression\nE4\tCD4\tAntibody Capture\n"
                               "E1\tMS4A1\tGene Expression\nE2\tLYZ\tGene Expression\n"
                               "E5\tCD8\tAntibody Capture\nE3\tNKG7\tGene Expression\n";

static void write_packed(const char *path, const char *text)
{
    write_gzip(path, text, strlen(text));
}

static void write_folder(void)
{
    write_packed("matrix.mtx.gz", MATRIX);
    write_packed("barcodes.tsv.gz", BARCODES);
    write_packed("features.tsv.gz", FEATURES);
}

START_TEST(test_a_view_for_each_feature_type)
{
    write_folder();
    const char *path = _i ? "files/counts_3.h5" : ".";
    assert_loads(
        path, RNA_AND_PROTEIN,
        ":Antibody Capture: 3 rows, 2 columns, Cell Ranger, barcodes as ids, sparse with 5");
    g_autoptr(dataset) data = load(path, NULL);
    assert_features(data, GENES " | CD4 CD8");
    ck_assert_int_eq(data->matrices[0]->kind, CORREGEN_CSR);
}
END_TEST

START_TEST(test_version_2)
{
    assert_loads("files/counts_2.h5", RNA, "Gene Expression");
    write_text("matrix.mtx", MATRIX);
    write_text("barcodes.tsv", BARCODES);
    write_text("genes.tsv", "E0\ta\nE1\tb\nE2\tc\nE3\td\nE4\te\nE5\ta\n");
    g_autoptr(dataset) data = load(".", NULL);
    assert_features(data, "a b c d e a");
}
END_TEST

START_TEST(test_folder_as_people_keep_it)
{
    write_packed("GSM1_matrix.mtx.gz", MATRIX);
    write_text("GSM1_matrix.mtx", MATRIX);
    write_text("._GSM1_matrix.mtx.gz", "from macOS");
    write_text("GSM1_barcodes.tsv", "\357\273\277AAAC-1\r\nAAAG-1\r\nAAAT-1\r\n\r\n");
    write_packed("GSM1_features.tsv.gz", FEATURES);
    assert_loads(".", RNA_AND_PROTEIN, "Cell Ranger");
    write_text("GSM2_barcodes.tsv", BARCODES);
    assert_refused(".", TOOL_ERROR_FAILED, "give each sample a folder");
}
END_TEST

static const struct {
    const char *name, *text, *cause;
} faults[] = {
    {"barcodes.tsv.gz", NULL, "the folder has no barcodes.tsv or barcodes.tsv.gz"},
    {"barcodes.tsv.gz", "AAAC-1\nAAAG-1\n",
     "barcodes.tsv.gz: it names 2 samples, but the matrix has 3"},
    {"barcodes.tsv.gz", "A\nC\nA\n", "barcodes.tsv.gz: \"A\" is a duplicate id"},
    {"features.tsv.gz", "E0\tCD3E\tPeaks\n",
     "features.tsv.gz: it names 1 features, but the matrix has 6"},
    {"features.tsv.gz", "E0\tCD3E\tPeaks\nE1\tMS", "features.tsv.gz: a line has fewer fields"},
    {"features.tsv.gz", "\n", "features.tsv.gz: it names 0 features"},
    {"matrix.mtx.gz", "1 1 1\n", "matrix.mtx.gz: not a Matrix Market file"},
};

START_TEST(test_inconsistent_folder)
{
    write_folder();
    ck_assert_int_eq(g_remove(faults[_i].name), 0);
    if (faults[_i].text)
        write_packed(faults[_i].name, faults[_i].text);
    assert_refused(".", TOOL_ERROR_FAILED, faults[_i].cause);
}
END_TEST

START_TEST(test_cuts)
{
    assert_cuts_refused("files/counts_3.h5", "cut.h5");
    write_folder();
    g_autofree char *packed = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents("features.tsv.gz", &packed, &size, NULL));
    write_bytes("features.tsv.gz", packed, size - 1);
    assert_refused(".", TOOL_ERROR_FAILED, "features.tsv.gz: the gzip data is truncated");
}
END_TEST

START_TEST(test_counts_are_no_labels)
{
    assert_refused("files/dense.h5ad --labels files/counts_3.h5", TOOL_ERROR_FAILED, "no labels");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: Cell Ranger");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_a_view_for_each_feature_type, 0, 2);
    tcase_add_test(files, test_version_2);
    tcase_add_test(files, test_folder_as_people_keep_it);
    tcase_add_loop_test(files, test_inconsistent_folder, 0, COUNT_OF(faults));
    tcase_add_test(files, test_cuts);
    tcase_add_test(files, test_counts_are_no_labels);
    return suite;
}
