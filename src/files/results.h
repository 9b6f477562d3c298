/* The files that each command writes. */
#ifndef FILES_RESULTS_H
#define FILES_RESULTS_H

#include "support/error.h"

#define MODEL_FILE            "model.corregen"
#define LEVELS_FILE           "levels.csv"
#define MARKERS_FILE          "markers.csv"
#define EMBEDDING_FILE        "embedding.npy"
#define CLUSTERS_FILE         "clusters.csv"
#define PAIRS_FILE            "pairs.csv"
#define REPORT_FILE           "report.html"
#define SUMMARY_FILE          "summary.json"
#define REPAIR_FILE           "repair.json"
#define EVALUATION_TABLE_FILE "evaluation.csv"
#define EVALUATION_FILE       "evaluation.json"

/* In the order of their replacement, and ending in NULL. The last is the run's record: it names the
 * command, and if it is new, so are all the others. */
const char *const *result_files(const char *command);

/* Fails if the command would replace a file that no run wrote, or leave some of another command's
 * results beside its own. */
bool results_check_folder(const char *folder, const char *command, GError **error);

/* Fails if one of `names`, which end in NULL, would replace a file that no repair wrote. */
bool results_check_repair(const char *folder, const char *const *names, GError **error);

#endif
