#include "model/model.h"

void cg_fusion_lay_out(corregen_model *model, bool sketched)
{
    cg_fusion *fusion = &model->fusion;
    for (int view = 0; view < model->views; view++) {
        fusion->widths[view] = cg_model_values(model)->embedding +
                               (sketched ? model->audit.sketches[view].components : 0);
        fusion->columns += fusion->widths[view];
        fusion->view_weights[view] = 1.0 / model->views;
    }
}
