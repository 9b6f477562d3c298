#include "audit/trust.h"

#include "core/error.h"

typedef struct walk {
    const cg_audit *audit;
    const cg_device *device;
    const corregen_data *data;
    cg_trust_visitor *visit;
    void *context;
    int64_t rows[CG_BLOCK_ROWS]; /* waiting to be judged */
    int64_t count;
    float *sketches[2];
    cg_row_scratch row_scratch;
    cg_verdict verdict;
} walk;

static bool is_judged(const walk *s, int64_t row, int view)
{
    return cg_is_audited(s->audit, view) &&
           cg_has_views(s->data->presence[row], cg_pair_of_views(0, view));
}

static corregen_status judge_waiting_rows(walk *s)
{
    for (int view = 0; view < s->audit->views; view++) {
        int64_t places[CG_BLOCK_ROWS];
        cg_rows raw;
        CG_TRY(cg_data_read(s->data, view, s->rows, s->count, places, &raw));
        cg_transform_rows(s->device, &s->audit->sketches[view], &raw, &s->row_scratch,
                          s->sketches[view > 0]);
        if (view == 0 || !cg_is_audited(s->audit, view))
            continue;
        const float *const sketches[2] = {s->sketches[0], s->sketches[1]};
        cg_audit_judge(s->device, s->audit, view, sketches, false, &s->verdict);
        for (int64_t i = 0; i < s->count; i++)
            if (is_judged(s, s->rows[i], view))
                s->visit(s->context, s->rows[i], view,
                         s->audit->audited[view].probabilities[s->verdict.ranks[i]]);
    }
    s->count = 0;
    return CORREGEN_OK;
}

static corregen_status visit_rows(walk *s, const cg_sample *reference, cg_arena *arena)
{
    const cg_audit *audit = s->audit;
    for (int side = 0; side < 2; side++)
        s->sketches[side] = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_MAX_COMPONENTS);
    cg_row_scratch_allocate(&s->row_scratch, s->device->threads, s->data, arena);
    cg_verdict_allocate(&s->verdict, CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, audit->references),
                        arena);
    CG_TRY(cg_arena_status(arena));
    for (int64_t row = 0, member = 0; row < s->data->rows; row++) {
        if (member < reference->own_count && reference->own_rows[member] == row) {
            const float *trust = audit->trust + (reference->first_own + member++) * audit->views;
            for (int view = 1; view < audit->views; view++)
                if (is_judged(s, row, view))
                    s->visit(s->context, row, view, trust[view]);
            continue;
        }
        s->rows[s->count++] = row;
        if (s->count == CG_BLOCK_ROWS) {
            CG_TRY(cg_progress(s->device, row, s->data->rows));
            CG_TRY(judge_waiting_rows(s));
        }
    }
    return s->count > 0 ? judge_waiting_rows(s) : CORREGEN_OK;
}

corregen_status cg_audit_each_pair(const cg_audit *audit, const cg_device *device,
                                   const cg_sample *reference, const corregen_data *data,
                                   const cg_arena *memory, cg_trust_visitor *visit, void *context)
{
    walk s = {.audit = audit, .device = device, .data = data, .visit = visit, .context = context};
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, visit_rows(&s, reference, &arena));
}
