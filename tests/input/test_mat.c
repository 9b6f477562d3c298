/* .mat files written by libmatio. Tests in a loop run once for each of `versions`. */
#include "input/fixture.h"

#include <hdf5.h>
#include <matio.h>

#define VIEWS    "0: 1 4 | 7; 1: 2 5 | 8; 2: 3 6 | 9"
#define PAIRS    "0: 1 4 | 1 4; 1: 2 5 | 2 5; 2: 3 6 | 3 6"
#define LABELLED "0: 1 4 | 1 4 = 1; 1: 2 5 | 2 5 = 2; 2: 3 6 | 3 6 = 1"

#define LIST(...) ((matvar_t *[]){__VA_ARGS__, NULL})

static const struct {
    enum mat_ft version;
    enum matio_compression compression;
} versions[] = {{MAT_FT_MAT5, MAT_COMPRESSION_NONE},
                {MAT_FT_MAT5, MAT_COMPRESSION_ZLIB},
                {MAT_FT_MAT73, MAT_COMPRESSION_ZLIB}};

static matvar_t *doubles(const char *name, size_t rows, size_t columns, double *values)
{
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){rows, columns}, values, 0);
}

static matvar_t *tall(const char *name)
{
    return doubles(name, 3, 2, (double[]){1, 2, 3, 4, 5, 6});
}

/* The transpose of `tall`, in another class. */
static matvar_t *wide(const char *name)
{
    return Mat_VarCreate(name, MAT_C_INT16, MAT_T_INT16, 2, (size_t[]){2, 3},
                         (int16_t[]){1, 4, 2, 5, 3, 6}, 0);
}

/* `wide` again, if `last_row` is 1. */
static matvar_t *sparse(const char *name, size_t rows, mat_uint32_t last_row)
{
    mat_sparse_t entries = {.nzmax = 6,
                            .ir = (mat_uint32_t[]){0, 1, 0, 1, 0, last_row},
                            .nir = 6,
                            .jc = (mat_uint32_t[]){0, 2, 4, 6},
                            .njc = 4,
                            .ndata = 6,
                            .data = (double[]){1, 4, 2, 5, 3, 6}};
    return Mat_VarCreate(name, MAT_C_SPARSE, MAT_T_DOUBLE, 2, (size_t[]){rows, 3}, &entries, 0);
}

static matvar_t *class_column(const char *name)
{
    return doubles(name, 3, 1, (double[]){1, 2, 1});
}

static matvar_t *text(const char *name, size_t rows, const char *characters)
{
    return Mat_VarCreate(name, MAT_C_CHAR, MAT_T_UINT8, 2,
                         (size_t[]){rows, strlen(characters) / rows}, (char *)characters, 0);
}

static matvar_t *cell(const char *name, matvar_t **entries)
{
    size_t count = 0;
    while (entries[count])
        count++;
    return Mat_VarCreate(name, MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){1, count}, entries, 0);
}

static void save(int version, matvar_t **variables)
{
    mat_t *file = Mat_CreateVer("a.mat", NULL, versions[version].version);
    ck_assert_ptr_nonnull(file);
    for (; *variables; variables++) {
        ck_assert_int_eq(Mat_VarWrite(file, *variables, versions[version].compression), 0);
        Mat_VarFree(*variables);
    }
    Mat_Close(file);
}

START_TEST(test_cell_wins_over_loose_matrices)
{
    save(_i, LIST(tall("mask"), tall("other"),
                  cell("v", LIST(tall(NULL), doubles(NULL, 3, 1, (double[]){7, 8, 9}))),
                  text("note", 1, "hello")));
    assert_loads("a.mat", VIEWS, "view 1: a.mat:v{2}: 3 rows, 1 columns");
    assert_loads("a.mat --views 1", "0: 7; 1: 8; 2: 9", "view 0: a.mat:v{2}");
    assert_loads("a.mat --view-variables other,mask --no-transpose", PAIRS, "view 0: a.mat:other");
    assert_refused("a.mat --view-variables w", TOOL_ERROR_USAGE, "mask (3x2)");
    assert_refused("a.mat --view-variables note", TOOL_ERROR_FAILED, "not a real matrix");
}
END_TEST

START_TEST(test_samples_in_columns_and_labels_in_a_cell)
{
    save(_i, LIST(cell("data", LIST(wide(NULL), sparse(NULL, 2, 1))),
                  cell("q", LIST(class_column(NULL), class_column(NULL)))));
    assert_loads("a.mat", LABELLED, "samples in columns, sparse with 6 entries");
}
END_TEST

START_TEST(test_loose_views)
{
    save(_i, LIST(tall("a"), sparse("b", 2, 1), class_column("c"),
                  doubles("order", 1, 3, (double[]){3, 1, 2}),
                  doubles("weights", 3, 1, (double[]){0.5, 0.5, 1}),
                  doubles("z", 2, 2, (double[]){1, 2, 3, 4})));
    assert_loads("a.mat", LABELLED, "labels: a.mat:c");
}
END_TEST

START_TEST(test_struct)
{
    const char *fields[] = {"X", "c"};
    matvar_t *set = Mat_VarCreateStruct("set", 2, (size_t[]){1, 1}, fields, 2);
    Mat_VarSetStructFieldByName(set, "X", 0, cell(NULL, LIST(tall(NULL), tall(NULL))));
    Mat_VarSetStructFieldByName(set, "c", 0, class_column(NULL));
    save(_i, LIST(set));
    assert_loads("a.mat", LABELLED, "a.mat:set.X{1}");
}
END_TEST

START_TEST(test_forms_of_labels)
{
    const char *words = "0: 1 4 = ox; 1: 2 5 = b; 2: 3 6 = ox";
    save(_i, LIST(tall("X"),
                  cell("c", LIST(text(NULL, 1, "ox"), text(NULL, 1, "b"), text(NULL, 1, "ox")))));
    assert_loads("a.mat", words, "2 classes");
    save(_i, LIST(tall("X"), text("c", 3, "obox x")));
    assert_loads("a.mat", words, "2 classes");
    write_text("b", "1,4\n2,5\n3,6\n");
    assert_loads("b --labels a.mat", words, "a.mat:c");
    save(_i, LIST(tall("X1"), tall("X2"), doubles("Y", 3, 2, (double[]){1, 0, 1, 0, 1, 0})));
    assert_loads("a.mat", LABELLED, "a.mat:Y");
}
END_TEST

START_TEST(test_two_readings)
{
    save(_i, LIST(cell("A", LIST(tall(NULL), tall(NULL))), cell("B", LIST(tall(NULL), tall(NULL))),
                  class_column("y")));
    assert_refused("a.mat", TOOL_ERROR_FAILED,
                   "--view-variables; the variables are A (1x2 cell: 3x2, 3x2), B");
    assert_loads("a.mat --view-variables B", LABELLED, "B{1}");

    save(_i, LIST(cell("X", LIST(wide(NULL), wide(NULL)))));
    assert_refused("a.mat", TOOL_ERROR_FAILED, "2 or 3 samples; give --no-transpose");
    assert_loads("a.mat --transpose", PAIRS, "samples in columns");
    assert_loads("a.mat --no-transpose", "0: 1 2 3 | 1 2 3; 1: 4 5 6 | 4 5 6", "2 rows");
    write_text("y", "1\n2\n1\n");
    assert_loads("a.mat --labels y", LABELLED, "samples in columns");
}
END_TEST

START_TEST(test_several_label_vectors)
{
    double other[] = {5, 5, 6};
    save(_i, LIST(tall("X1"), tall("X2"), doubles("fold", 3, 1, other), class_column("gt")));
    assert_loads("a.mat", LABELLED, "a.mat:gt");
    save(_i, LIST(tall("X1"), tall("X2"), doubles("fold", 3, 1, other), class_column("kind")));
    assert_loads("a.mat", PAIRS, "warning: --label-variable");
    assert_loads("a.mat --label-variable kind", LABELLED, "a.mat:kind");
    save(_i, LIST(tall("X"), doubles("y", 4, 1, (double[]){1, 1, 2, 2})));
    assert_loads("a.mat", "0: 1 4; 1: 2 5; 2: 3 6", "warning: 4 labels for 3 samples");
}
END_TEST

START_TEST(test_bad_sparse_matrices)
{
    save(_i, LIST(sparse("X", 2, 2)));
    assert_refused("a.mat", TOOL_ERROR_FAILED, "X: the sparse indices are damaged");
    save(_i, LIST(sparse("X", 2000000000, 1)));
    assert_refused("a.mat", TOOL_ERROR_FAILED, "over the limit");
}
END_TEST

START_TEST(test_cuts)
{
    save(_i, LIST(cell("X", LIST(tall(NULL), sparse(NULL, 2, 1)))));
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents("a.mat", &bytes, &size, NULL));
    for (gsize cut = 1; cut < size; cut += 1 + size / 500) {
        write_bytes("cut.mat", bytes, cut);
        assert_refused("cut.mat", TOOL_ERROR_FAILED, "truncated");
    }
    write_gzip("a.mat.gz", bytes, size);
    assert_refused("a.mat.gz", TOOL_ERROR_FAILED, "cannot be gzipped");
}
END_TEST

/* Sets one 32-bit word of a.mat. */
static void overwrite(size_t offset, uint32_t word)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents("a.mat", &bytes, &size, NULL));
    memcpy(bytes + offset, &word, sizeof word);
    write_bytes("a.mat", bytes, size);
}

START_TEST(test_version_5_claims)
{
    const size_t first_dimension = 160;
    save(0, LIST(tall("X")));
    overwrite(first_dimension, 2000000000);
    assert_refused("a.mat", TOOL_ERROR_FAILED, "does not hold what it claims");
    save(0, LIST(cell("X", LIST(tall(NULL)))));
    overwrite(first_dimension, 2000000000);
    assert_refused("a.mat", TOOL_ERROR_FAILED, "does not hold what it claims");
    /* Found by fuzzing: libmatio loses its place after sparse indices of 16 bits. */
    const size_t row_index_type = 176;
    save(0, LIST(sparse("X", 2, 1)));
    overwrite(row_index_type, MAT_T_UINT16);
    assert_refused("a.mat", TOOL_ERROR_FAILED, "does not hold what it claims");
    /* Likewise: it believes the dimensions of an opaque object, which should have none. */
    const size_t class = 144;
    const size_t dimension_bytes = 156;
    save(0, LIST(tall("X")));
    overwrite(class, MAT_C_OPAQUE);
    overwrite(dimension_bytes, 0xe0000008);
    assert_refused("a.mat", TOOL_ERROR_FAILED, "does not hold what it claims");
    save(1, LIST(tall("X")));
    overwrite(150, 0);
    assert_refused("a.mat", TOOL_ERROR_FAILED, "cannot be unpacked");
}
END_TEST

START_TEST(test_logical_sparse_as_matlab_writes_it)
{
    mat_sparse_t entries = {.nzmax = 2,
                            .ir = (mat_uint32_t[]){1, 0},
                            .nir = 2,
                            .jc = (mat_uint32_t[]){0, 1, 2},
                            .njc = 3,
                            .ndata = 2,
                            .data = (uint8_t[]){1, 1}};
    save(0, LIST(Mat_VarCreate("X", MAT_C_SPARSE, MAT_T_UINT8, 2, (size_t[]){2, 2}, &entries,
                               MAT_F_LOGICAL)));
    const size_t entry_type = 216;
    overwrite(entry_type, MAT_T_DOUBLE);
    assert_loads("a.mat", "0: 0 1; 1: 1 0", "sparse with 2 entries");
}
END_TEST

/* Adds a dataset as h5py does, without MATLAB's attributes. With no values it takes no room. */
static void add_dataset(const char *name, hid_t type, hsize_t columns, hsize_t rows,
                        const void *values)
{
    hid_t file = H5Fopen("a.mat", H5F_ACC_RDWR, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){columns, rows}, NULL);
    hid_t added = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hobj_ref_t itself = 0;
    if (type == H5T_STD_REF_OBJ && rows == 1 && H5Rcreate(&itself, file, name, H5R_OBJECT, -1) >= 0)
        values = &itself;
    ck_assert(!values || H5Dwrite(added, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    ck_assert(H5Dclose(added) >= 0 && H5Sclose(space) >= 0 && H5Fclose(file) >= 0);
}

START_TEST(test_version_73_from_other_writers)
{
    save(2, LIST(tall("a"), class_column("y")));
    add_dataset("b", H5T_NATIVE_INT, 2, 3, (int[]){1, 2, 3, 4, 5, 6});
    add_dataset("cycle", H5T_STD_REF_OBJ, 1, 1, NULL);
    assert_loads("a.mat", LABELLED, "a.mat:b");
    add_dataset("huge", H5T_NATIVE_DOUBLE, 100000, 100000, NULL);
    assert_refused("a.mat", TOOL_ERROR_FAILED, "huge: it claims more values than the file holds");
}
END_TEST

START_TEST(test_labels_beyond_a_double)
{
    int64_t large[] = {INT64_MAX, INT64_MAX - 1, INT64_MAX};
    save(_i, LIST(tall("X"),
                  Mat_VarCreate("y", MAT_C_INT64, MAT_T_INT64, 2, (size_t[]){3, 1}, large, 0)));
    assert_loads(
        "a.mat",
        "0: 1 4 = 9223372036854775807; 1: 2 5 = 9223372036854775806; 2: 3 6 = 9223372036854775807",
        "2 classes");
}
END_TEST

START_TEST(test_unreadable_labels_are_named)
{
    save(_i, LIST(tall("X"), cell("labels", LIST(text(NULL, 2, "abcd"), text(NULL, 1, "b")))));
    assert_loads("a.mat", "0: 1 4; 1: 2 5; 2: 3 6", "warning: labels was ignored");
}
END_TEST

static const struct {
    const char *path, *first_view;
    double first_number;
    const char *first_class, *warning;
} saved[] = {
    {"files/struct_v7.mat", "data.text", 283.000000, "1", NULL},
    {"files/struct_v73.mat", "data.text", 283.000000, "1", NULL},
    {"files/variable_length_class.mat", "A", 0.119078, "aaaa", NULL},
    {"files/no_stream_end.mat", "A", 0.303840, NULL, NULL},
    {"files/octave_sparse_mask.mat", "X1", 0.866802, "2", "mask could not be read"},
    {"files/octave_text_cell.mat", "X1", 0.866802, "2", "c could not be read"},
    {"files/octave_utf16_labels.mat", "X1", 0.866802, "\U00020BB7", NULL},
};

START_TEST(test_saved_by_other_programs)
{
    g_autoptr(dataset) data = load(saved[_i].path, NULL);
    ck_assert(data && data->view_count == 2);
    ck_assert_str_eq(strchr(data->views[0].name, ':') + 1, saved[_i].first_view);
    ck_assert_double_eq_tol(*(const double *)data->matrices[0]->values, saved[_i].first_number,
                            1e-6);
    ck_assert_pstr_eq(data->labels.of_row ? data->labels.names->pdata[data->labels.of_row[0]]
                                          : NULL,
                      saved[_i].first_class);
    ck_assert_uint_eq(data->warnings->len, saved[_i].warning != NULL);
    ck_assert(!saved[_i].warning || strstr(data->warnings->pdata[0], saved[_i].warning));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: .mat");
    TCase *files = add_file_case(suite, "files");
    const TTest *in_each_version[] = {
        test_cell_wins_over_loose_matrices,
        test_samples_in_columns_and_labels_in_a_cell,
        test_loose_views,
        test_struct,
        test_forms_of_labels,
        test_two_readings,
        test_several_label_vectors,
        test_bad_sparse_matrices,
        test_cuts,
        test_labels_beyond_a_double,
        test_unreadable_labels_are_named,
    };
    for (int i = 0; i < COUNT_OF(in_each_version); i++)
        tcase_add_loop_test(files, in_each_version[i], 0, COUNT_OF(versions));
    tcase_add_test(files, test_version_5_claims);
    tcase_add_test(files, test_logical_sparse_as_matlab_writes_it);
    tcase_add_test(files, test_version_73_from_other_writers);
    tcase_add_loop_test(files, test_saved_by_other_programs, 0, COUNT_OF(saved));
    return suite;
}
