#include "model/features.h"

#include "core/abi.h"
#include "core/error.h"
#include "model/model.h"

#include <inttypes.h>
#include <stdlib.h>

static corregen_status check_view(const corregen_model *model, int32_t view)
{
    CG_REQUIRE(model);
    if (view < 0 || view >= model->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no view %d in a model of %d views", view,
                       model->views);
    return CORREGEN_OK;
}

static corregen_status check_names(const char *const *names, int64_t count)
{
    for (int64_t j = 0; j < count; j++)
        if (!names[j])
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the name of column %" PRId64 " is NULL", j);
    return CORREGEN_OK;
}

/* `text` lives as long as the model, and holds a name for each column. */
static corregen_status adopt_names(corregen_model *model, int view, cg_bytes text)
{
    const char **names = CG_NEW(&model->arena, const char *, model->columns[view]);
    CG_TRY(cg_arena_status(&model->arena));
    const char *next = (const char *)text.start;
    for (int64_t j = 0; j < model->columns[view]; j++, next += strlen(next) + 1)
        names[j] = next;
    model->feature_names[view] = (cg_feature_names){text, names};
    return CORREGEN_OK;
}

corregen_status corregen_model_set_feature_names(corregen_model *model, int32_t view,
                                                 const char *const *names)
{
    CG_TRY(check_view(model, view));
    if (!names) {
        model->feature_names[view] = (cg_feature_names){0};
        return CORREGEN_OK;
    }
    CG_TRY(check_names(names, model->columns[view]));
    size_t bytes = 0;
    for (int64_t j = 0; j < model->columns[view]; j++)
        bytes += strlen(names[j]) + 1;
    model->arena.failed = false; /* the host may try again after a lack of memory */
    char *text = CG_NEW(&model->arena, char, (int64_t)bytes);
    CG_TRY(cg_arena_status(&model->arena));
    char *next = text;
    for (int64_t j = 0; j < model->columns[view]; j++)
        next = stpcpy(next, names[j]) + 1;
    return adopt_names(model, view, (cg_bytes){(const uint8_t *)text, bytes});
}

const char *const *corregen_model_feature_names(const corregen_model *model, int32_t view)
{
    return model && view >= 0 && view < model->views ? model->feature_names[view].names : NULL;
}

corregen_status cg_copy_feature_names(const corregen_model *original, corregen_model *copy)
{
    for (int view = 0; view < original->views; view++)
        CG_TRY(corregen_model_set_feature_names(copy, view, original->feature_names[view].names));
    return CORREGEN_OK;
}

static void load_names(cg_archive *archive, corregen_model *model, int view, int64_t bytes)
{
    const uint8_t *text = cg_archive_array(archive, NULL, 1, bytes, 1);
    if (!cg_archive_ok(archive))
        return;
    int64_t count = 0;
    for (int64_t i = 0; i < bytes; i++)
        count += text[i] == '\0';
    if (count != model->columns[view] || text[bytes - 1] != '\0')
        cg_archive_refuse(archive, "a view's columns and their names differ in number");
    else
        cg_archive_note(archive, adopt_names(model, view, (cg_bytes){text, (size_t)bytes}));
}

void cg_feature_name_fields(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    for (int view = 0; view < model->views; view++) {
        const cg_bytes *text = &model->feature_names[view].text;
        int64_t bytes = (int64_t)text->count;
        cg_archive_integer(archive, &bytes, 0, INT64_MAX);
        if (!archive->loading)
            cg_archive_bytes(archive, (void *)text->start, text->count);
        else if (bytes > 0)
            load_names(archive, model, view, bytes);
    }
}

typedef struct named_column {
    const char *name;
    int64_t place;
} named_column;

/* The model's columns against those of new data. */
typedef struct matching {
    int view;
    const char *const *fitted;
    int64_t fitted_count;
    const char *const *given;
    int64_t given_count;
    int64_t *places; /* of each fitted column among the given ones, or -1 */
    bool *taken;     /* of each given column */
    bool *repeated;  /* of each fitted column: whether either side has its name twice */
    int64_t renamed;
} matching;

static int by_name_then_place(const void *left, const void *right)
{
    const named_column *a = left;
    const named_column *b = right;
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : (a->place > b->place) - (a->place < b->place);
}

static void sort_columns(const char *const *names, int64_t count, named_column *sorted)
{
    for (int64_t j = 0; j < count; j++)
        sorted[j] = (named_column){names[j], j};
    qsort(sorted, (size_t)count, sizeof *sorted, by_name_then_place);
}

static bool is_repeated(const named_column *sorted, int64_t count, int64_t i)
{
    return (i > 0 && strcmp(sorted[i - 1].name, sorted[i].name) == 0) ||
           (i + 1 < count && strcmp(sorted[i + 1].name, sorted[i].name) == 0);
}

/* The k-th column of a name takes the k-th. Returns the number found. */
static int64_t match_equal_names(matching *m, const named_column *fitted, const named_column *given)
{
    int64_t found = 0;
    for (int64_t i = 0, next = 0; i < m->fitted_count; i++) {
        while (next < m->given_count && strcmp(given[next].name, fitted[i].name) < 0)
            next++;
        m->places[fitted[i].place] = -1;
        if (next == m->given_count || strcmp(given[next].name, fitted[i].name) != 0)
            continue;
        m->repeated[fitted[i].place] =
            is_repeated(fitted, m->fitted_count, i) || is_repeated(given, m->given_count, next);
        m->places[fitted[i].place] = given[next].place;
        m->taken[given[next++].place] = true;
        found++;
    }
    return found;
}

/* Order alone tells the columns of one name apart, so it must be the order of the fit. */
static corregen_status check_repeated_names(const matching *m)
{
    bool in_order = true;
    for (int64_t j = 0, last = -1; j < m->fitted_count; last = m->places[j++])
        in_order &= m->places[j] > last;
    for (int64_t j = 0; j < m->fitted_count && !in_order; j++)
        if (m->repeated[j])
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "view %d has its columns in another order than at the fit, and several "
                           "are named \"%s\"",
                           m->view, m->fitted[j]);
    return CORREGEN_OK;
}

static corregen_status refuse_missing(const matching *m, int64_t column)
{
    return CG_FAIL(CORREGEN_ERROR_DATA, "view %d lacks the column \"%s\", which the model needs",
                   m->view, m->fitted[column]);
}

/* A stranger in a missing column's place is that column renamed, unless columns were both added and
 * moved: then the place proves nothing. */
static corregen_status match_renamed(matching *m)
{
    bool moved = false;
    for (int64_t j = 0; j < m->fitted_count; j++)
        moved |= m->places[j] >= 0 && m->places[j] != j;
    const bool places_hold = !moved || m->given_count == m->fitted_count;
    for (int64_t j = 0; j < m->fitted_count; j++) {
        if (m->places[j] >= 0)
            continue;
        if (!places_hold || j >= m->given_count || m->taken[j])
            return refuse_missing(m, j);
        m->places[j] = j;
        m->renamed++;
    }
    return CORREGEN_OK;
}

static corregen_status match_by_position(const matching *m)
{
    if (m->given_count != m->fitted_count)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "view %d has %" PRId64 " columns, but the model was fitted on %" PRId64 "%s",
                       m->view, m->given_count, m->fitted_count,
                       m->fitted && m->given ? " with other names" : "");
    for (int64_t j = 0; j < m->fitted_count; j++)
        m->places[j] = j;
    return CORREGEN_OK;
}

static corregen_status match_by_name(matching *m, cg_arena *arena)
{
    CG_TRY(check_names(m->given, m->given_count));
    named_column *fitted = CG_NEW(arena, named_column, m->fitted_count);
    named_column *given = CG_NEW(arena, named_column, m->given_count);
    m->taken = CG_NEW(arena, bool, m->given_count);
    m->repeated = CG_NEW(arena, bool, m->fitted_count);
    CG_TRY(cg_arena_status(arena));
    sort_columns(m->fitted, m->fitted_count, fitted);
    sort_columns(m->given, m->given_count, given);
    if (match_equal_names(m, fitted, given) == 0) {
        m->renamed = m->fitted_count;
        return match_by_position(m);
    }
    CG_TRY(match_renamed(m));
    return check_repeated_names(m);
}

corregen_status corregen_model_match_features(const corregen_model *model, int32_t view,
                                              const char *const *names, int64_t count,
                                              int64_t *places, corregen_feature_match *match)
{
    CG_TRY(check_view(model, view));
    CG_REQUIRE(places);
    CG_TRY(cg_check_count(count, 1, CORREGEN_MAX_COLUMNS, "the number of columns"));
    matching m = {.view = view,
                  .fitted = model->feature_names[view].names,
                  .fitted_count = model->columns[view],
                  .given = names,
                  .given_count = count,
                  .places = places};
    cg_arena arena = cg_arena_like(&model->arena);
    CG_TRY(cg_arena_release(&arena,
                            m.fitted && names ? match_by_name(&m, &arena) : match_by_position(&m)));
    const corregen_feature_match found = {.renamed = m.renamed, .unused = count - m.fitted_count};
    return match ? CG_EXPORT(match, &found) : CORREGEN_OK;
}
