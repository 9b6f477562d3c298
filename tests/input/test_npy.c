#include "input/fixture.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 128
};

typedef struct npy_case {
    const char *type;
    const char *shape;
    const char *elements; /* in hexadecimal */
    const char *expected;
} npy_case;

static GString *npy_bytes(const npy_case *array, const char *fortran_order)
{
    GString *bytes = g_string_new_len("\223NUMPY\1\0\166\0", 10);
    g_autofree char *header = g_strdup_printf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }",
                                              array->type, fortran_order, array->shape);
    g_string_append_printf(bytes, "%-117s\n", header);
    for (const char *digit = array->elements; *digit; digit += 2)
        g_string_append_c(bytes,
                          g_ascii_xdigit_value(digit[0]) * 16 + g_ascii_xdigit_value(digit[1]));
    return bytes;
}

static void write_npy(const char *path, const npy_case *array)
{
    g_autoptr(GString) bytes = npy_bytes(array, "False");
    write_bytes(path, bytes->str, bytes->len);
}

static const npy_case types[] = {
    {"'<f2'", "1, 3", "003e00c00100", "0: 1.5 -2 5.96046447754e-08"},
    {"'>f2'", "1,", "3e00", "0: 1.5"},
    {"'<f4'", "2, 1", "0000c03f0000c07f", "0: 1.5; 1: -"},
    {"'>f4'", "1, 1", "3fc00000", "0: 1.5"},
    {"'<f8'", "1L, 1L", "000000000000f83f", "0: 1.5"},
    {"'>f8'", "1, 1", "3ff8000000000000", "0: 1.5"},
    {"'|i1'", "2,", "ff02", "0: -1; 1: 2"},
    {"'|u1'", "1, 2", "ff02", "0: 255 2"},
    {"'|b1'", "1, 2", "0100", "0: 1 0"},
    {"'>i2'", "1, 1", "fffe", "0: -2"},
    {"'<u2'", "1, 1", "feff", "0: 65534"},
    {"'<i4'", "1, 2", "01000001feffffff", "0: 16777217 -2"},
    {"'>u4'", "1, 1", "fffffffe", "0: 4294967294"},
    {"'<i8'", "1, 1", "feffffffffffffff", "0: -2"},
    {"'>u8'", "1, 1", "8000000000000000", "0: 9.22337203685e+18"},
};

static const npy_case refusals[] = {
    {"'<c8'", "1, 1", "0000000000000000", "<c8 does not hold real numbers"},
    {"'|O'", "1,", "", "Python objects"},
    {"[('a', '<f4')]", "1,", "00000000", "one plain type"},
    {"'|S1'", "1,", "61", "only --labels"},
    {"'|u1'", "1, 1, 1", "00", "3 dimensions"},
    {"'|u1'", "", "00", "0 dimensions"},
    {"'|u1'", "0, 3", "", "no data"},
    {"'|u1'", "1, 1", "0000", "1 bytes follow"},
    {"'<f4'", "2, 2", "0000c03f0000c03f0000c03f0000807f", "a.npy, row 1, column 1 is infinite"},
    {"'<f2'", "1, 1", "007c", "is infinite"},
    {"'>f8'", "1, 1", "7fe0000000000000", "too large"},
    {"'<f8'", "2000000000, 16777216", "00", "truncated"},
    {"'<f8'", "4294967296, 4294967296", "", "over the limit"},
    {"'<f8'", "1, 99999999999999999999", "", "over the limit"},
    {"'<f8'", "-1, 1", "", "no shape"},
};

static const npy_case labels[] = {
    {"'<i2'", "2,", "0700fbff", "0: 4 = 7; 1: 5 = -5"},
    {"'|u1'", "1, 2", "0102", "0: 4 = 1; 1: 5 = 2"},
    {"'<i8'", "2,", "00000000000020000100000000002000",
     "0: 4 = 9007199254740992; 1: 5 = 9007199254740993"},
    {"'>u8'", "2,", "fffffffffffffffffffffffffffffffe",
     "0: 4 = 18446744073709551615; 1: 5 = 18446744073709551614"},
    {"'|S2'", "2,", "61626300", "0: 4 = ab; 1: 5 = c"},
    {"'<U2'", "2,", "e9000000610000006200000000000000", "0: 4 = \303\251a; 1: 5 = b"},
    {"'>U1'", "2, 1", "0000006100000062", "0: 4 = a; 1: 5 = b"},
};

static const npy_case six = {"'|u1'", "2, 3", "010203040506", NULL};

START_TEST(test_type)
{
    write_npy("a.npy", &types[_i]);
    assert_loads("a.npy", types[_i].expected, ".npy");
}
END_TEST

START_TEST(test_refusal)
{
    write_npy("a.npy", &refusals[_i]);
    assert_refused("a.npy", TOOL_ERROR_FAILED, refusals[_i].expected);
}
END_TEST

START_TEST(test_labels)
{
    write_text("a", "4\n5\n");
    write_npy("b.npy", &labels[_i]);
    assert_loads("a --labels b.npy", labels[_i].expected, "2 classes");
}
END_TEST

START_TEST(test_orders)
{
    write_npy("c.npy", &six);
    g_autoptr(GString) bytes = npy_bytes(&six, "True");
    write_gzip("f.npy.gz", bytes->str, bytes->len);
    assert_loads("c.npy f.npy.gz", "0: 1 2 3 | 1 3 5; 1: 4 5 6 | 2 4 6", "2 rows, 3 columns");
    assert_loads("c.npy f.npy.gz --transpose", "0: 1 4 | 1 2; 1: 2 5 | 3 4; 2: 3 6 | 5 6",
                 "in columns");
    assert_refused("f.npy.gz --labels c.npy", TOOL_ERROR_FAILED, "one row or one column");
}
END_TEST

START_TEST(test_version_2)
{
    g_autoptr(GString) bytes = npy_bytes(&six, "False");
    bytes->str[6] = 2;
    g_string_insert_len(bytes, 10, "\0\0", 2);
    write_bytes("a.npy", bytes->str, bytes->len);
    assert_loads("a.npy", "0: 1 2 3; 1: 4 5 6", ".npy");
}
END_TEST

START_TEST(test_every_cut)
{
    g_autoptr(GString) bytes = npy_bytes(&six, "False");
    for (size_t cut = 0; cut < bytes->len; cut++) {
        write_bytes("a.npy", bytes->str, cut);
        assert_refused("a.npy", TOOL_ERROR_FAILED, cut < 6 ? "a.npy: " : "truncated");
    }
}
END_TEST

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

START_TEST(test_floats_are_held_once)
{
    const long kilobytes = 64L * 1024;
    write_npy("a.npy", &(npy_case){"'<f4'", "1048576, 16", "", NULL});
    ck_assert_int_eq(truncate("a.npy", HEADER_BYTES + kilobytes * 1024), 0);
    long before = peak_kilobytes();
    g_autoptr(dataset) data = load("a.npy", NULL);
    ck_assert_int_lt(peak_kilobytes() - before, kilobytes * 3 / 2);
    ck_assert_int_eq(data->matrices[0]->type, CORREGEN_FLOAT32);
    ck_assert_ptr_null(data->ids);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: .npy");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_type, 0, COUNT_OF(types));
    tcase_add_loop_test(files, test_refusal, 0, COUNT_OF(refusals));
    tcase_add_loop_test(files, test_labels, 0, COUNT_OF(labels));
    tcase_add_test(files, test_orders);
    tcase_add_test(files, test_version_2);
    tcase_add_test(files, test_every_cut);
    tcase_add_test(files, test_floats_are_held_once);
    return suite;
}
