/* What every format's reader is given, and the readers. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "input/contents.h"
#include "input/options.h"
#include "input/table.h"

typedef struct reader {
    const input_options *options;
    GPtrArray *tables;   /* of every file so far */
    GPtrArray *warnings; /* likewise */
    GHashTable *found;   /* the columns and variables named in the options that some file had */

    const char *path;
    bool wants_labels;    /* this is the file of --labels */
    bool labels_are_wide; /* --label-column picked a column of that file, which is no view */
    int64_t label_count;  /* the rows of that file, or 0 */
} reader;

void reader_init(reader *self, const input_options *options);
void reader_clear(reader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

/* Adds the tables of a file in any format. Errors start with the path. */
bool reader_read(reader *self, const char *path, GError **error);

/* A new table of the current file; `part` names it within the file, or is NULL. */
table *reader_add_table(reader *self, const char *part, const char *format);
void reader_warn(reader *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

void reader_mark_found(reader *self, const char *option, const char *value);
bool reader_has_found(const reader *self, const char *option, const char *value);

/* Each may take the contents or free them. */
bool npy_read(reader *self, buffer *contents, GError **error);
bool matrix_market_read(reader *self, buffer *contents, GError **error);
bool delimited_read(reader *self, buffer *contents, GError **error);
bool mat_read(reader *self, file_format format, GError **error);

#endif
