/* clusters.csv, pairs.csv and markers.csv. */
#ifndef OUTPUT_TABLES_H
#define OUTPUT_TABLES_H

#include "output/folder.h"
#include "run/findings.h"

#define CLUSTERS_FILE "clusters.csv"
#define PAIRS_FILE    "pairs.csv"
#define MARKERS_FILE  "markers.csv"

bool write_clusters(output_folder *folder, const dataset *input, const findings *found,
                    GError **error);
bool write_pairs(output_folder *folder, const dataset *input, const findings *found,
                 GError **error);
bool write_markers(output_folder *folder, const dataset *input, const findings *found,
                   int32_t clusters, GError **error);

/* A comma and then the number, or nothing for a NaN. */
void write_number_cell(FILE *stream, double value);

#endif
