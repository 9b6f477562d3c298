/* Where arithmetic runs: which kernels, on how many threads, and who threads the BLAS. */
#ifndef CG_KERNELS_DEVICE_H
#define CG_KERNELS_DEVICE_H

#include "core/settings.h"
#include "kernels/kernels.h"

typedef struct cg_device {
    const cg_kernels *kernels;
    int threads;
    bool host_threads_blas;
} cg_device;

corregen_status cg_device_init(cg_device *device, const cg_settings *settings);

/* For work inside a parallel task. */
static inline cg_device cg_device_serial(const cg_device *device)
{
    return (cg_device){device->kernels, 1, device->host_threads_blas};
}

/* The widest kernels that this CPU runs. */
const cg_kernels *cg_best_kernels(void);

#endif
