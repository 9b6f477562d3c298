#include "vectors.h"

#include "owned.h"

#include <stdio.h>

static void read_numbers(FILE *stream, vector *array, int64_t rows, int64_t columns)
{
    array->count = rows * columns;
    double *exact = SCRATCH(double, array->count);
    float *values = zeros(array->count);
    for (int64_t i = 0; i < array->count; i++) {
        if (fscanf(stream, "%lf", &exact[i]) != 1)
            ck_abort_msg("%s ends early", array->name);
        values[i] = (float)exact[i];
    }
    array->exact = exact;
    array->values = values;
    array->matrix = corregen_matrix_of(values, rows, columns);
}

const vector *vectors_load(const char *name)
{
    char line[256];
    snprintf(line, sizeof line, "tests/vectors/%s.txt", name);
    FILE *stream = fopen(line, "r");
    ck_assert_msg(stream, "cannot open %s; run the tests from the top folder", line);

    const vector *first = NULL;
    const vector **link = &first;
    while (fgets(line, sizeof line, stream)) {
        if (line[0] == '#' || line[0] == '\n')
            continue;
        vector *array = SCRATCH(vector, 1);
        long long rows;
        long long columns;
        ck_assert_int_eq(sscanf(line, "%79s %lld %lld", array->name, &rows, &columns), 3);
        read_numbers(stream, array, rows, columns);
        *link = array;
        link = &array->next;
    }
    fclose(stream);
    return first;
}

const vector *vector_named(const vector *file, const char *name)
{
    while (file && strcmp(file->name, name) != 0)
        file = file->next;
    ck_assert_msg(file, "there is no vector %s", name);
    return file;
}

const vector *vector_numbered(const vector *file, const char *prefix, int number)
{
    char name[sizeof file->name];
    snprintf(name, sizeof name, "%s%d", prefix, number);
    return vector_named(file, name);
}

double vector_scalar(const vector *file, const char *name)
{
    return vector_named(file, name)->exact[0];
}

int32_t *vector_integers(const vector *array)
{
    int32_t *integers = SCRATCH(int32_t, array->count);
    for (int64_t i = 0; i < array->count; i++)
        integers[i] = (int32_t)array->exact[i];
    return integers;
}

void expect_matches(test_site site, const float *actual, const vector *expected, double tolerance)
{
    site.what = expected->name;
    expect_close(site, actual, expected->values, expected->count, tolerance);
}
