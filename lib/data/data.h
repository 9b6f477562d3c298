/* The views of a set of samples, in memory or behind the host's callback. */
#ifndef CG_DATA_DATA_H
#define CG_DATA_DATA_H

#include "core/settings.h"

/* The most rows that anything but a training step reads at once. */
#define CG_READ_ROWS 1024

/* Bit v says that view v has the row. */
typedef uint16_t cg_presence;
_Static_assert(CORREGEN_MAX_VIEWS <= 16, "cg_presence needs a bit for each view");

static inline bool cg_has_view(cg_presence presence, int view)
{
    return presence >> view & 1;
}

static inline cg_presence cg_pair_of_views(int first, int second)
{
    return (cg_presence)(1U << first | 1U << second);
}

static inline bool cg_has_views(cg_presence presence, cg_presence views)
{
    return (presence & views) == views;
}

typedef struct cg_batches {
    int32_t count;         /* 0 for none */
    const int32_t *of_row; /* -1 where it is not known */
    const char **names;
    uint64_t *keys; /* hashes of the names, which a model keeps in their place */
} cg_batches;

struct corregen_data {
    cg_arena arena;
    int views;
    int64_t rows;
    int64_t columns[CORREGEN_MAX_VIEWS];
    bool in_memory;
    corregen_matrix matrices[CORREGEN_MAX_VIEWS];
    corregen_source source;
    /* Of two piles, whose rows are numbered one after the other: the first row of view 1. Else 0.
     */
    int64_t second_pile;
    cg_presence *presence; /* NULL if the data is only a shape */
    int64_t usable_rows;   /* with at least one view */
    uint64_t fingerprint;
    uint64_t view_fingerprints[CORREGEN_MAX_VIEWS];
    cg_batches batches;

    cg_presence *empty;                /* for each row, the views in which it is all zeros */
    cg_presence views_with_empty_rows; /* in any shard of the group */
    cg_presence *placeholders;         /* NULL, or for each row the views in which it is one */

    /* A copy of the host's data may mask rows and cells, and read a view's rows in another order.
     */
    const cg_presence *given_presence;
    const double *missing_values[CORREGEN_MAX_VIEWS];
    const int32_t *order[CORREGEN_MAX_VIEWS];

    corregen_group group; /* one rank, until the host joins a larger one */
    int64_t group_usable_rows;
    int64_t usable_rows_before; /* in the lower ranks */
    int64_t smallest_shard;
};

/* Some rows of a matrix. */
typedef struct cg_rows {
    corregen_matrix matrix;
    const int64_t *places; /* in the matrix; negative for an absent row */
    int64_t count;
    /* For their batches: NULL, or their data, where they are listed or else run from `first` on. */
    const corregen_data *data;
    const int64_t *numbers;
    int64_t first;
} cg_rows;

static inline int32_t cg_batch_of(const corregen_data *data, int64_t row)
{
    return data && data->batches.count > 0 ? data->batches.of_row[row] : -1;
}

/* Two views that are not paired. Free it with corregen_data_free. */
corregen_status cg_data_create_piles(const corregen_matrix *first, const corregen_matrix *second,
                                     const corregen_allocator *allocator, corregen_data **data);

corregen_status cg_data_check_readable(const corregen_data *data);

/* `places` is room for `count` numbers. The result borrows `rows`, and is valid until the next
 * read. */
corregen_status cg_data_read(const corregen_data *data, int view, const int64_t *rows,
                             int64_t count, int64_t *places, cg_rows *result);

/* The same for at most CG_READ_ROWS consecutive rows. */
corregen_status cg_data_read_run(const corregen_data *data, int view, int64_t first, int64_t count,
                                 int64_t *places, cg_rows *result);

/* Copies the rows that have the view to `kept`, and returns their number. */
int64_t cg_data_keep_present(const corregen_data *data, int view, const int64_t *rows,
                             int64_t count, int64_t *kept);

/* Refuses more clusters than there will be rows to cluster. */
corregen_status cg_check_clusters(const cg_settings *settings, const corregen_data *data);

/* Checks a matrix of the host's and finds its rows' places. Messages name rows by `numbers`, or by
 * their place if that is NULL. */
corregen_status cg_rows_check(cg_rows *rows, int view, const int64_t *numbers, int64_t *places);

/* A copy that borrows from `data` and has this presence. If `with_group`, every process of a group
 * must call it; if not, the copy stands alone. */
corregen_status cg_data_with_presence(const corregen_data *data, cg_presence *presence,
                                      bool with_group, cg_arena *arena, corregen_data **copy);

/* Learns the other shards' row counts. Every process of the group must call it. */
corregen_status cg_data_meet_group(corregen_data *data, const corregen_group *group);

/* batches.c. A code is a row's batch, cluster or label, from 0 to count - 1, or -1 for none. */
corregen_status cg_check_codes(const int32_t *codes, int64_t rows, int32_t count, const char *what);

/* The rows of code c are rows[starts[c]] up to rows[starts[c + 1]]. Those without one come last, as
 * code `count`. */
typedef struct cg_listing {
    const int64_t *rows;
    const int64_t *starts;
} cg_listing;

/* `codes` may be NULL, if no row has one. */
corregen_status cg_list_by_code(const int32_t *codes, int64_t rows, int32_t count, cg_arena *arena,
                                cg_listing *listing);

/* Does nothing in a group of one. */
corregen_status cg_group_sum(const corregen_group *group, void *values, int64_t count,
                             corregen_type type);

#endif
