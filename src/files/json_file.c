/* Apart from json.c, which the Python package's report links without the folder. */
#include "files/json.h"

bool write_json(output_folder *folder, const char *name, const json_t *value, GError **error)
{
    FILE *stream = folder_begin(folder, name, error);
    if (!stream)
        return false;
    bool dumped = json_dumpf(value, stream, JSON_INDENT(2) | JSON_DIGITS) == 0;
    fputc('\n', stream);
    return folder_end(folder, error) && (dumped || FAIL(error, "out of memory for %s", name));
}
