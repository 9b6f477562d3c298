/* The one description of every setting. It drives the setters, the files and the docs. */
#ifndef CG_CORE_SETTINGS_TABLE_H
#define CG_CORE_SETTINGS_TABLE_H

#include "core/settings.h"

typedef enum cg_setting_shape {
    CG_SCALAR,
    CG_LIST_OF_LAYERS,
    CG_LIST_OF_VIEWS
} cg_setting_shape;

typedef struct cg_setting_entry {
    const char *key;
    size_t offset; /* in cg_settings */
    const char *choices;
    double minimum;
    double maximum;
    const char *compact; /* the default */
    const char *paper;   /* NULL where it is the default too */
    const char *help;
    corregen_setting_type type;
    cg_setting_shape shape;
    bool runtime;
    bool may_be_off; /* a number, for which "off" stands for NaN */
} cg_setting_entry;

extern const cg_setting_entry cg_setting_table[];
extern const int cg_setting_count;

#endif
