/* The count, mean and squared deviations of some numbers, without the cancellation of a sum of
 * squares: Welford's update for one more number, and Chan's for two sets. */
#ifndef CG_DATA_MOMENTS_H
#define CG_DATA_MOMENTS_H

typedef struct cg_moments {
    double count;
    double mean;
    double squares;
} cg_moments;

static inline void cg_moments_add(cg_moments *moments, double value)
{
    const double gap = value - moments->mean;
    moments->mean += gap / ++moments->count;
    moments->squares += gap * (value - moments->mean);
}

static inline cg_moments cg_moments_join(cg_moments a, cg_moments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    const double count = a.count + b.count;
    const double gap = b.mean - a.mean;
    return (cg_moments){count, a.mean + gap * (b.count / count),
                        a.squares + b.squares + gap * gap * (a.count * b.count / count)};
}

/* Sparse rows visit only their entries; this adds the zeros that bring the count to `count`. */
static inline cg_moments cg_moments_with_zeros(cg_moments entries, double count)
{
    return cg_moments_join(entries, (cg_moments){.count = count - entries.count});
}

#endif
