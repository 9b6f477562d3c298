/* What a format is, and what its reader is given. */
#ifndef INPUT_READER_READER_H
#define INPUT_READER_READER_H

#include "input/reader/file.h"
#include "input/reader/option_values.h"
#include "input/table/table.h"

typedef struct reader {
    const input_options *options;
    GPtrArray *tables;   /* of every file so far */
    GPtrArray *warnings; /* likewise */
    GHashTable *found;   /* the columns and variables named in the options that some file had */
    GHashTable *offers;  /* for an option, the names that it could take, as one line */

    const char *path;
    bool wants_labels;    /* this file holds no view */
    bool wants_batches;   /* and its labels are batches */
    bool wants_notes;     /* or it is that of --samples */
    bool labels_are_wide; /* --label-column picked a column of that file, which is no view */
    int64_t label_count;  /* the rows of that file, or 0 */
} reader;

void reader_init(reader *self, const input_options *options);
void reader_clear(reader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

/* A new table of the current file; `part` names it within the file, or is NULL. */
table *reader_add_table(reader *self, const char *part, const char *format);
void reader_warn(reader *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether --views leaves out the view that would be added next. */
bool reader_skips_next_view(const reader *self);

void reader_mark_found(reader *self, const char *option, const char *value);
bool reader_has_found(const reader *self, const char *option, const char *value);

/* Notes the names that a file has for an option, for the message about one that no file has. */
void reader_offer(reader *self, const char *option, char *const *names);

/* Whether a column of this name is what a file without views is read for. */
bool reader_seeks_column(const reader *self, const char *name);

/* Refuses a file without views in which that column was not found. `columns` may be NULL. */
bool reader_ask_for_column(const reader *self, const char *columns, GError **error);

/* Whether the views' files, and not that of --labels, should go without ids. */
bool reader_skips_ids(const reader *self);

typedef struct file_format {
    /* By its first bytes, as names cannot be trusted. */
    bool (*recognises)(const input_file *file);
    /* Adds the file's tables. */
    bool (*read)(reader *input, input_file *file, GError **error);
    /* What to say of a file with this extension that no format recognises. Both may be NULL. */
    const char *extension;
    const char *mismatch;
} file_format;

#endif
