/* The names of a model's columns, by which the columns of new data are found. */
#ifndef CG_MODEL_FEATURES_H
#define CG_MODEL_FEATURES_H

#include "storage/archive.h"

/* Of one view; all zero if it has none. */
typedef struct cg_feature_names {
    cg_bytes text; /* the names in turn, each with its terminator */
    const char **names;
} cg_feature_names;

/* Of a cg_model_file. */
cg_fields cg_feature_name_fields;

corregen_status cg_copy_feature_names(const corregen_model *original, corregen_model *copy);

#endif
