/* The processor's floating-point mode, which belongs to each thread and which new threads inherit.
 * Sinkhorn's products are often subnormal, which costs a hundred cycles each unless flushed. */
#ifndef CG_CORE_FLOAT_MODE_H
#define CG_CORE_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

#define CG_FLUSHING_MODE 0x9fc0U /* round to nearest, no traps, flush inputs and outputs */

static inline uint64_t cg_float_mode(void)
{
    return _mm_getcsr();
}

static inline void cg_set_float_mode(uint64_t mode)
{
    _mm_setcsr((unsigned)mode);
}
#elif defined(__aarch64__)
#define CG_FLUSHING_MODE (1U << 24)

static inline uint64_t cg_float_mode(void)
{
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void cg_set_float_mode(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else
#define CG_FLUSHING_MODE 0U

static inline uint64_t cg_float_mode(void)
{
    return 0;
}

static inline void cg_set_float_mode(uint64_t mode)
{
    (void)mode;
}
#endif

#endif
