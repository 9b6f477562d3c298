/* One CSV or TSV file, as pandas, NumPy, R and Excel save it. */
#include "input/fixture.h"

#define NAMED    "p: 1.5 -2; q: 0.25 3000"
#define NUMBERED "0: 1.5 -2; 1: 0.25 3000"

static const text_case dialects[] = {
    {"a",
     {"1.5,-2\n0.25,3000\n"},
     NUMBERED,
     "2 rows, 2 columns, text separated by commas, no header, no ids"},
    {"a", {"x,z\n1.5,-2\n.25,3E+03"}, NUMBERED, ", header, no ids"},
    {"a",
     {"\357\273\277id,x,z\r\np,1.5,-2\r\nq,0.25,3000\r\n"},
     NAMED,
     "ids in column 0 (from 0, \"id\")"},
    {"a", {"id,x,z\rp,1.5,-2\rq,0.25,3000\r"}, NAMED, "header"},
    {"a", {"p\t1.5\t-2\nq\t0.25\t3000\n"}, NAMED, "tabs, no header, ids"},
    {"a", {"\"\";\"x\";\"z\"\n\"p\";1,5;-2\n\"q\";0,25;3000\n"}, NAMED, "decimal comma"},
    {"a", {"1,5;-2\n0,25;3.000\n"}, NUMBERED, "semicolons"},
    {"a", {"1,5;-2\n0,25;3\302\240000,0\n"}, NUMBERED, "semicolons"},
    {"a", {"\"1,5\",-2\n\"0,25\",3000\n"}, NUMBERED, "decimal comma"},
    {"a", {"\"1.5\",\"-2\"\n\"0.25\",\"3,000\"\n"}, NUMBERED, "commas"},
    {"a", {"1.5, -2\n\n   \n0.25, 3000\n\n"}, NUMBERED, "commas"},
    {"a", {"x,z,\n1.5,-2,\n0.25,3000,\n,,\n"}, NUMBERED, "skipped as empty: 1"},
    {"a", {"  1.5e+00   -2\n 2.5e-01 3000\n"}, NUMBERED, "spaces"},
    {"a", {"\"x\" \"z\"\n\"p\" 1.5 -2\n\"q\" 0.25 3000\n"}, NAMED, ", header, ids"},
    {"a", {"# x,z\n1.5,-2\n0.25,3000\n"}, NUMBERED, ", header"},
    {"a", {"sep=;\nid;x;z\np;1.5;-2\nq;0.25;3000\n"}, NAMED, "above the table: 1"},
    {"a",
     {"Results,,\nRows:,2,\n,,\nid,x,z\np,1.5,-2\n,,\nq,0.25,3000\n"},
     NAMED,
     "above the table: 3"},
    {"a", {"Results, left, 2024\n\nid,x,z\np,1.5,-2\nq,0.25,3000\n"}, NAMED, "above the table: 2"},
    {"a", {"Results\n5,6\n1,15\n"}, "0: 5 6; 1: 1 15", "warning: skipped as a title"},
    {"a", {"Results\n1.5,-2\n0.25,3000\n"}, NUMBERED, "warning: skipped as a title"},
    {"a", {"id,x,z\np,1.5,-2\nq,0.25,3000\nTotal,1.75,2998\n"}, NAMED, "warning: row of totals"},
    {"a", {"1.5,\u22122\n2.5e\u22121,3000\n"}, NUMBERED, "no header"},
    {"a", {"1,5;\u20132\n0,25;3\u2009000\n"}, NUMBERED, "decimal comma"},
    {"a", {"\u00a01.5,-2\u00a0\n0.25,3'000\n"}, NUMBERED, "no header"},
    {"a", {" 0.15D+01 -2\n 0.25D+00 3000\n"}, NUMBERED, "spaces"},
    {"a", {"id , x,z\n p ,1.5 , -2\nq\t,0.25,3000\n"}, NAMED, "\"id\""},
    {"a",
     {"id,x,z,Remarks\np,1.5,-2,checked\nq,0.25,3000,\n"},
     NAMED,
     "warning: text for the report"},
    {"a",
     {"id,x,notes,z\np,1.5,,-2\nq,0.25,,3000\n"},
     NAMED,
     "warning: such as column 2 (from 0, \"notes\")"},
    {"a", {"x,kind\n1,cat\n2,dog\n"}, "0: 1; 1: 2", "warning: text for the report"},
    {"a", {"x,z\nTrue,1\nFALSE,2\n"}, "0: 1 1; 1: 0 2", "header"},
    {"a", {"k;1,2\nk;2,3\n"}, NULL, "duplicate id"},
    {"a", {"g;a,1.5,2\ng;b,3,4\n"}, "g;a: 1.5 2; g;b: 3 4", "commas"},
    {"a", {"\"a,\"\"b\"\"\nc\",1\n=1+1,2\n"}, "a,\"b\"\nc: 1; =1+1: 2", "ids"},
    {"a --encoding windows-1252",
     {"M\374ller,1\nJos\351,2\n"},
     "M\303\274ller: 1; Jos\303\251: 2",
     "ids"},
    {"a", {"Gr\366\337e,z\n1.5,-2\n0.25,3000\n"}, NUMBERED, ", header"},
    {"a", {"1,234;2\n5,678;3\n"}, "0: 1.234 2; 1: 5.678 3", "decimal comma"},
    {"a --decimal comma", {"1.234;2\n5.678;3\n"}, "0: 1234 2; 1: 5678 3", "decimal comma"},
    {"a --decimal point", {"1.234;2\n5.678;3\n"}, "0: 1.234 2; 1: 5.678 3", "semicolons"},
    {"a --transpose", {"gene,p,q\nx,1.5,0.25\nz,-2,3000\n"}, NAMED, "samples in columns"},
    {"a", {"id,x,z\np,NA,\nq,1,2\n"}, "p: -; q: 1 2", "2 rows (1 absent)"},
    {"a",
     {"1,2\n3,\n"},
     "0: 1 2; 1: 3 nan",
     "warning: a: missing cells, which the model fills in: 1"},
    {"a", {"p,1.5,\nq,NA,3\nr,NA,NaN\n"}, "p: 1.5 nan; q: nan 3; r: -", "warning: in: 2 (50%)"},
};

static const text_case columns[] = {
    {"a", {",0,1\n7,1.5,-2\n3,0.25,3000\n"}, "7: 1.5 -2; 3: 0.25 3000", ", header, ids"},
    {"a", {",id,x,z\n0,p,1.5,-2\n1,q,0.25,3000\n"}, NAMED, "columns left out: 1"},
    {"a", {"x,ID\n1.5,007\n2.5,7\n"}, "007: 1.5; 7: 2.5", "ids in column 1"},
    {"a", {"patientId,x\n9,1.5\n4,2.5\n"}, "9: 1.5; 4: 2.5", "ids in column 0"},
    {"a", {"acid,x\n9,1.5\n4,2.5\n"}, "0: 9 1.5; 1: 4 2.5", "no ids"},
    {"a", {"0,1\n1.5,-2.5\n0.5,3.5\n"}, "0: 1.5 -2.5; 1: 0.5 3.5", "warning: taken for a header"},
    {"a --header", {"400,410\n1.5,-2\n0.25,3000\n"}, NUMBERED, ", header"},
    {"a", {"id,400.5,410\np,1.5,-2\nq,0.25,3000\n"}, NAMED, "warning: taken for a header"},
    {"a --no-header", {"0,1\n1.5,-2\n"}, "0: 0 1; 1: 1.5 -2", "no header"},
    {"a",
     {"400,410,420\n1.5,2.5,3.5\n"},
     "0: 400 410 420; 1: 1.5 2.5 3.5",
     "warning: taken for a sample"},
    {"a", {"1,2,3\n4,5,6\n"}, "0: 1 2 3; 1: 4 5 6", "warning: taken for a sample"},
    {"a", {"1,0.5\n2,1.5\n3,2.5\n"}, "0: 1 0.5; 1: 2 1.5; 2: 3 2.5", "warning: give --id-column 0"},
    {"a --id-column 0", {"7,0.5\n2,1.5\n"}, "7: 0.5; 2: 1.5", "ids in column 0"},
    {"a --id-column none", {"id,x\n7,0.5\n2,1.5\n"}, "0: 7 0.5; 1: 2 1.5", "no ids"},
    {"a", {"x,class\n0.5,1\n1.5,2\n"}, "0: 0.5 1; 1: 1.5 2", "warning: give --label-column last"},
    {"a --header --label-column last",
     {"0,1,0\n1.5,-2,4\n0.25,3000,4\n"},
     "0: 1.5 -2 = 4; 1: 0.25 3000 = 4",
     "labels in column 2"},
    {"a --label-column kind", {"kind,x\ncat,1\n,2\n"}, "0: 1 = cat; 1: 2 = -", "warning: no label"},
    {"a --drop-columns note,2-3,-1",
     {"x,note,c,d,z,e\n1.5,k,0,0,-2,0\n0.25,k,0,0,3000,0\n"},
     NUMBERED,
     "columns left out: 4"},
};

static const text_case vectors[] = {
    {"a",
     {",embedding\n0,\"[1.5, -2.0]\"\n1,\"[0.25, 3e3]\"\n"},
     NUMBERED,
     "vectors in column 1 (from 0, \"embedding\")"},
    {"a", {"id,e\np,\"[ 1.5e+00\n -2.0e+00]\"\nq,[2.5e-01 3000.]\n"}, NAMED, "2 columns"},
    {"a", {"id\te\np\t[1.5, -2]\nq\t[0.25, 3000]\n"}, NAMED, "tabs"},
    {"a", {"id;e\np;{1.5,-2}\nq;c(0.25, 3000)\n"}, NAMED, "semicolons"},
    {"a",
     {"e\n\"[np.float32(1.5), np.float32(-2.0)]\"\n\"[[0.25, 3000]]\"\n"},
     NUMBERED,
     ", header"},
    {"a",
     {"p,\"array([1.5, -2. ], dtype=float32)\"\nq,\"tensor([0.25, 3000.])\"\n"},
     NAMED,
     "no header"},
    {"a", {"[1.5, -2]\n[0.25, 3000]\n"}, NUMBERED, "no header"},
    {"a", {"e\n[1.5 -2]\n[0.25 3000]\n"}, NUMBERED, ", header"},
    {"a", {"id,e\np,\nq,\"[1, nan]\"\nr,[]\n"}, "p: -; q: 1 nan; r: -", "warning: missing cells"},
    {"a",
     {"id,text,e\np,a cat,[1.5 -2]\nq,a dog,[0.25 3000]\n"},
     NAMED,
     "warning: text for the report"},
    {"a", {"id,n,e\np,7,[1 2]\nq,8,[3 4]\n"}, "p: 7 1 2; q: 8 3 4", "warning: beside the vectors"},
    {"a --label-column y",
     {"id,image,text,y\np,[1 2],[3 4 5],k\nq,[6 7],,m\n"},
     "p: 1 2 | 3 4 5 = k; q: 6 7 | - = m",
     "view 1: a:text"},
    {"a",
     {"id,e\np,[1 2]\nq,[1 2 3]\n"},
     NULL,
     "line 3, column 1 (from 0, \"e\"): \"[1 2 3]\" has 3 numbers"},
    {"a", {"id,e\np,[1 2]\nq,[1 2]\nr,[1 2\n"}, NULL, "\"[1 2\" is not a vector"},
    {"a", {"id,e\np,[1 2 ... 8 9]\n"}, NULL, "tolist()"},
    {"a", {"id,e\np,[1 inf]\n"}, NULL, "infinite"},
};

static const text_case refusals[] = {
    {"a", {""}, NULL, "a: the file is empty"},
    {"a", {",,\n \n"}, NULL, "a: the file is empty"},
    {"a", {"id,x,z\n"}, NULL, "no row of numbers"},
    {"a",
     {"id,x\r\np,1\r\n\r\nq,2\r\np,3\r\n"},
     NULL,
     "a: line 5, column 0 (from 0, \"id\"): \"p\" is a duplicate id, first seen at line 2"},
    {"a",
     {"id,x\n\"p\nq\",1\nr,two\ns,3\n"},
     NULL,
     "a: line 4, column 1 (from 0, \"x\"): \"two\" is not a number"},
    {"a", {"1,2\n3,4\nx,6\n"}, NULL, "line 3, column 0 (from 0): \"x\" is not a number"},
    {"a",
     {"1.5,oops,3\n4,5,6\n"},
     NULL,
     "line 1, column 1 (from 0): \"oops\" is not a number; if this row is a header"},
    {"a --transpose", {"1,2,3\n4,5,x\n"}, NULL, "line 2, column 2"},
    {"a", {"x,z\nmm,kg\n1,2\n3,4\n"}, NULL, "a header can have only one row"},
    {"a", {"1,2\n3,-inf\n"}, NULL, "infinite"},
    {"a", {"1,2\n3,1e39\n"}, NULL, "too large"},
    {"a", {"x,z\n1,(3.96)\n2,(1.50)\n"}, NULL, "\"(3.96)\" is not a plain number"},
    {"a", {"x,z\n1,12%\n2,15%\n"}, NULL, "\"12%\" is not a plain number"},
    {"a", {"1,2\n3,0x10\n"}, NULL, "\"0x10\" is not a number"},
    {"a",
     {"1,2\n3,4,5\n6,7,8\n"},
     NULL,
     "line 1, which starts with \"1\", has 2 columns where the table has 3"},
    {"a", {"1,2\n3,4\n5,6,7\n"}, NULL, "line 3"},
    {"a", {"id,x\n\"p,1\nq,2\n"}, NULL, "line 2 opens a quote"},
    {"a", {"id,x\n\"p,1\n\"q\",2\n"}, NULL, "line 2 has a quote"},
    {"a", {"id,x\np,1\n,2\n"}, NULL, "line 3, column 0 (from 0, \"id\"): \"\" is an empty id"},
    {"a", {"1.234;2\n5.678;3\n"}, NULL, "--decimal"},
    {"a", {"1,234\t2\n5,678\t3\n"}, NULL, "--decimal"},
    {"a", {"1,5;2\n2.5;3\n"}, NULL, "\"2.5\" is not a number with a decimal comma"},
    {"a", {"M\374ller,1\nJos\351,2\n"}, NULL, "--encoding"},
    {"a", {"PK\3\4"}, NULL, "zip archive"},
    {"b", {"1\n"}, NULL, "b: No such file"},
    {".", {"1\n"}, NULL, ".: the folder has no matrix.mtx"},
};

START_TEST(test_dialect)
{
    assert_text_case(&dialects[_i]);
}
END_TEST

START_TEST(test_columns)
{
    assert_text_case(&columns[_i]);
}
END_TEST

START_TEST(test_vectors)
{
    assert_text_case(&vectors[_i]);
}
END_TEST

START_TEST(test_refusal)
{
    assert_text_case(&refusals[_i]);
}
END_TEST

START_TEST(test_utf16)
{
    gsize size = 0;
    g_autofree char *text =
        g_convert("p\t1.5\t-2\r\nq\t0.25\t3000\r\n", -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    write_bytes("a", text, size);
    assert_loads("a", NAMED, "tabs");
}
END_TEST

START_TEST(test_gzip)
{
    const char text[] = "1.5,-2\n0.25,3000\n";
    write_gzip("a.csv.gz", text, strlen(text));
    assert_loads("a.csv.gz", NUMBERED, "commas");

    g_autofree char *packed = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents("a.csv.gz", &packed, &size, NULL));
    for (gsize cut = 2; cut < size; cut++) {
        write_bytes("cut.gz", packed, cut);
        assert_refused("cut.gz", TOOL_ERROR_FAILED, "truncated");
    }
}
END_TEST

START_TEST(test_line_limit)
{
    size_t size = ((size_t)64 << 20) + 1;
    g_autofree char *line = g_strnfill(size, '1');
    write_gzip("a.gz", line, size);
    assert_refused("a.gz", TOOL_ERROR_FAILED, "limit of 64 MiB");
}
END_TEST

START_TEST(test_wrong_options)
{
    write_text("a", "x,z\n1.5,2.5\n");
    const char *const examples[][2] = {
        {"a --header --no-header", "contradict"},
        {"a --transpose --no-transpose", "contradict"},
        {"a --decimal dot", "point or comma"},
        {"a --encoding nothing", "unknown"},
        {"a --id-column name", "--id-column name"},
        {"a --drop-columns x,9", "--drop-columns 9"},
        {"a --label-column last", "--label-column last"},
        {"a --label-variable y", "no .mat or .npz file"},
        {"a --id-column x --label-column x", "same column"},
        {"a a --views 2", "views 0 to 1"},
        {"a a --views 1,1", "twice"},
        {"a a --views=", "--views needs"},
        {"--header", "no VIEW"},
    };
    for (int i = 0; i < COUNT_OF(examples); i++)
        assert_refused(examples[i][0], TOOL_ERROR_USAGE, examples[i][1]);
}
END_TEST

/* The entries stand at both ends of the rows, and one of them is missing. */
START_TEST(test_wide_view_keeps_its_values)
{
    const char *background = _i ? "0" : "7";
    g_autoptr(GString) middle = g_string_new(NULL);
    for (int column = 0; column < 300; column++)
        g_string_append_printf(middle, "%s ", background);
    g_autofree char *text =
        g_strdup_printf("0.1 %s0\n0 %s0\nnan %s-2\n", middle->str, middle->str, middle->str);
    write_text("a", text);

    g_autoptr(dataset) data = load("a", NULL);
    g_autofree char *expected =
        g_strdup_printf("0: 0.1 %s0; 1: 0 %s0; 2: nan %s-2", middle->str, middle->str, middle->str);
    assert_samples(data, expected);
    ck_assert_int_eq(data->matrices[0]->kind, _i ? CORREGEN_CSR : CORREGEN_DENSE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input: delimited text");
    TCase *files = add_file_case(suite, "files");
    tcase_add_loop_test(files, test_dialect, 0, COUNT_OF(dialects));
    tcase_add_loop_test(files, test_columns, 0, COUNT_OF(columns));
    tcase_add_loop_test(files, test_vectors, 0, COUNT_OF(vectors));
    tcase_add_loop_test(files, test_refusal, 0, COUNT_OF(refusals));
    tcase_add_test(files, test_utf16);
    tcase_add_test(files, test_gzip);
    tcase_add_test(files, test_line_limit);
    tcase_add_test(files, test_wrong_options);
    tcase_add_loop_test(files, test_wide_view_keeps_its_values, 0, 2);
    return suite;
}
