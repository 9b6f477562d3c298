#include "input/formats/text/cell.h"

#include "input/formats/text/number.h"
#include "input/formats/text/vector.h"

#include <stddef.h>

cell_kind cell_kind_of(const char *text)
{
    if (number_parse(text, '.', NULL) || number_parse(text, ',', NULL))
        return number_is_whole(text) ? CELL_WHOLE : CELL_REAL;
    if (number_is_missing(text))
        return CELL_MISSING;
    return vector_length(text) > 0 ? CELL_REAL : CELL_TEXT;
}
