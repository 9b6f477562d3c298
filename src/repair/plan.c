#include "repair/plan.h"

#include "repair/pair_list.h"
#include "run/findings.h"

#include <inttypes.h>

typedef struct planner {
    repair_plan *plan;
    id_index samples;
    id_index partners;
    corregen_results found;
    uint8_t *accepted; /* NULL for all */
} planner;

static void planner_clear(planner *p)
{
    id_index_clear(&p->samples);
    id_index_clear(&p->partners);
    g_free(p->found.partner);
    g_free(p->found.finding);
    g_free(p->found.at_fault);
    g_free(p->found.change_group);
    g_free(p->accepted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(planner, planner_clear)

static int64_t pair_count(const planner *p)
{
    return p->plan->samples->rows * p->plan->views;
}

static bool refuse_line(const pair_list *list, int64_t row, pair_column column, const char *fault,
                        GError **error)
{
    return FAIL(error, "line %" PRId64 ": \"%.40s\" %s", list->cells.records[row].line,
                pair_list_text(list, row, column), fault);
}

/* The pair that a line is about, and the partner that it names. */
static bool locate(const planner *p, const pair_list *list, int64_t row, int64_t *at,
                   int64_t *partner, GError **error)
{
    const char *named = pair_list_text(list, row, PAIR_PARTNER);
    const int64_t sample = id_index_find(&p->samples, pair_list_text(list, row, PAIR_ID));
    const int64_t view = pair_list_number(list, row, PAIR_VIEW, p->plan->views - 1);
    *partner = *named ? id_index_find(&p->partners, named) : -1;
    *at = sample * p->plan->views + view;
    if (sample < 0 || (*named && *partner < 0))
        return refuse_line(list, row, sample < 0 ? PAIR_ID : PAIR_PARTNER,
                           "is no sample of these files", error);
    return view > 0 ||
           refuse_line(list, row, PAIR_VIEW, "is not the number of a later view", error);
}

static bool take_findings(const planner *p, const pair_list *list, GError **error)
{
    const corregen_results *found = &p->found;
    for (int64_t row = 1; row < list->cells.rows; row++) {
        int64_t at = 0;
        int64_t partner = 0;
        if (!locate(p, list, row, &at, &partner, error))
            return false;
        if (found->finding[at] >= 0)
            return refuse_line(list, row, PAIR_ID, "comes twice", error);
        const char *name = pair_list_text(list, row, PAIR_FINDING);
        for (int32_t finding = 0; corregen_finding_name(finding); finding++)
            found->finding[at] =
                g_str_equal(name, corregen_finding_name(finding)) ? finding : found->finding[at];
        if (found->finding[at] < 0)
            return refuse_line(list, row, PAIR_FINDING, "is no finding", error);
        found->partner[at] = partner;
        found->at_fault[at / p->plan->views] =
            (int32_t)pair_list_number(list, row, PAIR_AT_FAULT, p->plan->views - 1);
        found->change_group[at] = pair_list_number(list, row, PAIR_GROUP, pair_count(p));
    }
    return list->cells.rows - 1 == pair_count(p) - p->plan->samples->rows ||
           FAIL(error, "it lacks lines: the audit wrote one for each pair");
}

static bool read_findings(planner *p, const char *path, GError **error)
{
    const int64_t pairs = pair_count(p);
    g_auto(pair_list) list = {0};
    p->found = (corregen_results){
        sizeof p->found, .partner = g_new(int64_t, pairs), .finding = g_new(int32_t, pairs),
        .at_fault = g_new0(int32_t, pairs), .change_group = g_new(int64_t, pairs)};
    for (int64_t at = 0; at < pairs; at++)
        p->found.partner[at] = p->found.change_group[at] = p->found.finding[at] = -1;
    return pair_list_read(&list, path, error) &&
           (take_findings(p, &list, error) || FAIL_WITHIN(error, path));
}

static bool is_proposed(const planner *p, int64_t at, int64_t partner)
{
    return p->found.partner[at] == partner && is_accused(p->found.finding[at]);
}

/* A line without an id stands for its whole group, which was too large for the report to list. */
static bool take_decisions(const planner *p, const pair_list *list, GError **error)
{
    g_autofree bool *whole_groups = g_new0(bool, pair_count(p) + 1);
    for (int64_t row = 1; row < list->cells.rows; row++) {
        const int64_t group = pair_list_number(list, row, PAIR_GROUP, pair_count(p));
        int64_t at = 0;
        int64_t partner = 0;
        if (!*pair_list_text(list, row, PAIR_ID) && group >= 0) {
            whole_groups[group] = true;
            continue;
        }
        if (!locate(p, list, row, &at, &partner, error))
            return false;
        if (!is_proposed(p, at, partner))
            return refuse_line(list, row, PAIR_ID,
                               "has a change that this audit did not propose; are these the "
                               "decisions of another run?",
                               error);
        p->accepted[at] = 1;
    }
    for (int64_t at = 0; at < pair_count(p); at++)
        p->accepted[at] |=
            p->found.change_group[at] >= 0 && whole_groups[p->found.change_group[at]];
    return true;
}

static bool read_decisions(planner *p, const char *path, GError **error)
{
    g_auto(pair_list) list = {0};
    p->accepted = g_new0(uint8_t, pair_count(p));
    return pair_list_read(&list, path, error) &&
           (take_decisions(p, &list, error) || FAIL_WITHIN(error, path));
}

/* A known pair needs no decision. */
static void pair_piles(const planner *p)
{
    for (int64_t at = 1; at < pair_count(p); at += 2) {
        const bool declined =
            p->accepted && !p->accepted[at] && p->found.finding[at] == CORREGEN_PAIR_MOVED;
        p->plan->sources[at - 1] = at / 2;
        p->plan->sources[at] = declined ? -1 : p->found.partner[at];
    }
}

bool repair_plan_make(repair_plan *plan, const char *pairs, const char *decisions, GError **error)
{
    const bool of_piles = plan->partners != plan->samples;
    plan->views = of_piles ? 2 : plan->samples->view_count;
    g_auto(planner) p = {.plan = plan};
    plan->sources = g_new(int64_t, pair_count(&p));
    plan->unpaired = g_new0(bool, plan->samples->rows);
    if (!id_index_init(&p.samples, plan->samples, error) ||
        !id_index_init(&p.partners, plan->partners, error) || !read_findings(&p, pairs, error) ||
        (decisions && !read_decisions(&p, decisions, error)))
        return false;
    if (of_piles) {
        pair_piles(&p);
        return true;
    }
    if (!library_ok(corregen_plan_repair(&p.found, plan->samples->rows, plan->views, p.accepted,
                                         NULL, plan->sources),
                    error))
        return FAIL_WITHIN(error, decisions ? decisions : pairs);
    for (int64_t at = 0; at < pair_count(&p); at++)
        plan->unpaired[at / plan->views] |=
            p.found.finding[at] == CORREGEN_PAIR_ABSENT && plan->sources[at] == at / plan->views;
    return true;
}

void repair_plan_clear(repair_plan *plan)
{
    g_free(plan->sources);
    g_free(plan->unpaired);
}
