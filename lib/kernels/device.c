#include "kernels/device.h"

#include "core/cores.h"
#include "core/error.h"
#include "kernels/blas_gate.h"

#include <math.h>

/* NULL if this CPU cannot run that version. */
static const cg_kernels *runnable(int64_t version)
{
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (version == CG_KERNELS_AVX2 && avx2)
        return &cg_avx2_kernels;
    if (version == CG_KERNELS_AVX512 && avx2 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq"))
        return &cg_avx512_kernels;
#endif
    return version == CG_KERNELS_PORTABLE ? &cg_portable_kernels : NULL;
}

const cg_kernels *cg_best_kernels(void)
{
    int64_t version = CG_KERNELS_AVX512;
    while (!runnable(version))
        version--;
    return runnable(version);
}

corregen_status cg_device_init_without_blas(cg_device *device, const cg_settings *settings)
{
    *device = (cg_device){
        .kernels =
            settings->kernels == CG_KERNELS_AUTO ? cg_best_kernels() : runnable(settings->kernels),
        .threads = settings->threads > 0 ? (int)settings->threads : cg_default_threads(),
        .host_threads_blas = settings->blas_threads == CG_BLAS_HOST,
        .searches_exactly = settings->search == CG_SEARCH_EXACT,
        .watcher = settings->watcher,
        .stage = "prepare",
        .span = 1};
    if (!device->kernels)
        return CG_FAIL(CORREGEN_ERROR_SETTING,
                       "this CPU cannot run the chosen kernels; the widest that it runs are %s",
                       cg_best_kernels()->name);
    return CORREGEN_OK;
}

corregen_status cg_device_init(cg_device *device, const cg_settings *settings)
{
    CG_TRY(cg_device_init_without_blas(device, settings));
    return cg_blas_prepare();
}

corregen_status cg_progress(const cg_device *device, int64_t done, int64_t total)
{
    const corregen_watcher *watcher = &device->watcher;
    if (!watcher->progress)
        return CORREGEN_OK;
    const double share = done < total ? (double)done / (double)total : 1;
    const double overall = fmin(device->start + share * device->span, 1);
    return cg_callback_result(watcher->progress(watcher->user, device->stage, overall), "progress");
}
