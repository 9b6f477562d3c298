/* What to say about a mistyped name. */
#ifndef CLI_SUGGEST_H
#define CLI_SUGGEST_H

#include "support/error.h"

/* Sets a usage error that offers the nearest of the NULL-terminated `known` names or, if none is
 * near, the command `lister` that prints them. Returns false. */
bool fail_unknown(GError **error, const char *kind, const char *typed, const char *const *known,
                  const char *lister);

#endif
