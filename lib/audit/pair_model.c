#include "audit/pair_model.h"

#include "cluster/neighbors.h"
#include "kernels/products.h"
#include "kernels/rows.h"

void cg_kernel_values(const cg_device *device, const cg_pair_model *model, int side, const float *x,
                      int64_t rows, float *values, int32_t *nearest)
{
    const cg_kernels *kernels = device->kernels;
    const cg_pair_side *s = &model->sides[side];
    const int64_t landmarks = model->landmarks;
    cg_row_products(device, rows, landmarks, s->columns, x, s->landmarks, values);
    for (int64_t i = 0; i < rows; i++, x += s->columns, values += landmarks) {
        kernels->combine(values, 2, values, -1, s->squares, landmarks);
        if (nearest)
            cg_select_largest(kernels, values, landmarks, 1, nearest + i);
        kernels->exp(values, values, kernels->dot(x, x, s->columns), (float)(1 / s->width),
                     landmarks);
        kernels->combine(values, 1, values, -1, s->mean, landmarks);
    }
}

void cg_pair_variates(const cg_device *device, const cg_pair_model *model, int side, int map,
                      const float *values, int64_t rows, float *variates)
{
    cg_row_products(device, rows, CG_VARIATES, model->landmarks, values,
                    model->sides[side].maps + map * CG_VARIATES * model->landmarks, variates);
    cg_unit_rows(device->kernels, variates, rows, CG_VARIATES, variates, NULL);
}

void cg_pair_sides_fields(cg_archive *archive, cg_pair_model *model, const int64_t columns[2],
                          int maps)
{
    for (int s = 0; s < 2; s++) {
        cg_pair_side *side = &model->sides[s];
        cg_archive_integer(archive, &side->columns, columns[s], columns[s]);
        cg_archive_real(archive, &side->width);
        if (!(side->width > 0))
            cg_archive_refuse(archive, "a kernel's width is not positive");
        CG_ARCHIVE_TABLE(archive, side->landmarks, model->landmarks, columns[s]);
        CG_ARCHIVE_TABLE(archive, side->squares, 1, model->landmarks);
        CG_ARCHIVE_TABLE(archive, side->mean, 1, model->landmarks);
        CG_ARCHIVE_TABLE(archive, side->maps, maps * CG_VARIATES, model->landmarks);
    }
}
