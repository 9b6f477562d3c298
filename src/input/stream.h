/* A dataset as a source for the library, where some of its views stay on the disk. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "input/dataset.h"

/* Sets the dataset's `stream`. */
bool stream_open(dataset *data, corregen_data **opened, GError **error);
void stream_free(struct stream *self);

#endif
