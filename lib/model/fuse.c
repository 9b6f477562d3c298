#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

#include <math.h>

void cg_fusion_lay_out(corregen_model *model, bool sketched)
{
    cg_fusion *fusion = &model->fusion;
    for (int view = 0; view < model->views; view++) {
        fusion->widths[view] = cg_model_values(model)->embedding +
                               (sketched ? cg_sketch_width(model, view) + (fusion->lift > 0) : 0);
        fusion->columns += fusion->widths[view];
        fusion->view_weights[view] = 1.0 / model->views;
    }
}

/* A sketch's components have a root mean square of 1. */
void cg_lift_sketch(const cg_kernels *kernels, const cg_fusion *fusion, const float *sketch,
                    int64_t components, float *lifted)
{
    int64_t columns = components;
    cg_copy(lifted, sketch, components);
    if (fusion->lift > 0)
        lifted[columns++] = (float)(fusion->lift * sqrt((double)components));
    cg_unit_rows(kernels, lifted, 1, columns, lifted, NULL);
}

void cg_weigh_parts(const cg_kernels *kernels, const corregen_model *model, float *fused,
                    int64_t rows)
{
    const cg_fusion *fusion = &model->fusion;
    float *part = fused;
    for (int64_t i = 0; i < rows; i++)
        for (int view = 0; view < model->views; part += fusion->widths[view++])
            kernels->scale(part, part, (float)sqrt(fusion->view_weights[view]),
                           fusion->widths[view]);
    cg_unit_rows(kernels, fused, rows, fusion->columns, fused, NULL);
}
