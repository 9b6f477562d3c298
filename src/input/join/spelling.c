#include "input/join/spelling.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

enum {
    LEAST_BARCODE_BASES = 4
};

/* ---- What is ignored ------------------------------------------------------------------------ */

static void replace(GString *id, char *text)
{
    g_string_assign(id, text);
    g_free(text);
}

/* This also makes a no-break space an ordinary one. */
static void compose_and_trim(GString *id)
{
    if (!g_str_is_ascii(id->str))
        replace(id, g_utf8_normalize(id->str, -1, G_NORMALIZE_NFKC));
    g_string_truncate(id, strlen(g_strstrip(id->str)));
}

/* R's make.names puts it before a name that does not start with a letter. */
static void drop_leading_x(GString *id)
{
    if (g_ascii_toupper(id->str[0]) == 'X' &&
        (g_ascii_isdigit(id->str[1]) || g_ascii_ispunct(id->str[1])))
        g_string_erase(id, 0, 1);
}

/* A spreadsheet makes 7 of 007, and pandas 7.0. */
static void plain_number(GString *id)
{
    size_t digits = strspn(id->str, DIGITS);
    if (digits == 0 || (id->str[digits] && !g_str_equal(id->str + digits, ".0")))
        return;
    g_string_truncate(id, digits);
    size_t zeros = strspn(id->str, "0");
    g_string_erase(id, 0, (gssize)MIN(zeros, digits - 1));
}

static void fold_case(GString *id)
{
    if (g_str_is_ascii(id->str))
        g_string_ascii_down(id);
    else
        replace(id, g_utf8_casefold(id->str, -1));
}

static void punctuation_to_dots(GString *id)
{
    for (char *at = id->str; *at; at++)
        if (g_ascii_ispunct(*at) || *at == ' ')
            *at = '.';
}

/* Only -1 goes, since other numbers tell the wells of a merged run apart. */
static void drop_first_well(GString *id)
{
    size_t bases = strspn(id->str, "ACGTacgt");
    if (bases >= LEAST_BARCODE_BASES && g_ascii_ispunct(id->str[bases]) &&
        g_str_equal(id->str + bases + 1, "1"))
        g_string_truncate(id, bases);
}

static const struct {
    void (*apply)(GString *id);
    const char *difference;
} RULES[] = {
    {compose_and_trim, "spaces or the Unicode form of a letter"},
    {drop_leading_x, "an X in front, which R adds to names"},
    {plain_number, "leading zeros or a final .0"},
    {fold_case, "letter case"},
    {punctuation_to_dots, "punctuation, which R turns into dots"},
    {drop_first_well, "the -1 after a barcode"},
};

#define ALL_RULES ((1U << G_N_ELEMENTS(RULES)) - 1)

/* ---- Keys ----------------------------------------------------------------------------------- */

/* `rules` has a bit for each of RULES. */
static char *key_under(const char *id, unsigned rules)
{
    GString *key = g_string_new(id);
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++)
        if (rules & 1U << i)
            RULES[i].apply(key);
    return g_string_free(key, FALSE);
}

char *spelling_key(const char *id)
{
    return key_under(id, ALL_RULES);
}

GHashTable *spelling_index(const char *const *names, int64_t count)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int64_t i = count - 1; i >= 0; i--)
        g_hash_table_insert(index, spelling_key(names[i]), (void *)names[i]);
    return index;
}

const char **spelling_keys(table *part, GError **error)
{
    const char **keys = table_allocate(part, part->matrix.rows, sizeof *keys, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t row = 0; keys && row < part->matrix.rows; row++) {
        g_autofree char *key = spelling_key(part->ids[row]);
        const char *earlier = g_hash_table_lookup(seen, key);
        if (earlier) {
            error_set(error, TOOL_ERROR_FAILED,
                      "%s has both \"%.40s\" and \"%.40s\", which --loose-ids cannot tell apart",
                      part->name, earlier, part->ids[row]);
            return NULL;
        }
        keys[row] = g_string_chunk_insert(part->strings, key);
        g_hash_table_insert(seen, (void *)keys[row], (void *)part->ids[row]);
    }
    return keys;
}

/* Names the rules that are left when each that the match can do without has been dropped. */
char *spelling_difference(const char *one, const char *other)
{
    GString *text = g_string_new(NULL);
    unsigned needed = ALL_RULES;
    for (size_t i = G_N_ELEMENTS(RULES); i-- > 0;) {
        unsigned fewer = needed & ~(1U << i);
        g_autofree char *one_key = key_under(one, fewer);
        g_autofree char *other_key = key_under(other, fewer);
        if (g_str_equal(one_key, other_key))
            needed = fewer;
        else
            g_string_append_printf(text, "%s%s", text->len ? ", and in " : "", RULES[i].difference);
    }
    return g_string_free(text, FALSE);
}
