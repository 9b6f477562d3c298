/* An audit in a model or in a file of its own. */
#include "audit/version_1.h"

static void link_fields(cg_archive *archive, cg_audit *audit, int index)
{
    cg_link *link = &audit->links[index];
    const cg_transform *const sketches[2] = {&audit->sketches[cg_linked_view(index, 0)],
                                             &audit->sketches[cg_linked_view(index, 1)]};
    const int64_t columns[2] = {sketches[0]->components, sketches[1]->components};
    cg_pair_sides_fields(archive, &link->model, columns, 1);
    for (int side = 0; side < 2; side++)
        cg_familiarity_fields(archive, &link->familiarity[side], columns[side]);
    cg_archive_real(archive, &link->neighbor_weight);
    cg_archive_integer(archive, &link->negatives, 1, CG_MAX_NEGATIVES);
    CG_ARCHIVE_TABLE(archive, link->negative_scores, 1, link->negatives);
    CG_ARCHIVE_TABLE(archive, link->ranks, 1, audit->references);
    for (int64_t row = 0; cg_archive_ok(archive) && row < audit->references; row++)
        if (link->ranks[row] > link->negatives)
            cg_archive_refuse(archive, "a pair's rank is out of range");
    cg_calibration_fields(archive, &link->calibration, link->negatives);
    cg_archive_real(archive, &link->mean_trust);
    cg_matcher_fields(archive, &link->matcher, sketches);
}

static void view_fields(cg_archive *archive, cg_audit *audit, int view, const cg_transform *input)
{
    cg_transform *sketch = &audit->sketches[view];
    if (!cg_serves_as_sketch(input))
        cg_transform_fields(archive, sketch);
    else if (archive->loading)
        *sketch = *input;
    if (sketch->inputs != input->inputs || sketch->components == 0)
        cg_archive_refuse(archive, "a view's sketch has the wrong shape");
    CG_ARCHIVE_TABLE(archive, audit->directions[view], audit->references, sketch->components);
    if (audit->folded)
        return;
    CG_ARCHIVE_TABLE(archive, audit->lengths[view], 1, audit->references);
    cg_archive_integer(archive, &audit->most_entries[view], 0, input->inputs);
}

void cg_audit_reference_fields(cg_archive *archive, cg_audit *audit, int64_t most_references)
{
    cg_archive_integer(archive, &audit->references, 1, most_references);
    CG_ARCHIVE_TABLE(archive, audit->presence, 1, audit->references);
}

void cg_audit_fields(cg_archive *archive, cg_audit *audit, const cg_transform *inputs)
{
    int64_t folded = archive->version == 1 || audit->folded;
    if (archive->version > 1)
        cg_archive_integer(archive, &folded, 0, 1);
    if (archive->loading)
        audit->folded = folded;
    for (int view = 0; view < audit->views; view++)
        view_fields(archive, audit, view, &inputs[view]);
    CG_ARCHIVE_TABLE(archive, audit->trust, audit->references, audit->views);
    const int first_link = audit->views > 2 && !folded ? CG_WITNESS : 1;
    for (int link = first_link; link < audit->views; link++) {
        cg_archive_integer(archive, &audit->links[link].model.landmarks, 0, CG_MAX_LANDMARKS);
        if (cg_is_audited(audit, link))
            (folded ? cg_folded_link_fields : link_fields)(archive, audit, link);
    }
    if (archive->loading && !folded && cg_archive_ok(archive))
        cg_archive_note(archive, cg_reference_index(audit, archive->arena));
}
