/* Every call of OpenBLAS passes this gate, which guards against five of its habits.
 *
 *  - Its idle threads spin against ours, so we cut products ourselves and hold it at one thread.
 *    That count is global: the first call to enter lowers it, and the last to leave restores it.
 *  - A child would inherit the locks and buffers of the calls inside, so a fork waits for them.
 *  - After a fork it restarts its threads on demand, and they inherit the caller's floating-point
 *    mode. So whatever may start them runs in the host's mode.
 *  - Each caller takes a work buffer from a fixed table, so callers past that number wait.
 *  - It maps a buffer when it has none free, and retries for ever if that fails. So the first is
 *    mapped where we can still fail, and a further caller enters only if there is room for it. */
#ifndef CG_KERNELS_BLAS_GATE_H
#define CG_KERNELS_BLAS_GATE_H

#include "kernels/device.h"
#include "kernels/openblas.h"

/* Must have succeeded before any call enters. */
corregen_status cg_blas_prepare(void);

typedef struct cg_blas_call {
    const cg_openblas *blas;
    bool single_threaded;
    int openmp_threads;
    uint64_t float_mode;
} cg_blas_call;

cg_blas_call cg_blas_enter(const cg_device *device);
void cg_blas_leave(const cg_blas_call *call);

#endif
