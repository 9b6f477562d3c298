#include "output/tables.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static bool is_decimal_number(const char *text)
{
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return !*end && !text[strspn(text, G_CSET_DIGITS "+-.eE")];
}

static bool spreadsheet_would_run(const char *id)
{
    return *id && strchr("=+-@\t\r", *id) && !is_decimal_number(id);
}

static void write_id(FILE *stream, const dataset *input, int64_t row)
{
    dataset_id_buffer buffer;
    const char *id = dataset_id(input, row, &buffer);
    g_autofree char *guarded = spreadsheet_would_run(id) ? g_strconcat("'", id, NULL) : NULL;
    const char *text = guarded ? guarded : id;
    /* Semicolons and tabs too: some spreadsheets split on them. */
    if (strpbrk(text, ",;\"\t\r\n "))
        csv_fwrite(stream, text, strlen(text));
    else
        fputs(text, stream);
}

void write_number_cell(FILE *stream, double value)
{
    fputc(',', stream);
    if (!isnan(value))
        fprintf(stream, "%.7g", value);
}

bool write_clusters(output_folder *folder, const dataset *input, const findings *found,
                    GError **error)
{
    FILE *stream = folder_begin(folder, CLUSTERS_FILE, error);
    if (!stream)
        return false;
    fputs("id,cluster,confidence\n", stream);
    for (int64_t row = 0; row < found->rows && !ferror(stream); row++) {
        write_id(stream, input, row);
        fputc(',', stream);
        if (found->results.cluster[row] >= 0)
            fprintf(stream, "%d", found->results.cluster[row]);
        write_number_cell(stream, found->results.confidence[row]);
        fputc('\n', stream);
    }
    return folder_end(folder, error);
}

bool write_pairs(output_folder *folder, const dataset *input, const findings *found, GError **error)
{
    FILE *stream = folder_begin(folder, PAIRS_FILE, error);
    if (!stream)
        return false;
    fputs("id,view,match_probability,best_partner,unalignable\n", stream);
    for (int64_t row = 0; row < found->rows && !ferror(stream); row++)
        for (int32_t view = 1; view < found->views; view++) {
            pair_audit pair = findings_pair(found, row, view);
            write_id(stream, input, row);
            fprintf(stream, ",%d", view);
            write_number_cell(stream, pair.match_probability);
            fputc(',', stream);
            if (pair.best_partner >= 0)
                write_id(stream, input, pair.best_partner);
            write_number_cell(stream, pair.unalignable);
            fputc('\n', stream);
        }
    return folder_end(folder, error);
}
