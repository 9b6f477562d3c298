/* The parts of the page's data, one file each. page/data.js describes their layout. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "files/json.h"
#include "report/selection.h"

/* Whole thousandths are shorter than fractions. NaN is -1. */
json_t *share_json(double share);

json_t *suspects_json(const report_sources *sources, const selection *chosen);
json_t *samples_json(const report_sources *sources, const selection *chosen);
json_t *markers_json(const report_sources *sources, const selection *chosen);
json_t *labels_json(const report_sources *sources, const selection *chosen);
json_t *training_json(const history *past, const findings *found);

/* NULL if the embedding cannot be read or searched. */
json_t *map_json(const report_sources *sources, const selection *chosen, GError **error);

#endif
