/* A dataset as a source for the library, where some of its views stay on the disk. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "input/dataset.h"

/* NULL if the view is in memory, or cannot be read. */
void *stream_read_rows(const dataset_view *view, const int64_t *rows, int64_t count);

/* Sets the dataset's `stream`. */
bool stream_open(dataset *data, corregen_data **opened, GError **error);
void stream_free(struct stream *self);

#endif
