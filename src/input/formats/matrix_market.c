#include "input/formats/matrix_market.h"

#include "input/table/dense.h"
#include "input/table/labels.h"
#include "input/table/sparse.h"

#include <inttypes.h>

enum {
    MAX_WORDS = 5
};

/* Cuts the text into lines and words in place. */
typedef struct scanner {
    char *next;
    int64_t line;
    char *words[MAX_WORDS];
    int word_count; /* MAX_WORDS + 1 for any more */
} scanner;

typedef struct market {
    bool is_sparse;
    bool is_pattern;
    int mirror; /* the factor from entry (i, j) to (j, i), or 0 if the file lists both */
    int64_t rows;
    int64_t columns;
    int64_t entries;
} market;

static void scan_line(scanner *text)
{
    char *line = text->next;
    char *end = line + strcspn(line, "\r\n");
    text->next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    text->line++;
    *end = '\0';
    text->word_count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t", &rest); word && text->word_count <= MAX_WORDS;
         word = strtok_r(NULL, " \t", &rest)) {
        if (text->word_count < MAX_WORDS)
            text->words[text->word_count] = word;
        text->word_count++;
    }
}

/* Moves past comments and empty lines. False at the end. */
static bool scan_data_line(scanner *text)
{
    while (*text->next) {
        scan_line(text);
        if (text->word_count > 0 && text->words[0][0] != '%')
            return true;
    }
    return false;
}

static bool is_word(const scanner *text, int place, const char *word)
{
    return g_ascii_strcasecmp(text->words[place], word) == 0;
}

static bool parse_banner(scanner *text, market *matrix, GError **error)
{
    scan_line(text);
    if (text->word_count != MAX_WORDS || !is_word(text, 1, "matrix"))
        return FAIL(error, "line 1 must read: %%%%MatrixMarket matrix FORMAT FIELD SYMMETRY");
    matrix->is_sparse = is_word(text, 2, "coordinate");
    if (!matrix->is_sparse && !is_word(text, 2, "array"))
        return FAIL(error, "line 1: the format %.40s is unknown", text->words[2]);
    matrix->is_pattern = matrix->is_sparse && is_word(text, 3, "pattern");
    if (!matrix->is_pattern && !is_word(text, 3, "real") && !is_word(text, 3, "double") &&
        !is_word(text, 3, "integer") && !is_word(text, 3, "unsigned-integer"))
        return FAIL(error, "line 1: the field %.40s does not hold real numbers", text->words[3]);
    if (is_word(text, 4, "symmetric") || is_word(text, 4, "hermitian"))
        matrix->mirror = 1;
    else if (is_word(text, 4, "skew-symmetric"))
        matrix->mirror = -1;
    else if (!is_word(text, 4, "general"))
        return FAIL(error, "line 1: the symmetry %.40s is unknown", text->words[4]);
    return true;
}

static bool check_word_count(const scanner *text, int count, GError **error)
{
    return text->word_count == count || FAIL(error, "line %" PRId64 " should hold %d number%s",
                                             text->line, count, count == 1 ? "" : "s");
}

static bool parse_whole(const scanner *text, int place, int64_t minimum, int64_t maximum,
                        int64_t *value, GError **error)
{
    gint64 parsed = 0;
    if (!g_ascii_string_to_signed(text->words[place], 10, minimum, maximum, &parsed, NULL))
        return FAIL(error,
                    "line %" PRId64 ": \"%.40s\" is not a whole number from %" PRId64
                    " to the limit of %" PRId64,
                    text->line, text->words[place], minimum, maximum);
    *value = parsed;
    return true;
}

static bool parse_real(const scanner *text, int place, double *value, GError **error)
{
    char *end = NULL;
    *value = g_ascii_strtod(text->words[place], &end);
    return !*end || FAIL(error, "line %" PRId64 ": \"%.40s\" is not a number", text->line,
                         text->words[place]);
}

static bool parse_sizes(scanner *text, market *matrix, GError **error)
{
    if (!scan_data_line(text))
        return FAIL(error, "the file is truncated: it has no line of sizes");
    if (!check_word_count(text, matrix->is_sparse ? 3 : 2, error) ||
        !parse_whole(text, 0, 1, CORREGEN_MAX_ROWS, &matrix->rows, error) ||
        !parse_whole(text, 1, 1, CORREGEN_MAX_ROWS, &matrix->columns, error))
        return false;
    if (matrix->mirror && matrix->rows != matrix->columns)
        return FAIL(error, "line %" PRId64 ": a symmetric matrix must be square", text->line);
    matrix->entries = matrix->mirror ? matrix->rows * (matrix->rows + matrix->mirror) / 2
                                     : matrix->rows * matrix->columns;
    if (matrix->is_sparse && !parse_whole(text, 2, 0, INT64_MAX, &matrix->entries, error))
        return false;
    /* An entry takes a digit and a line end at least. */
    if ((uint64_t)matrix->entries > (strlen(text->next) + 1) / 2)
        return FAIL(error,
                    "the file is truncated: it is too short for the %" PRId64
                    " entries that it claims",
                    matrix->entries);
    return true;
}

static bool scan_entry(scanner *text, const market *matrix, GError **error)
{
    if (!scan_data_line(text))
        return FAIL(error,
                    "the file is truncated: it has fewer than the %" PRId64
                    " entries that it claims",
                    matrix->entries);
    return check_word_count(text, !matrix->is_sparse ? 1 : matrix->is_pattern ? 2 : 3, error);
}

static bool read_sparse(scanner *text, const market *matrix, bool transpose, table *result,
                        GError **error)
{
    g_autofree sparse_entry *entries =
        allocate(matrix->entries * (matrix->mirror ? 2 : 1), sizeof *entries, error);
    if (!entries)
        return false;
    int64_t count = 0;
    for (int64_t i = 0; i < matrix->entries; i++) {
        int64_t at[2] = {0};
        double value = 1;
        if (!scan_entry(text, matrix, error) ||
            !parse_whole(text, 0, 1, matrix->rows, &at[0], error) ||
            !parse_whole(text, 1, 1, matrix->columns, &at[1], error) ||
            (!matrix->is_pattern && !parse_real(text, 2, &value, error)))
            return false;
        int32_t row = (int32_t)at[transpose] - 1;
        int32_t column = (int32_t)at[!transpose] - 1;
        entries[count++] = (sparse_entry){row, column, value};
        if (matrix->mirror && row != column)
            entries[count++] = (sparse_entry){column, row, matrix->mirror * value};
    }
    return table_set_entries(result, transpose ? matrix->columns : matrix->rows,
                             transpose ? matrix->rows : matrix->columns, entries, count, error);
}

/* Column by column; of a symmetric matrix only the lower triangle. */
static bool read_dense(scanner *text, const market *matrix, bool transpose, table *result,
                       GError **error)
{
    int64_t rows = matrix->rows;
    g_autofree double *values = allocate(rows * matrix->columns, sizeof *values, error);
    if (!values)
        return false;
    for (int64_t column = 0; column < matrix->columns; column++) {
        for (int64_t row = matrix->mirror ? column + (matrix->mirror < 0) : 0; row < rows; row++) {
            double *value = &values[column * rows + row];
            if (!scan_entry(text, matrix, error) || !parse_real(text, 0, value, error))
                return false;
            if (matrix->mirror)
                values[row * rows + column] = matrix->mirror * *value;
        }
    }
    dense_array array = {FLOAT64_ELEMENTS, values, rows, matrix->columns, true};
    return table_set_dense(result, transpose ? dense_array_transposed(array) : array,
                           g_steal_pointer(&values), error);
}

static bool is_matrix_market(const input_file *file)
{
    return file_starts_with(file, "%%MatrixMarket") ||
           file_starts_with(file, UTF8_MARK "%%MatrixMarket");
}

bool matrix_market_parse(input_file *file, bool transpose, table *result, GError **error)
{
    if (!is_matrix_market(file))
        return FAIL(error, "%s", matrix_market_format.mismatch);
    if (!file_read_text(file, error))
        return false;
    if (strlen(file->bytes.data) != file->bytes.size)
        return FAIL(error, "the file is damaged: it holds a NUL byte");
    scanner text = {.next = file->bytes.data};
    market matrix = {0};
    if (!parse_banner(&text, &matrix, error) || !parse_sizes(&text, &matrix, error) ||
        !(matrix.is_sparse ? read_sparse : read_dense)(&text, &matrix, transpose, result, error))
        return false;
    return !scan_data_line(&text) ||
           FAIL(error, "line %" PRId64 " follows the last of the %" PRId64 " entries", text.line,
                matrix.entries);
}

static bool read_matrix_market(reader *input, input_file *file, GError **error)
{
    bool transpose = input->options->transpose && !input->wants_labels;
    table *result = reader_add_table(
        input, NULL, transpose ? "Matrix Market, samples in columns" : "Matrix Market");
    return matrix_market_parse(file, transpose, result, error) &&
           (!input->wants_labels || table_convert_to_labels(result, error));
}

const file_format matrix_market_format = {
    .recognises = is_matrix_market,
    .read = read_matrix_market,
    .extension = ".mtx",
    .mismatch = "not a Matrix Market file: it must start with %%MatrixMarket",
};
