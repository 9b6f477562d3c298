/* Where arithmetic runs: which kernels, on how many threads, who threads the BLAS, and who
 * watches. */
#ifndef CG_KERNELS_DEVICE_H
#define CG_KERNELS_DEVICE_H

#include "core/settings.h"
#include "kernels/kernels.h"

typedef struct cg_device {
    const cg_kernels *kernels;
    int threads;
    bool host_threads_blas;
    bool searches_exactly;
    corregen_watcher watcher;
    const char *stage;
    double start, span; /* the part of the stage that this device reports on */
} cg_device;

/* Fails if OpenBLAS has no room to work in, so that products need not. */
corregen_status cg_device_init(cg_device *device, const cg_settings *settings);

/* For a part that calls nothing in blas.h, and so needs no such room. */
corregen_status cg_device_init_without_blas(cg_device *device, const cg_settings *settings);

/* For work inside a parallel task, which must not call the watcher. */
static inline cg_device cg_device_serial(const cg_device *device)
{
    return (cg_device){
        .kernels = device->kernels, .threads = 1, .host_threads_blas = device->host_threads_blas};
}

/* The same device, reporting under another name. `stage` is a string literal. */
static inline cg_device cg_device_in_stage(const cg_device *device, const char *stage)
{
    cg_device staged = *device;
    staged.stage = stage;
    staged.start = 0;
    staged.span = 1;
    return staged;
}

/* For an inner loop, whose progress from 0 to 1 is one of the outer loop's `parts`. */
static inline cg_device cg_device_in_part(const cg_device *device, int64_t part, int64_t parts)
{
    cg_device inner = *device;
    inner.span = device->span / (double)parts;
    inner.start = device->start + (double)part * inner.span;
    return inner;
}

/* For work of unknown length, which reports only that it goes on. */
static inline cg_device cg_device_in_place(const cg_device *device)
{
    cg_device inner = *device;
    inner.span = 0;
    return inner;
}

/* Tells the watcher, if there is one, how far the stage has come. A long loop calls this at least
 * once a second, outside any parallel task, and passes on a failure. */
corregen_status cg_progress(const cg_device *device, int64_t done, int64_t total);

/* The widest kernels that this CPU runs. */
const cg_kernels *cg_best_kernels(void);

#endif
