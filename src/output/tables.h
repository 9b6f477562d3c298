/* clusters.csv and pairs.csv. */
#ifndef OUTPUT_TABLES_H
#define OUTPUT_TABLES_H

#include "output/folder.h"
#include "run/findings.h"

#define CLUSTERS_FILE "clusters.csv"
#define PAIRS_FILE    "pairs.csv"

bool write_clusters(output_folder *folder, const dataset *input, const findings *found,
                    GError **error);
bool write_pairs(output_folder *folder, const dataset *input, const findings *found,
                 GError **error);

/* A comma and then the number, or nothing for a NaN. */
void write_number_cell(FILE *stream, double value);

#endif
