#include "cluster/merging.h"

#include "core/error.h"

#include <float.h>
#include <math.h>

typedef struct group {
    float size;
    float volume; /* the weight of its edges */
    bool merged;
    int64_t partner; /* the group that it has the most affinity with */
    float affinity;
} group;

typedef struct merger {
    const cg_kernels *kernels;
    cg_linkage linkage;
    int64_t count;
    int64_t columns;
    group *groups;
    float *means;
    float *edges; /* count x count */
} merger;

static float affinity(const merger *m, int64_t first, int64_t second)
{
    const group *a = &m->groups[first];
    const group *b = &m->groups[second];
    if (a->size == 0 || b->size == 0)
        return FLT_MAX;
    if (m->linkage == CG_BY_EDGES) {
        const float shared = m->edges[first * m->count + second];
        /* Of groups that no edge joins, the smallest go first. */
        return shared > 0 ? shared / a->volume + shared / b->volume : -a->size - b->size;
    }
    return -sqrtf(a->size * b->size / (a->size + b->size)) *
           m->kernels->squared_distance(m->means + first * m->columns,
                                        m->means + second * m->columns, m->columns);
}

static void offer_partner(const merger *m, int64_t g, int64_t other)
{
    const float offered = affinity(m, g, other);
    if (m->groups[g].partner < 0 || offered > m->groups[g].affinity) {
        m->groups[g].partner = other;
        m->groups[g].affinity = offered;
    }
}

static void find_partner(const merger *m, int64_t g)
{
    m->groups[g].partner = -1;
    for (int64_t other = 0; other < m->count; other++)
        if (other != g && !m->groups[other].merged)
            offer_partner(m, g, other);
}

static void describe_groups(const merger *m, const cg_groups *groups)
{
    const cg_graph *graph = groups->graph;
    for (int64_t i = 0; i < graph->rows; i++) {
        const int64_t g = groups->group[i];
        float *mean = m->means + g * m->columns;
        const float share = 1 / ++m->groups[g].size;
        m->kernels->combine(mean, 1 - share, mean, share, groups->points.values + i * m->columns,
                            m->columns);
        for (int64_t e = i * graph->degree; e < (i + 1) * graph->degree; e++) {
            if (graph->ends[e] < 0)
                continue;
            const int64_t other = groups->group[graph->ends[e]];
            m->edges[g * m->count + other] += graph->weights[e];
            m->edges[other * m->count + g] += graph->weights[e];
            m->groups[g].volume += graph->weights[e];
            m->groups[other].volume += graph->weights[e];
        }
    }
}

static void join(const merger *m, int64_t kept, int64_t gone)
{
    group *a = &m->groups[kept];
    group *b = &m->groups[gone];
    const float share = b->size / fmaxf(a->size + b->size, 1);
    float *mean = m->means + kept * m->columns;
    m->kernels->combine(mean, 1 - share, mean, share, m->means + gone * m->columns, m->columns);
    a->size += b->size;
    a->volume += b->volume;
    b->merged = true;
    for (int64_t g = 0; g < m->count; g++) {
        m->edges[kept * m->count + g] += m->edges[gone * m->count + g];
        m->edges[g * m->count + kept] = m->edges[kept * m->count + g];
    }
    for (int64_t g = 0; g < m->count; g++) {
        if (m->groups[g].merged)
            continue;
        if (g == kept || m->groups[g].partner == kept || m->groups[g].partner == gone)
            find_partner(m, g);
        else
            offer_partner(m, g, kept);
    }
}

corregen_status cg_merge_groups(const cg_device *device, const cg_groups *groups,
                                cg_linkage linkage, int64_t fewest, const cg_arena *memory,
                                cg_merge *merges)
{
    merger m = {.kernels = device->kernels,
                .linkage = linkage,
                .count = groups->count,
                .columns = groups->points.columns};
    cg_arena arena = cg_arena_like(memory);
    m.groups = CG_NEW(&arena, group, m.count);
    m.means = CG_NEW_TABLE(&arena, float, m.count, m.columns);
    m.edges = CG_NEW_TABLE(&arena, float, m.count, m.count);
    if (arena.failed)
        return cg_arena_release(&arena, CORREGEN_ERROR_MEMORY);
    describe_groups(&m, groups);
    for (int64_t g = 0; g < m.count; g++) {
        merges[g] = (cg_merge){0};
        find_partner(&m, g);
    }
    for (int64_t left = m.count - 1; left >= fewest; left--) {
        int64_t best = 0; /* group 0 never joins another */
        for (int64_t g = 1; g < m.count; g++)
            if (!m.groups[g].merged && m.groups[g].affinity > m.groups[best].affinity)
                best = g;
        const int64_t partner = m.groups[best].partner;
        const int64_t kept = best < partner ? best : partner;
        const int64_t gone = best + partner - kept;
        merges[gone] = (cg_merge){(int32_t)kept, (int32_t)left};
        join(&m, kept, gone);
    }
    return cg_arena_release(&arena, CORREGEN_OK);
}

void cg_cut_merges(const cg_groups *groups, const cg_merge *merges, int64_t clusters,
                   int32_t *numbers, int32_t *cluster)
{
    int32_t next = 0;
    for (int64_t g = 0; g < groups->count; g++)
        numbers[g] = merges[g].left >= clusters ? numbers[merges[g].into] : next++;
    for (int64_t i = 0; i < groups->points.rows; i++)
        cluster[i] = numbers[groups->group[i]];
}
