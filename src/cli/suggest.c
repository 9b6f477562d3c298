#include "cli/suggest.h"

#include <string.h>

enum {
    LONGEST_NAME = 40
};

/* The fewest insertions, deletions, replacements and swaps of neighbours from `a` to `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME);
    size_t columns = strnlen(b, LONGEST_NAME);
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= LONGEST_NAME; i++)
        edits[i][0] = edits[0][i] = i;
    for (size_t i = 1; i <= rows; i++)
        for (size_t j = 1; j <= columns; j++) {
            size_t best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[rows][columns];
}

/* A name is near if a third of its letters or fewer differ, or if one name starts the other. */
static const char *nearest(const char *typed, const char *const *known)
{
    typed += strspn(typed, "-");
    const char *best = NULL;
    size_t fewest = G_MAXSIZE;
    for (; *known && *typed; known++) {
        const char *name = *known + strspn(*known, "-");
        size_t edits = edit_distance(typed, name);
        bool near = edits <= (strlen(name) + 1) / 3 || g_str_has_prefix(name, typed) ||
                    g_str_has_prefix(typed, name);
        if (near && edits < fewest) {
            best = *known;
            fewest = edits;
        }
    }
    return best;
}

bool fail_unknown(GError **error, const char *kind, const char *typed, const char *const *known,
                  const char *lister)
{
    const char *guess = nearest(typed, known);
    if (guess)
        return FAIL_USAGE(error, "unknown %s '%s'; did you mean '%s'?", kind, typed, guess);
    return FAIL_USAGE(error, "unknown %s '%s'; `%s` lists them", kind, typed, lister);
}
