#include "audit/trust.h"

#include "audit/judge.h"
#include "core/error.h"

typedef struct walk {
    const corregen_data *data;
    cg_trust_visitor *visit;
    void *context;
    int64_t rows[CG_BLOCK_ROWS]; /* waiting to be judged */
    int64_t count;
    cg_judge judge;
} walk;

static bool is_judged(const walk *w, int64_t row, int view)
{
    return cg_is_audited(w->judge.audit, view) &&
           cg_has_views(w->data->presence[row], cg_linked_views(view));
}

static corregen_status judge_waiting_rows(walk *w)
{
    CG_TRY(cg_judge_read(&w->judge, w->rows, w->count));
    for (int view = 1; view < w->data->views; view++) {
        if (cg_is_audited(w->judge.audit, view))
            cg_judge_link(&w->judge, view, w->count);
        for (int64_t i = 0; i < w->count; i++)
            if (is_judged(w, w->rows[i], view))
                w->visit(w->context, w->rows[i], view, w->judge.verdicts[i].probability);
    }
    w->count = 0;
    return CORREGEN_OK;
}

static corregen_status visit_rows(walk *w, const cg_audit *audit, const cg_device *device,
                                  const cg_sample *reference, cg_arena *arena)
{
    CG_TRY(cg_judge_open(&w->judge, audit, device, w->data, CG_BLOCK_ROWS, NULL, arena));
    for (int64_t row = 0, member = 0; row < w->data->rows; row++) {
        if (member < reference->own_count && reference->own_rows[member] == row) {
            const float *trust = audit->trust + (reference->first_own + member++) * audit->views;
            for (int view = 1; view < audit->views; view++)
                if (is_judged(w, row, view))
                    w->visit(w->context, row, view, trust[view]);
            continue;
        }
        w->rows[w->count++] = row;
        if (w->count == CG_BLOCK_ROWS) {
            CG_TRY(cg_progress(device, row, w->data->rows));
            CG_TRY(judge_waiting_rows(w));
        }
    }
    return w->count > 0 ? judge_waiting_rows(w) : CORREGEN_OK;
}

corregen_status cg_audit_each_pair(const cg_audit *audit, const cg_device *device,
                                   const cg_sample *reference, const corregen_data *data,
                                   const cg_arena *memory, cg_trust_visitor *visit, void *context)
{
    walk w = {.data = data, .visit = visit, .context = context};
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, visit_rows(&w, audit, device, reference, &arena));
}
