/* docs/model-format.md has the old layouts. */
#include "audit/migration.h"

#include "audit/em.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

enum {
    OLD_VARIATES = 32,
    OLD_FOLDS = 5,
    MOST_OLD_ITEMS = 4096
};

typedef struct migration {
    cg_archive *archive;
    cg_audit *audit;
    cg_old_audit *old;
    cg_arena *arena; /* the audit's */
    cg_arena *scratch;
    int64_t is_version_1; /* also of one that version 2 saved again */
    cg_device device;
    cg_features views[CORREGEN_MAX_VIEWS];
    cg_marginal marginals[CORREGEN_MAX_VIEWS];
    bool audited[CORREGEN_MAX_VIEWS];
} migration;

/* ---- Reading ---- */

static void skip(const migration *m, int64_t count, size_t item_size)
{
    (void)cg_archive_array(m->archive, NULL, 1, count, item_size);
}

static int64_t read_count(const migration *m, int64_t most)
{
    int64_t count = 0;
    cg_archive_integer(m->archive, &count, 0, most);
    return count;
}

static void read_view(migration *m, int view, const cg_transform *input)
{
    cg_reading *reading = &m->audit->readings[view];
    const int64_t rows = m->old->rows;
    m->archive->arena = m->arena;
    cg_sketch_fields(m->archive, &reading->parts[CG_SKETCH], input);
    m->archive->arena = m->scratch;
    const int64_t width = reading->parts[CG_SKETCH].components;
    float *sketches = cg_archive_array(m->archive, NULL, rows, width, sizeof *sketches);
    reading->unit_sketches = m->is_version_1;
    m->views[view] = (cg_features){reading, &m->device, rows, .tables = {sketches}};
    if (!m->is_version_1) {
        const float *lengths = cg_archive_array(m->archive, NULL, 1, rows, sizeof *lengths);
        m->audit->regions[view].most_entries = read_count(m, input->inputs);
        for (int64_t i = 0; cg_archive_ok(m->archive) && i < rows * width; i++)
            sketches[i] *= lengths[i / width];
    }
    if (cg_archive_ok(m->archive) && !cg_all_finite(&cg_portable_kernels, sketches, rows * width))
        cg_archive_refuse(m->archive, "a reference row is not finite");
}

static void skip_kernels(const migration *m, const int64_t widths[2], int64_t landmarks,
                         int64_t maps)
{
    for (int side = 0; side < 2; side++) {
        skip(m, 2, sizeof(double));
        skip(m, landmarks * (widths[side] + 2 + maps * OLD_VARIATES), sizeof(float));
    }
}

static void skip_matcher(const migration *m, const int64_t widths[2])
{
    const int64_t variates = read_count(m, CG_MAX_VARIATES);
    if (variates == 0)
        return;
    const int64_t components = read_count(m, MOST_OLD_ITEMS);
    for (int side = 0; side < 2; side++) {
        cg_transform columns = {.inputs = widths[side]};
        if (read_count(m, 1))
            cg_transform_fields(m->archive, &columns);
        skip(m,
             variates * (cg_transform_outputs(&columns) + 1 + 2 * components * (variates + 1)) +
                 components,
             sizeof(float));
    }
    skip(m, variates + components, sizeof(float));
    skip(m, 2, sizeof(double));
}

static void read_link(migration *m, int link)
{
    const int64_t widths[2] = {
        cg_part_width(&m->audit->readings[cg_linked_view(link, 0)], CG_SKETCH),
        cg_part_width(&m->audit->readings[cg_linked_view(link, 1)], CG_SKETCH)};
    const int64_t landmarks = read_count(m, MOST_OLD_ITEMS);
    m->audited[link] = landmarks > 0;
    if (landmarks > 0 && m->is_version_1) {
        const int64_t negatives = read_count(m, MOST_OLD_ITEMS);
        skip_kernels(m, widths, landmarks, OLD_FOLDS);
        skip(m, negatives * OLD_FOLDS * OLD_VARIATES + negatives + 1, sizeof(float));
        skip(m, m->old->rows, sizeof(uint8_t));
        skip(m, 2, sizeof(double));
        cg_archive_real(m->archive, &m->old->least_shares[link]);
    } else if (landmarks > 0) {
        skip_kernels(m, widths, landmarks, 1);
        skip(m, widths[0] + widths[1], sizeof(float));
        skip(m, 5, sizeof(double));
        skip(m, read_count(m, MOST_OLD_ITEMS), sizeof(float));
        skip(m, m->old->rows, sizeof(uint16_t));
        skip(m, 6, sizeof(double));
        skip_matcher(m, widths);
    }
}

static void read_all(migration *m, const cg_transform *inputs)
{
    const int views = m->audit->views;
    m->is_version_1 = m->archive->version == 1 || read_count(m, 1);
    for (int view = 0; view < views; view++)
        read_view(m, view, &inputs[view]);
    m->archive->arena = m->arena;
    CG_ARCHIVE_TABLE(m->archive, m->old->trust, m->old->rows, views);
    for (int64_t i = 0; cg_archive_ok(m->archive) && i < m->old->rows * views; i++)
        if (!(m->old->trust[i] >= 0 && m->old->trust[i] <= 1))
            cg_archive_refuse(m->archive, "a pair's trust is out of range");
    m->archive->arena = m->scratch;
    for (int link = m->is_version_1 ? 1 : cg_first_link(views); link < views; link++)
        read_link(m, link);
    m->archive->arena = m->arena;
}

/* ---- Fitting ---- */

static corregen_status fit_view(migration *m, int view)
{
    int32_t *rows = CG_NEW(m->scratch, int32_t, m->old->rows);
    int64_t *order = CG_NEW(m->scratch, int64_t, m->old->rows);
    CG_TRY(cg_arena_status(m->scratch));
    cg_random random = cg_random_stream(0, CG_RANDOM_AUDIT, 0);
    cg_random_order(&random, order, m->old->rows, m->old->rows);
    int64_t count = 0;
    for (int64_t i = 0; i < m->old->rows; i++)
        if (cg_has_view(m->old->presence[order[i]], view))
            rows[count++] = (int32_t)order[i];
    cg_features present;
    CG_TRY(cg_features_pick(&m->views[view], rows, count, m->scratch, &present));
    CG_TRY(cg_measure_marginal(&present, CG_SKETCH, m->scratch, &m->marginals[view]));
    return cg_fit_regions(&m->audit->regions[view], &present, m->arena);
}

static corregen_status fit_link(const migration *m, int link, cg_lesson *lesson)
{
    const int views[2] = {cg_linked_view(link, 0), cg_linked_view(link, 1)};
    const cg_features sides[2] = {m->views[views[0]], m->views[views[1]]};
    const cg_points sketches[2] = {cg_features_table(&sides[0], CG_SKETCH),
                                   cg_features_table(&sides[1], CG_SKETCH)};
    cg_member *members = CG_NEW(m->scratch, cg_member, m->old->rows);
    CG_TRY(cg_arena_status(m->scratch));
    int64_t count = 0;
    for (int32_t i = 0; i < m->old->rows; i++) {
        const float *trust = m->old->trust + (int64_t)i * m->audit->views;
        if (cg_has_views(m->old->presence[i], cg_pair_of_views(views[0], views[1])))
            members[count++] = (cg_member){
                {i, i}, trust[views[0]] * trust[views[1]], .fold = cg_fold_of(sketches, i)};
    }
    if (count < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    cg_training training;
    CG_TRY(cg_arrange_training(sides, members, count, cg_random_stream(0, CG_RANDOM_AUDIT, 0),
                               m->scratch, &training));
    cg_learner learner = {&m->device,
                          m->scratch,
                          {&m->marginals[views[0]], &m->marginals[views[1]]},
                          .shared_space = CG_SHARED_SPACE_OFF};
    CG_TRY(cg_learn(&learner, &training, false, lesson));
    if (learner.many_prototypes)
        CG_TRY(cg_learn(&learner, &training, false, lesson));
    /* The old trust stands, so that rows keep their clusters. */
    cg_shares *shares = &lesson->link.calibrations[0].shares;
    const double trusted = m->device.kernels->sum(training.weights, count);
    shares->wrong = shares->suspect = ((double)count - trusted + 0.5) / (double)(count + 1);
    CG_TRY(cg_sharpen(&learner, &training, lesson));
    /* The clusters rest on these pairs, so less evidence will do. */
    lesson->link.state = lesson->evidence > CG_LINK_EVIDENCE / 8 ? CG_LINKED : CG_UNLINKED;
    return cg_link_clone(&lesson->link, sides, m->arena, &m->audit->links[link]);
}

static corregen_status fit_all(migration *m, cg_later_views *later)
{
    const int views = m->audit->views;
    cg_settings settings = cg_settings_values(NULL);
    settings.threads = 1; /* loading takes no settings, so it must not surprise the host */
    bool audited = false;
    for (int link = 0; link < views; link++)
        audited |= m->audited[link];
    if (!audited)
        return CORREGEN_OK;
    CG_TRY(cg_device_init(&m->device, &settings));
    for (int view = 0; view < views; view++)
        CG_TRY(fit_view(m, view));
    for (int link = 0; link < views; link++) {
        cg_lesson lesson = {.arena = cg_arena_like(m->arena)};
        if (m->audited[link])
            CG_TRY(cg_arena_release(&lesson.arena, fit_link(m, link, &lesson)));
    }
    return later ? cg_fit_later_views(later, m->views, views, m->old->trust, m->arena)
                 : CORREGEN_OK;
}

void cg_migrate_audit(cg_archive *archive, cg_audit *audit, const cg_transform *inputs,
                      cg_old_audit *old, cg_later_views *later)
{
    cg_arena scratch = cg_arena_like(archive->arena);
    migration m = {archive, audit, old, archive->arena, .scratch = &scratch};
    read_all(&m, inputs);
    if (cg_archive_ok(archive)) {
        const corregen_status status = fit_all(&m, later);
        if (status == CORREGEN_ERROR_NUMERIC)
            cg_archive_refuse(archive, "no audit can be fitted to its reference rows");
        cg_archive_note(archive, status);
    }
    cg_arena_free(&scratch);
}
