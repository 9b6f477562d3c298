#include "bench.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRAITS = 12
};

_Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "bench: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

void check(corregen_status status)
{
    if (status != CORREGEN_OK)
        give_up(corregen_status_name(status), corregen_last_error());
}

float *new_floats(int64_t count)
{
    const size_t line = 64; /* as PyTorch aligns its tensors */
    float *values = aligned_alloc(line, ((size_t)count * sizeof *values + line - 1) / line * line);
    if (!values)
        give_up("aligned_alloc", strerror(errno));
    return memset(values, 0, (size_t)count * sizeof *values);
}

void set(corregen_settings *settings, const char *key, double value)
{
    check(corregen_settings_set_number(settings, key, value));
}

corregen_settings *new_settings(const bench *b, const char *preset)
{
    corregen_settings *settings = NULL;
    check(corregen_settings_create(NULL, &settings));
    if (preset)
        check(corregen_settings_preset(settings, preset));
    set(settings, "threads", b->threads);
    set(settings, "clusters", CLUSTERS);
    return settings;
}

void save(const bench *b, const char *work, const char *part, const float *values, int64_t count)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s", b->folder, work, part);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(values, sizeof *values, (size_t)count, file) != (size_t)count ||
        fclose(file) != 0)
        give_up(path, strerror(errno));
}

/* A number from -1 to 1 that looks random but depends only on its arguments. */
static float scatter(uint64_t stream, uint64_t row, uint64_t column)
{
    uint64_t bits = (stream << 56 | row << 16 | column) + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
    return (float)(bits >> 40) / (1 << 23) - 1;
}

/* Like learnt embeddings, the rows lie near a space of few dimensions. */
static void generate_row(int view, int64_t row, int64_t columns, int clusters, float *values)
{
    const uint64_t cluster = (uint64_t)((scatter(0, row, 0) + 1) / 2 * (float)clusters);
    float traits[TRAITS];
    for (int t = 0; t < TRAITS; t++)
        traits[t] = scatter(1, cluster, t) + scatter(2, row, t);
    float squares = 0;
    for (int64_t j = 0; j < columns; j++) {
        values[j] = scatter(3 + 2 * view, row, j);
        for (int t = 0; t < TRAITS; t++)
            values[j] += traits[t] * scatter(4, t, j);
        squares += values[j] * values[j];
    }
    for (int64_t j = 0; j < columns; j++)
        values[j] /= sqrtf(squares);
}

float *generate_clusters(int view, int64_t rows, int64_t columns, int clusters)
{
    float *values = new_floats(rows * columns);
    for (int64_t row = 0; row < rows; row++)
        generate_row(view, row, columns, clusters, values + row * columns);
    return values;
}
