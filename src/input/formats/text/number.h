/* Numbers as tables spell them, with either decimal mark and in any locale. */
#ifndef INPUT_FORMATS_TEXT_NUMBER_H
#define INPUT_FORMATS_TEXT_NUMBER_H

#include <stdbool.h>

/* `mark` is '.' or ','; the other may group thousands. `value` may be NULL. */
bool number_parse(const char *text, char mark, double *value);

/* Digits alone, TRUE or FALSE. `text` is a number. */
bool number_is_whole(const char *text);

/* Empty, NA, NaN and the like. */
bool number_is_missing(const char *text);

#endif
