/* clusters.csv, pairs.csv and markers.csv. */
#ifndef OUTPUT_TABLES_H
#define OUTPUT_TABLES_H

#include "files/folder.h"
#include "run/findings.h"

bool write_levels(output_folder *folder, const dataset *input, const findings *found,
                  const corregen_model_info *model, GError **error);
bool write_clusters(output_folder *folder, const dataset *input, const findings *found,
                    const corregen_model_info *model, GError **error);
/* The partners are rows of `others`. */
bool write_pairs(output_folder *folder, const dataset *input, const dataset *others,
                 const findings *found, GError **error);
bool write_markers(output_folder *folder, const dataset *input, const findings *found,
                   int32_t clusters, GError **error);

/* A comma and then the number, or nothing for a NaN. */
void write_number_cell(FILE *stream, double value);

#endif
