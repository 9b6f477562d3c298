#include "output/evaluation.h"

#include "output/summary.h"
#include "output/tables.h"

#include <math.h>

enum {
    CELL_WIDTH = 13
};

static const struct {
    const char *key;
    const char *heading;
    double printed_scale;
} columns[MEASURE_COUNT] = {
    [MEASURE_ACC] = {"acc", "ACC %", 100},
    [MEASURE_NMI] = {"nmi", "NMI %", 100},
    [MEASURE_ARI] = {"ari", "ARI %", 100},
    [MEASURE_CAR] = {"car", "CAR %", 100},
    [MEASURE_AUC] = {"auc", "audit AUC %", 100},
    [MEASURE_MISMATCH_RATE] = {"mismatch_rate", "est. rate %", 100},
    [MEASURE_SECONDS] = {"seconds", "seconds", 1},
};

typedef struct spread {
    double mean;
    double deviation; /* of a sample, so NaN for one run */
} spread;

static spread spread_of(const trial *trials, size_t runs, int which)
{
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < runs; i++)
        mean += trials[i].measures[which] / (double)runs;
    for (size_t i = 0; i < runs; i++)
        squares += pow(trials[i].measures[which] - mean, 2);
    return (spread){mean, runs > 1 ? sqrt(squares / (double)(runs - 1)) : NAN};
}

void evaluation_print_heading(void)
{
    printf("mismatch corrupt");
    for (int m = 0; m < MEASURE_COUNT; m++)
        printf("%*s", CELL_WIDTH, columns[m].heading);
    putchar('\n');
}

void evaluation_print_row(const trial *trials, size_t runs)
{
    printf("%8g %7g", trials->level.mismatch, trials->level.corrupt);
    for (int m = 0; m < MEASURE_COUNT; m++) {
        spread value = spread_of(trials, runs, m);
        double scale = columns[m].printed_scale;
        g_autoptr(GString) cell = g_string_new("-");
        if (!isnan(value.mean))
            g_string_printf(cell, "%.1f", scale * value.mean);
        if (!isnan(value.deviation))
            g_string_append_printf(cell, " +-%.1f", scale * value.deviation);
        printf(" %*s", CELL_WIDTH - 1, cell->str);
    }
    putchar('\n');
    fflush(stdout);
}

static bool write_table(output_folder *folder, const trial *trials, size_t count, size_t runs,
                        GError **error)
{
    FILE *stream = folder_begin(folder, EVALUATION_TABLE_FILE, error);
    if (!stream)
        return false;
    fputs("mismatch,corrupt,runs", stream);
    for (int m = 0; m < MEASURE_COUNT; m++)
        fprintf(stream, ",%s_mean,%s_std", columns[m].key, columns[m].key);
    fputc('\n', stream);
    for (const trial *first = trials; first < trials + count; first += runs) {
        fprintf(stream, "%g,%g,%zu", first->level.mismatch, first->level.corrupt, runs);
        for (int m = 0; m < MEASURE_COUNT; m++) {
            spread value = spread_of(first, runs, m);
            write_number_cell(stream, value.mean);
            write_number_cell(stream, value.deviation);
        }
        fputc('\n', stream);
    }
    return folder_end(folder, error);
}

static json_t *trial_json(const trial *run)
{
    json_t *object = json_pack("{s:f, s:f, s:I}", "mismatch", run->level.mismatch, "corrupt",
                               run->level.corrupt, "seed", (json_int_t)run->seed);
    for (int m = 0; m < MEASURE_COUNT; m++)
        json_object_set_new(object, columns[m].key, number_json(run->measures[m], 6));
    json_object_set(object, "settings", run->settings);
    return object;
}

bool evaluation_publish(const job *work, const trial *trials, size_t count, size_t runs,
                        GError **error)
{
    json_auto_t *record = job_json(work);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, trial_json(&trials[i]));
    json_object_set_new(record, "runs", list);
    summary_close(record, work);
    return write_table(work->folder, trials, count, runs, error) &&
           write_json(work->folder, EVALUATION_FILE, record, error) &&
           folder_commit(work->folder, error);
}
