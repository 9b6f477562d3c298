#include "encoder/tensors.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/text.h"

void cg_tensor_offer(cg_tensor_search *search, const cg_tensor_owner *owner, int block,
                     const char *part, int64_t offset, int64_t rows, int64_t columns)
{
    corregen_tensor tensor = {.rows = rows,
                              .columns = columns,
                              .values = owner->values + offset,
                              .gradient = owner->gradient ? owner->gradient + offset : NULL};
    if (owner->view < 0)
        cg_format(tensor.name, sizeof tensor.name, "%s.block%d.%s", owner->role, block, part);
    else
        cg_format(tensor.name, sizeof tensor.name, "%s.view%d.block%d.%s", owner->role, owner->view,
                  block, part);
    if (search->name ? strcmp(search->name, tensor.name) == 0 : search->index == search->offered) {
        search->found = true;
        search->tensor = tensor;
    }
    search->offered++;
}

corregen_status cg_tensor_result(const cg_tensor_search *search, corregen_tensor *tensor)
{
    if (search->found)
        return CG_EXPORT(tensor, &search->tensor);
    if (search->name)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no tensor '%.100s'", search->name);
    return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no tensor %d; there are %d", search->index,
                   search->offered);
}
