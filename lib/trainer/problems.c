#include "trainer/problems.h"

#include "core/error.h"
#include "core/numbers.h"
#include "trainer/schedule.h"
#include "trainer/trust.h"

void cg_problems_allocate(corregen_trainer *trainer, int view)
{
    cg_arena *arena = &trainer->arena;
    cg_view_state *v = &trainer->views[view];
    const int64_t rows = trainer->max_batch;
    cg_objective_allocate(&v->objective, &trainer->view_device, cg_trainer_values(trainer), rows,
                          arena);
    for (cg_problem *problem = v->problems; problem <= v->problems + trainer->partners; problem++) {
        problem->pairs = CG_NEW(arena, int32_t, rows);
        problem->trust = CG_NEW(arena, float, rows);
        problem->similarity = CG_NEW_TABLE(arena, float, rows, rows);
        problem->shown.q = CG_NEW_TABLE(arena, float, rows, rows);
    }
}

/* The views sit in a random circle, and each takes those after it as its partners. So every view
 * gives its keys as often as it takes others', and every ordered pair is equally likely. */
static void draw_partners(corregen_trainer *trainer)
{
    const int views = trainer->data->views;
    int64_t circle[CORREGEN_MAX_VIEWS];
    cg_random random = cg_step_stream(trainer, CG_RANDOM_PAIRING, 0);
    cg_random_order(&random, circle, views, views);
    for (int seat = 0; seat < views; seat++) {
        uint64_t met = 0;
        for (int ahead = 0; ahead <= trainer->partners; ahead++)
            met |= (uint64_t)1 << circle[(seat + ahead) % views];
        for (cg_problem *problem = trainer->views[circle[seat]].problems; met; met &= met - 1)
            problem++->shown.key_view = cg_lowest_bit(met);
    }
}

/* Each search starts after the last hit, which is enough where the views list their rows alike. */
static void find_pairs(const corregen_posterior *p, const cg_view_state *v, const cg_view_state *w,
                       int32_t *pairs)
{
    int64_t next = 0;
    for (int64_t i = 0; i < p->rows; i++) {
        pairs[i] = -1;
        for (int64_t tried = 0; tried < p->columns && pairs[i] < 0; tried++) {
            next = next == p->columns ? 0 : next;
            if (cg_sample_of(w, p->key_rows[next++]) == cg_sample_of(v, p->query_rows[i]))
                pairs[i] = (int32_t)next - 1;
        }
    }
}

static bool is_empty(const cg_problem *problem)
{
    return problem->shown.rows == 0 || problem->shown.columns == 0;
}

static void pose_problem(const corregen_trainer *trainer, int32_t view, cg_problem *problem)
{
    const cg_view_state *v = &trainer->views[view];
    const cg_view_state *w = &trainer->views[problem->shown.key_view];
    problem->shown = (corregen_posterior){.size = sizeof problem->shown,
                                          .query_view = view,
                                          .key_view = problem->shown.key_view,
                                          .rows = v->count,
                                          .columns = w->count,
                                          .dimensions = cg_trainer_values(trainer)->embedding,
                                          .query_rows = v->rows,
                                          .key_rows = w->rows,
                                          .queries = w == v ? v->z.unit : v->p.unit,
                                          .keys = w->t,
                                          .query_mass = v->mass,
                                          .key_mass = w->mass,
                                          .q = problem->shown.q};
    find_pairs(&problem->shown, v, w, problem->pairs);
    for (int64_t i = 0; i < v->count; i++)
        problem->trust[i] =
            problem->pairs[i] < 0 ? 0 : cg_pair_trust(v, w, cg_sample_of(v, v->rows[i]));
}

static void infer_view(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    cg_view_state *v = &trainer->views[view];
    for (cg_problem *problem = v->problems; problem <= v->problems + trainer->partners; problem++) {
        pose_problem(trainer, (int32_t)view, problem);
        if (is_empty(problem))
            continue;
        cg_compare(&v->objective, problem);
        if (cg_is_warming_up(trainer) || trainer->callbacks.e_step)
            cg_given_posterior(problem);
        else
            cg_infer_posterior(&v->objective, problem);
    }
}

static corregen_status ask_host(const corregen_trainer *trainer, const cg_view_state *v)
{
    const corregen_callbacks *host = &trainer->callbacks;
    for (const cg_problem *problem = v->problems; problem <= v->problems + trainer->partners;
         problem++)
        if (!is_empty(problem))
            CG_TRY(cg_callback_result(host->e_step(host->user, &problem->shown), "e_step"));
    return CORREGEN_OK;
}

corregen_status cg_infer_posteriors(corregen_trainer *trainer)
{
    draw_partners(trainer);
    cg_for_each_view(trainer, infer_view, trainer);
    if (trainer->callbacks.e_step && !cg_is_warming_up(trainer))
        for (int view = 0; view < trainer->data->views; view++)
            CG_TRY(ask_host(trainer, &trainer->views[view]));
    return CORREGEN_OK;
}

/* The loss is the mean over the problems within a view plus the mean over those across views. */
static void differentiate_view(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    const double views = trainer->data->views;
    cg_view_state *v = &trainer->views[view];
    v->loss = 0;
    cg_zero(v->z.gradient, v->count * cg_trainer_values(trainer)->embedding);
    cg_zero(v->p.gradient, v->count * cg_trainer_values(trainer)->embedding);
    for (cg_problem *problem = v->problems; problem <= v->problems + trainer->partners; problem++) {
        if (is_empty(problem))
            continue;
        v->loss +=
            problem->shown.key_view == view
                ? cg_loss(&v->objective, problem, 1 / views, v->z.gradient)
                : cg_loss(&v->objective, problem, 1 / (views * trainer->partners), v->p.gradient);
    }
}

void cg_differentiate_losses(corregen_trainer *trainer)
{
    cg_for_each_view(trainer, differentiate_view, trainer);
}

corregen_posterior cg_shown_posterior(const corregen_trainer *trainer, int32_t query_view,
                                      int32_t key_view)
{
    const cg_problem *problems = trainer->views[query_view].problems;
    for (int i = 0; i <= trainer->partners; i++)
        if (problems[i].shown.key_view == key_view)
            return problems[i].shown;
    return (corregen_posterior){.size = sizeof(corregen_posterior),
                                .query_view = query_view,
                                .key_view = key_view,
                                .dimensions = cg_trainer_values(trainer)->embedding};
}
