#include "audit/version_1.h"

#include "kernels/products.h"

#include <math.h>

enum {
    MOST_NEGATIVES = 1024
};

#define TIE 1e-5F

uint16_t cg_folded_rank(const cg_device *device, const cg_link *link, const float *const values[2],
                        int32_t nearest)
{
    const cg_device serial = cg_device_serial(device);
    const int fold = nearest < 0 ? 0 : link->folded.folds[nearest] % CG_FOLDS;
    float variates[2][CG_VARIATES];
    float scores[MOST_NEGATIVES];
    for (int side = 0; side < 2; side++)
        cg_pair_variates(&serial, &link->model, side, fold, values[side], 1, variates[side]);
    cg_row_products(&serial, 1, link->negatives, CG_VARIATES, variates[0],
                    link->folded.negative_variates + fold * link->negatives * CG_VARIATES, scores);
    const float own = device->kernels->dot(variates[0], variates[1], CG_VARIATES);
    int32_t halves = 0;
#pragma omp simd reduction(+ : halves)
    for (int64_t j = 0; j < link->negatives; j++)
        halves += (scores[j] > own + TIE) + (scores[j] > own - TIE);
    return (uint16_t)(halves / 2);
}

/* The ranks were not kept, but by Bayes' rule their density is rate / (1 - probability). */
static void recalibrate(const cg_audit *audit, int index, cg_link *link)
{
    double pairs = 0;
    double total = 0;
    cg_rank_counts counts = {.negatives = link->negatives};
    for (int64_t row = 0; row < audit->references; row++)
        pairs += cg_has_views(audit->presence[row], cg_linked_views(index));
    for (int64_t rank = 0; rank <= link->negatives; rank++) {
        const double density = 1 / fmin(1, fmax(1 - link->folded.probabilities[rank], 1e-8));
        cg_count_rank(&counts, rank, density);
        total += density;
    }
    for (int bin = 0; bin < CG_RANK_BINS; bin++)
        counts.bins[bin] *= pairs / total;
    link->calibration = cg_calibrate(&counts, NULL);
}

void cg_folded_link_fields(cg_archive *archive, cg_audit *audit, int index)
{
    cg_link *link = &audit->links[index];
    const int64_t columns[2] = {audit->sketches[0].components, audit->sketches[index].components};
    double rate = link->calibration.rate;
    cg_archive_integer(archive, &link->negatives, 1, MOST_NEGATIVES);
    cg_pair_sides_fields(archive, &link->model, columns, CG_FOLDS);
    CG_ARCHIVE_TABLE(archive, link->folded.negative_variates, link->negatives,
                     CG_FOLDS * CG_VARIATES);
    CG_ARCHIVE_TABLE(archive, link->folded.folds, 1, audit->references);
    CG_ARCHIVE_TABLE(archive, link->folded.probabilities, 1, link->negatives + 1);
    cg_archive_real(archive, &link->mean_trust);
    cg_archive_real(archive, &rate);
    cg_archive_real(archive, &link->benefit_of_doubt);
    if (!archive->loading || !cg_archive_ok(archive))
        return;
    recalibrate(audit, index, link);
    for (int side = 0; side < 2; side++)
        cg_archive_note(archive, cg_familiarity_fit(&link->familiarity[side], &link->model, side,
                                                    archive->arena));
}
