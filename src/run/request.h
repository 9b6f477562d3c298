/* The settings that a command line asks for. */
#ifndef RUN_REQUEST_H
#define RUN_REQUEST_H

#include "cli/arguments.h"
#include "support/library.h"

typedef struct request {
    corregen_settings *settings;
    const char *preset;
    GHashTable *given; /* the keys that --set or an option such as -k named */
} request;

/* Applies a frozen preset. `auto` needs the data, so it waits for training. */
bool request_init(request *asked, const arguments *args, GError **error);
void request_clear(request *asked);

bool request_gives(const request *asked, const char *key);
bool request_leaves_to_auto(const request *asked, const char *key);

/* Whether a setting says how to compute rather than what, so that a saved run does not fix it. */
bool setting_is_about_the_machine(const char *key);
bool setting_is_read_by_audit(const char *key);

/* Refuses a setting that an audit or a match would ignore. */
bool request_check_for_audit(const request *asked, GError **error);

#endif
