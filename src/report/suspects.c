/* The accused pairs among the listed samples, the other samples that they name, and their groups.
 */
#include "report/figures.h"
#include "report/notes.h"

#include <math.h>

/* Of the changes that hold only together. */
typedef struct group_tally {
    int64_t pairs;
    int64_t moved;
    double sureness; /* summed over the moves */
    float least_sure;
    bool listed;
} group_tally;

typedef struct lister {
    const report_sources *sources;
    GArray *others;     /* their rows */
    GHashTable *places; /* of those in `others`, plus one */
    GArray *groups;
} lister;

static json_int_t place_of(const lister *l, int64_t row)
{
    if (row < 0)
        return -1;
    if (!g_hash_table_contains(l->places, GSIZE_TO_POINTER(row))) {
        g_array_append_val(l->others, row);
        g_hash_table_insert(l->places, GSIZE_TO_POINTER(row), GUINT_TO_POINTER(l->others->len));
    }
    return (json_int_t)GPOINTER_TO_UINT(g_hash_table_lookup(l->places, GSIZE_TO_POINTER(row))) - 1;
}

static void tally_groups(const lister *l)
{
    const findings *found = l->sources->found;
    for (int64_t at = 0; at < found->rows * found->views; at++) {
        const int64_t group = at % found->views > 0 ? found->results.change_group[at] : -1;
        if (group < 0)
            continue;
        g_array_set_size(l->groups, MAX(l->groups->len, (guint)group + 1));
        group_tally *tally = &g_array_index(l->groups, group_tally, group);
        tally->pairs += is_accused(found->results.finding[at]);
        if (found->results.finding[at] != CORREGEN_PAIR_MOVED)
            continue;
        const float sureness = found->results.partner_probability[at];
        tally->least_sure = tally->moved++ == 0 ? sureness : fminf(tally->least_sure, sureness);
        tally->sureness += sureness;
    }
}

static json_t *groups_json(const lister *l)
{
    json_t *groups = json_array();
    for (guint group = 0; group < l->groups->len; group++) {
        const group_tally *t = &g_array_index(l->groups, group_tally, group);
        if (t->listed)
            json_array_append_new(groups,
                                  json_pack("[i, I, I, o, o]", (int)group, (json_int_t)t->pairs,
                                            (json_int_t)t->moved, share_json(t->least_sure),
                                            share_json(t->sureness / (double)t->moved)));
    }
    return groups;
}

static json_t *suspect_json(const lister *l, int64_t sample, int64_t row, int32_t view)
{
    const pair_audit pair = findings_pair(l->sources->found, row, view);
    const pair_rival rival = findings_rival(l->sources->found, row, view);
    if (pair.change_group >= 0)
        g_array_index(l->groups, group_tally, pair.change_group).listed = true;
    const json_int_t partner = place_of(l, pair.partner);
    const json_int_t related = place_of(l, pair.related);
    return json_pack("[I, i, I, i, I, o, I, I, o, I]", (json_int_t)sample, view, (json_int_t)row,
                     (int)pair.cause, partner, share_json(pair.partner_probability), related,
                     place_of(l, rival.row), share_json(rival.probability),
                     (json_int_t)pair.change_group);
}

json_t *suspects_json(const report_sources *sources, const selection *chosen)
{
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) groups = g_array_new(false, true, sizeof(group_tally));
    const lister l = {sources, others, places, groups};
    tally_groups(&l);
    json_t *pairs = json_array();
    for (int64_t i = 0; i < chosen->count; i++)
        for (int32_t view = 1; view < sources->found->views; view++)
            if (is_accused(findings_pair(sources->found, chosen->rows[i], view).finding))
                json_array_append_new(pairs, suspect_json(&l, i, chosen->rows[i], view));
    return json_pack("{s:o, s:o, s:o}", "pairs", pairs, "groups", groups_json(&l), "others",
                     described_json(sources, sources->partners,
                                    (const int64_t *)(void *)others->data, others->len));
}
