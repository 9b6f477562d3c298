/* Two tables with ids and names, as a host's users would bring them: joined, audited and reviewed.
 */
#include <corregen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(corregen_status status)
{
    if (status != CORREGEN_OK) {
        fprintf(stderr, "%s\n", corregen_last_error());
        exit(1);
    }
}

static corregen_status print_warning(void *user, const corregen_warning *warning)
{
    (void)user;
    printf("%s: %s\n", corregen_warning_name(warning->code), warning->text);
    return CORREGEN_OK;
}

int main(void)
{
    const float rna[3][2] = {{1, 5}, {2, NAN}, {3, 7}};
    const float protein[2][2] = {{30, 3}, {10, 1}};
    const char *const ids[2][3] = {{"ann", "bo", "cy"}, {"cy", "ann"}};
    const char *const features[2][2] = {{"CD3E", "LYZ"}, {"CD4", "CD8"}};
    const char *const names[2] = {"rna", "protein"};
    corregen_matrix matrices[2] = {corregen_matrix_of(rna[0], 3, 2),
                                   corregen_matrix_of(protein[0], 2, 2)};
    corregen_table blank = CORREGEN_INIT(blank);
    corregen_table tables[2] = {blank, blank};
    const corregen_table *const given[2] = {&tables[0], &tables[1]};
    for (int view = 0; view < 2; view++) {
        tables[view].matrix = &matrices[view];
        tables[view].label = tables[view].name = names[view];
        tables[view].ids = ids[view];
        tables[view].features = features[view];
    }
    corregen_listener listener = CORREGEN_INIT(listener);
    listener.warn = print_warning;

    /* The host moves the rows. View 0's are in place, as it has every sample. */
    corregen_join *join = NULL;
    check(corregen_join_create(given, 2, 2, &listener, NULL, &join));
    const int64_t *sources = corregen_join_sources(join, 1);
    float joined[3][2];
    for (int i = 0; i < 6; i++)
        joined[i / 2][i % 2] = sources[i / 2] < 0 ? NAN : protein[sources[i / 2]][i % 2];
    matrices[1] = corregen_matrix_of(joined[0], corregen_join_rows(join), 2);
    matrices[0].missing_cells = 1;
    corregen_join_free(join);

    const corregen_matrix *const views[2] = {&matrices[0], &matrices[1]};
    float match_probability[3][2];
    corregen_results results = CORREGEN_INIT(results);
    results.match_probability = match_probability[0];
    corregen_data *data = NULL;
    corregen_audit *audit = NULL;
    check(corregen_data_create(views, 2, NULL, &data));
    check(corregen_audit_fit(data, NULL, NULL, &results, &audit));
    for (int view = 0; view < 2; view++)
        check(corregen_count_gaps(given[view], view, corregen_audit_settings(audit), &listener,
                                  NULL));
    check(corregen_review_results(given, 2, NULL, &results, &listener));

    /* With its names, the audit finds its views among later tables. */
    const corregen_table *const later[2] = {&tables[1], &tables[0]};
    int32_t places[2];
    check(corregen_audit_set_names(audit, given, 2));
    check(corregen_names_match_views(corregen_audit_names(audit), later, 2, places));
    printf("view 0 is now table %d\n", places[0]);

    corregen_audit_free(audit);
    corregen_data_free(data);
    return 0;
}
