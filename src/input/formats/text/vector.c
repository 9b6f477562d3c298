#include "input/formats/text/vector.h"

#include "input/formats/text/number.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum {
    MAX_ITEM_BYTES = 64
};

static const char GAPS[] = ", \t\r\n";
static const char ELLIPSIS[] = "...";

/* A longer opening comes before one that it starts with. */
static const struct {
    const char *opening, *closing;
    bool has_arguments; /* such as ", dtype=float32)" after the closing */
} FORMS[] = {
    {"[[", "]]", false},       {"[", "]", false},        {"{", "}", false},
    {"c(", ")", false},        {"array([[", "]]", true}, {"array([", "]", true},
    {"tensor([[", "]]", true}, {"tensor([", "]", true},
};

/* Finds what lies between the brackets. */
static bool find_items(const char *cell, const char **start, const char **end)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++) {
        if (*cell != *FORMS[i].opening || !g_str_has_prefix(cell, FORMS[i].opening))
            continue;
        *start = cell + strlen(FORMS[i].opening);
        *end = strstr(*start, FORMS[i].closing);
        return *end && (FORMS[i].has_arguments ? g_str_has_suffix(cell, ")")
                                               : g_str_equal(*end, FORMS[i].closing));
    }
    return false;
}

/* A list of NumPy's scalars is printed as [np.float32(1.5), ...]. */
static bool parse_item(char *item, double *value)
{
    char *opening = g_str_has_prefix(item, "np.") ? strchr(item, '(') : NULL;
    if (opening && g_str_has_suffix(item, ")")) {
        item[strlen(item) - 1] = '\0';
        item = opening + 1;
    }
    if (value)
        *value = NAN;
    return number_parse(item, '.', value) || number_is_missing(item) || g_str_equal(item, ELLIPSIS);
}

/* Counts the items, and stores as many as there is room for. 0 if one is no number. */
static int64_t scan(const char *cell, double *values, int64_t room)
{
    const char *next = NULL;
    const char *end = NULL;
    if (!find_items(cell, &next, &end))
        return 0;
    int64_t count = 0;
    for (next += strspn(next, GAPS); next < end; next += strspn(next, GAPS), count++) {
        size_t length = strcspn(next, GAPS);
        length = MIN(length, (size_t)(end - next));
        char item[MAX_ITEM_BYTES + 1] = "";
        memcpy(item, next, MIN(length, MAX_ITEM_BYTES));
        if (length > MAX_ITEM_BYTES || !parse_item(item, count < room ? &values[count] : NULL))
            return 0;
        next += length;
    }
    return count;
}

int64_t vector_length(const char *cell)
{
    int64_t count = scan(cell, NULL, 0);
    return count > 1 ? count : 0;
}

bool vector_parse(const char *cell, double *values, int64_t length)
{
    return !vector_is_shortened(cell) && scan(cell, values, length) == length;
}

bool vector_is_shortened(const char *cell)
{
    return strstr(cell, ELLIPSIS) != NULL;
}
