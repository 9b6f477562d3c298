/* What the library runs on. */
#include "core/abi.h"
#include "core/cores.h"
#include "core/numbers.h"
#include "kernels/device.h"
#include "kernels/openblas.h"

#include <strings.h>

const char *corregen_version(void)
{
    return CORREGEN_VERSION;
}

/* OpenBLAS falls back to one of these on a CPU that is newer than itself. */
static const char *better_core(const char *core, const char *kernels)
{
    static const char *const before_avx2[] = {"Katmai",  "Prescott",  "Core2",
                                              "Nehalem", "Barcelona", "Sandybridge"};
    if (strcmp(kernels, "portable") == 0)
        return NULL;
    for (int i = 0; i < CG_LENGTH(before_avx2); i++)
        if (strcasecmp(core, before_avx2[i]) == 0)
            return strcmp(kernels, "avx512") == 0 ? "SkylakeX" : "Haswell";
    return NULL;
}

corregen_status corregen_system_describe(corregen_system *system)
{
    const char *kernels = cg_best_kernels()->name;
    const cg_openblas *blas = cg_openblas_get();
    const corregen_system description = {.kernels = kernels,
                                         .blas_config = blas->config,
                                         .blas_core = blas->core,
                                         .better_blas_core = better_core(blas->core, kernels),
                                         .threads = cg_default_threads()};
    return CG_EXPORT(system, &description);
}
