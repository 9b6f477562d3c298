#include "files/names.h"
#include "repair/mended.h"

#include <inttypes.h>

bool write_order(const mended *self, output_folder *folder, GError **error)
{
    FILE *stream = folder_begin(folder, self->names->pdata[0], error);
    if (!stream)
        return false;
    fputs("id,row\n", stream);
    for (guint line = 0; line < self->rows->len; line++) {
        const mended_row row = mended_row_at(self, line);
        dataset_id_buffer number;
        write_name(stream, dataset_id(self->samples, row.sample, &number));
        fputc(',', stream);
        if (row.source >= 0)
            fprintf(stream, "%" PRId64, row.source);
        fputc('\n', stream);
    }
    return folder_end(folder, error);
}
