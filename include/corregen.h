/* libcorregen: clusters samples seen in several views whose pairing is partly wrong, and says
 * which pairs are wrong. C99 and C++.
 *
 * Rules for the whole interface:
 *  - A call that can fail returns a corregen_status; corregen_last_error() names the cause.
 *  - A struct starts with its size and only grows at the end. Start one as
 *    `corregen_scores scores = CORREGEN_INIT(scores);`, which zeroes the other fields.
 *  - Pointers are borrowed for the call unless a comment says otherwise. Plain `float *` matrices
 *    are row-major without padding, and the host owns them.
 *  - A failed create or load leaves NULL. Freeing NULL is fine.
 *  - A NULL `allocator` means malloc; NULL `settings` mean the defaults. Both are copied.
 *  - Separate handles work from separate threads, and any number of threads may share a handle
 *    through calls that take it as const.
 *  - Callbacks run on the calling thread. One that returns anything but CORREGEN_OK ends the call,
 *    which returns that status. Callbacks must not throw or longjmp. */
#ifndef CORREGEN_H
#define CORREGEN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CORREGEN_VERSION "1.1.0"

#if defined(__GNUC__)
#define CORREGEN_API __attribute__((visibility("default")))
#else
#define CORREGEN_API
#endif

/* clang-format off */
#ifdef __cplusplus
#define CORREGEN_INIT(variable) [] \
    { decltype(variable) fresh_{}; fresh_.size = sizeof fresh_; return fresh_; }()
#else
#define CORREGEN_INIT(variable) {.size = sizeof(variable)}
#endif
/* clang-format on */

/* Input past a limit is refused with CORREGEN_ERROR_LIMIT. Later releases may raise them. */
#define CORREGEN_MAX_VIEWS    16
#define CORREGEN_MAX_ROWS     2000000000
#define CORREGEN_MAX_COLUMNS  16777216
#define CORREGEN_MAX_BATCH    32768 /* the rows of a training step */
#define CORREGEN_MAX_CLUSTERS 4096
#define CORREGEN_MAX_BATCHES  4096 /* the runs, donors or sites of a study */
/* Of one view's encoder. */
#define CORREGEN_MAX_PARAMETERS 1000000000

/* The width of corregen_results' `levels`. Hosts size buffers by it, so it never changes. */
#define CORREGEN_MAX_LEVELS 4

/* ---- Status and version --------------------------------------------------------------------- */

typedef enum corregen_status {
    CORREGEN_OK = 0,
    CORREGEN_ERROR_ARGUMENT = 1, /* a NULL, a wrong shape, a buffer too small */
    CORREGEN_ERROR_SETTING = 2,  /* an unknown key or a bad value */
    CORREGEN_ERROR_DATA = 3,     /* a NaN, unequal row counts, too few rows */
    CORREGEN_ERROR_LIMIT = 4,
    CORREGEN_ERROR_MEMORY = 5,
    CORREGEN_ERROR_STATE = 6,   /* calls in the wrong order */
    CORREGEN_ERROR_NUMERIC = 7, /* a loss or gradient that is not finite */
    CORREGEN_ERROR_IO = 8,
    CORREGEN_ERROR_FORMAT = 9,    /* a damaged model or checkpoint, or one from a later release */
    CORREGEN_ERROR_CALLBACK = 10, /* for a host's callback to return */
    CORREGEN_STOPPED = 11         /* for a progress callback to return; the run can go on later */
} corregen_status;

CORREGEN_API const char *corregen_version(void);

/* Such as "CORREGEN_ERROR_DATA". */
CORREGEN_API const char *corregen_status_name(corregen_status status);

/* One line on this thread's latest failure, valid until its next one. */
CORREGEN_API const char *corregen_last_error(void);

typedef struct corregen_system {
    size_t size;
    const char *kernels;     /* what the setting kernels=auto picks */
    const char *blas_config; /* OpenBLAS's version and build */
    const char *blas_core;   /* OpenBLAS's kernel */
    /* NULL, or the value of OPENBLAS_CORETYPE to set because OpenBLAS has fallen back to kernels
     * far older than this CPU. */
    const char *better_blas_core;
    int32_t threads; /* what the setting threads=0 picks */
} corregen_system;

CORREGEN_API corregen_status corregen_system_describe(corregen_system *system);

/* ---- Memory and streams --------------------------------------------------------------------- */

/* `allocate` returns memory aligned as malloc's, or NULL. */
typedef struct corregen_allocator {
    size_t size;
    void *user;
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
} corregen_allocator;

typedef struct corregen_writer {
    size_t size;
    void *user;
    corregen_status (*write)(void *user, const void *bytes, size_t count);
} corregen_writer;

/* `read` stores up to `capacity` bytes and their number in `*count`; 0 means the end. */
typedef struct corregen_reader {
    size_t size;
    void *user;
    corregen_status (*read)(void *user, void *bytes, size_t capacity, size_t *count);
} corregen_reader;

/* ---- Matrices ------------------------------------------------------------------------------- */

typedef enum corregen_kind {
    CORREGEN_DENSE = 0,
    CORREGEN_CSR = 1
} corregen_kind;

typedef enum corregen_type {
    CORREGEN_FLOAT32 = 0,
    CORREGEN_FLOAT64 = 1
} corregen_type;

/* A borrowed view of the host's numbers. As a view of samples, a row that is all NaN, or that
 * `present` marks 0, is absent; an infinity is refused, and so is any other NaN unless
 * `missing_cells` is set. */
typedef struct corregen_matrix {
    size_t size;
    int32_t kind; /* a corregen_kind */
    int32_t type; /* a corregen_type */
    int64_t rows;
    int64_t columns;
    const void *values;
    /* Dense: cell (i, j) is values[i * row_stride + j * column_stride]. */
    int64_t row_stride;
    int64_t column_stride;
    /* CSR: row i is entries row_starts[i] to row_starts[i + 1] - 1, columns strictly rising. */
    const int64_t *row_starts;
    const int32_t *column_indices;
    const uint8_t *present; /* NULL, or a flag for each row */
    /* If not 0, a lone NaN is a cell that was not measured, and is filled from what the fit
     * learned about its view. */
    int64_t missing_cells;
    /* NULL, or a number such as -9999 that counts as NaN does with `missing_cells`. The setting
     * missing_value says the same, and a model remembers that. */
    const double *missing_value;
} corregen_matrix;

/* A view of row-major floats. Inline, so that it carries the size that the host compiled with. */
static inline corregen_matrix corregen_matrix_of(const float *values, int64_t rows, int64_t columns)
{
    corregen_matrix matrix;
    memset(&matrix, 0, sizeof matrix);
    matrix.size = sizeof matrix;
    matrix.rows = rows;
    matrix.columns = columns;
    matrix.values = values;
    matrix.row_stride = columns;
    matrix.column_stride = 1;
    return matrix;
}

/* ---- Data: the views of a set of samples ---------------------------------------------------- */

typedef struct corregen_data corregen_data;

/* Processes that train one model together, each on its own shard of the rows. Every process makes
 * the same calls in the same order, with the same settings. */
typedef struct corregen_group {
    size_t size;
    void *user;
    int32_t rank; /* from 0 */
    int32_t ranks;
    /* Replaces `values` by their sum over the processes, with the same bits in each. */
    corregen_status (*sum)(void *user, void *values, int64_t count, corregen_type type);
} corregen_group;

/* Rows that the host hands over on request, so that they need never be in memory together. */
typedef struct corregen_source {
    size_t size;
    void *user;
    int64_t rows;
    int32_t views;
    const int64_t *columns; /* of each view */
    /* Describes in `batch` the `count` named rows of a view, in that order: never more than 1024
     * or the setting batch_size, whichever is larger. `batch` arrives zeroed with its size set, and
     * the memory stays valid until the next call for any view. If `read` is NULL the data is only a
     * shape: a trainer can take steps on it with preprocess=none, and nothing else can use it. */
    corregen_status (*read)(void *user, int32_t view, const int64_t *rows, int64_t count,
                            corregen_matrix *batch);
    int64_t missing_cells; /* as a matrix's, for every batch */
} corregen_source;

/* Both creates read every row once, to check it. The numbers are not copied: they, and any `user`
 * pointer, must outlive the handle. */
CORREGEN_API corregen_status corregen_data_create(const corregen_matrix *const *views,
                                                  int32_t view_count,
                                                  const corregen_allocator *allocator,
                                                  corregen_data **data);
CORREGEN_API corregen_status corregen_data_create_streamed(const corregen_source *source,
                                                           const corregen_allocator *allocator,
                                                           corregen_data **data);
CORREGEN_API void corregen_data_free(corregen_data *data);

/* A hash of a view's values in their order, by which to tell later that they are the same. It does
 * not depend on how they are stored. 0 past the last view. */
CORREGEN_API uint64_t corregen_data_fingerprint(const corregen_data *data, int32_t view);

/* Says in which batch each row was measured: its run, donor or site. `batch` has an entry for each
 * row, from 0 to count - 1, or -1 where it is not known. Both arrays are copied. A fit or an audit
 * then corrects the views for the batches, and compares each pair with others of its batch.
 *
 * A model knows a batch again by its name, which is its number if `names` is NULL, and maps a batch
 * that it has not seen onto the rows of its fit. A row without a batch is corrected like the batch
 * of the fit that suits it best. In a group, each process gives the same names before it joins. */
CORREGEN_API corregen_status corregen_data_set_batches(corregen_data *data, const int32_t *batch,
                                                       const char *const *names, int32_t count);

/* Makes `data` this process's shard of a larger set. Choosing settings, training and clustering
 * then speak for the whole group; results are still for this shard's rows. */
CORREGEN_API corregen_status corregen_data_join(corregen_data *data, const corregen_group *group);

/* ---- Settings ------------------------------------------------------------------------------- */

typedef struct corregen_settings corregen_settings;

/* New settings are the `compact` preset. docs/settings.md lists the keys. */
CORREGEN_API corregen_status corregen_settings_create(const corregen_allocator *allocator,
                                                      corregen_settings **settings);
CORREGEN_API corregen_status corregen_settings_copy(const corregen_settings *original,
                                                    const corregen_allocator *allocator,
                                                    corregen_settings **settings);
CORREGEN_API void corregen_settings_free(corregen_settings *settings);

/* Values are text in the C locale: "0.2", "256,256", "row". */
CORREGEN_API corregen_status corregen_settings_set(corregen_settings *settings, const char *key,
                                                   const char *value);
CORREGEN_API corregen_status corregen_settings_set_number(corregen_settings *settings,
                                                          const char *key, double value);

/* No value's text needs more bytes than this. */
#define CORREGEN_SETTING_CAPACITY 512
CORREGEN_API corregen_status corregen_settings_get(const corregen_settings *settings,
                                                   const char *key, char *value, size_t capacity);
CORREGEN_API corregen_status corregen_settings_get_number(const corregen_settings *settings,
                                                          const char *key, double *value);

/* Both leave alone the keys that the host has set. The presets, "paper" and "compact", never
 * change; `auto` looks at a bounded sample of the data and may choose better in a later release. */
CORREGEN_API corregen_status corregen_settings_preset(corregen_settings *settings,
                                                      const char *name);
CORREGEN_API corregen_status corregen_settings_auto(corregen_settings *settings,
                                                    const corregen_data *data);

/* Follows the long calls, and can stop them. */
typedef struct corregen_watcher {
    size_t size;
    void *user;
    /* Called at least once a second with the stage in hand, such as "audit" or "train", and the
     * share of it that is done. Return CORREGEN_STOPPED to end the call. */
    corregen_status (*progress)(void *user, const char *stage, double done);
} corregen_watcher;

/* Every call that is given these settings, or a copy, reports to the watcher, and so does a trainer
 * made with them. The watcher is copied; NULL removes it. Models and audits do not keep it.
 * In a group, every process's watcher must stop at the same call, or the others wait in a sum. */
CORREGEN_API corregen_status corregen_settings_watch(corregen_settings *settings,
                                                     const corregen_watcher *watcher);

/* The host's own evidence about pairs, such as a cross-encoder or the gap between two timestamps.
 * The audit learns how far to believe it, beside what it reads from the views. */
typedef struct corregen_scorer {
    size_t size;
    void *user;
    /* How well row rows[k] of view 0 fits row other_rows[k] of `view`, in the data of the call.
     * Higher is better, on any scale that stays the same from call to call. It must be finite, and
     * must not have been learned from the given pairs. */
    corregen_status (*score)(void *user, int32_t view, const int64_t *rows,
                             const int64_t *other_rows, int64_t count, float *scores);
} corregen_scorer;

/* Every call that audits with these settings, or a copy, asks the scorer too. It is copied; NULL
 * removes it. Models and audits keep its weight but not the scorer, so give it again to judge other
 * rows by it. A group of processes cannot have one. */
CORREGEN_API corregen_status corregen_settings_score_with(corregen_settings *settings,
                                                          const corregen_scorer *scorer);

typedef enum corregen_setting_type {
    CORREGEN_SETTING_INTEGER = 0,
    CORREGEN_SETTING_REAL = 1,
    CORREGEN_SETTING_CHOICE = 2
} corregen_setting_type;

typedef struct corregen_setting {
    size_t size;
    const char *key;
    const char *help;
    const char *default_value;
    const char *choices; /* comma-separated, or NULL for a number */
    double minimum;      /* inclusive, of a number */
    double maximum;
    int32_t type;      /* a corregen_setting_type */
    int32_t max_items; /* above 1 for a comma-separated list */
} corregen_setting;

CORREGEN_API int32_t corregen_setting_count(void);
CORREGEN_API corregen_status corregen_setting_describe(int32_t index, corregen_setting *setting);

/* ---- Fitting in one call -------------------------------------------------------------------- */

typedef struct corregen_model corregen_model;

/* What the audit makes of a pair. */
typedef enum corregen_finding {
    CORREGEN_PAIR_RIGHT = 0,
    CORREGEN_PAIR_MOVED = 1,      /* wrong, and `partner` names the right row */
    CORREGEN_PAIR_DUPLICATE = 2,  /* this view's row is a second measurement of another sample */
    CORREGEN_PAIR_WRONG = 3,      /* wrong, and no partner can be named */
    CORREGEN_PAIR_UNFAMILIAR = 4, /* a row is unlike anything learned from; the pair stands */
    CORREGEN_PAIR_UNSURE = 5,     /* it is neither confirmed nor accused; the pair stands */
    CORREGEN_PAIR_ABSENT = 6      /* a row of the pair is missing */
} corregen_finding;

/* Such as "moved"; NULL for any other number. */
CORREGEN_API const char *corregen_finding_name(int32_t finding);

/* Why a pair is wrong or absent, where that is known. */
typedef enum corregen_cause {
    CORREGEN_CAUSE_UNKNOWN = 0,
    CORREGEN_CAUSE_SWAP = 1,    /* two rows changed places */
    CORREGEN_CAUSE_CYCLE = 2,   /* three or more did */
    CORREGEN_CAUSE_SLIP = 3,    /* a run of rows is off by one offset */
    CORREGEN_CAUSE_COPY = 4,    /* the row repeats another sample's */
    CORREGEN_CAUSE_MIXTURE = 5, /* the row is partly another sample's */
    /* Many unrelated samples share the row, so it counts as absent. */
    CORREGEN_CAUSE_PLACEHOLDER = 6
} corregen_cause;

/* Such as "swap"; "" for an unknown cause, and NULL for any other number. */
CORREGEN_API const char *corregen_cause_name(int32_t cause);

/* What a view says about view 0. */
typedef enum corregen_link {
    CORREGEN_LINK_NONE = 0,   /* nothing: they are unrelated, or in another order */
    CORREGEN_LINK_GROUPS = 1, /* what kind of sample a row is, so swaps within a kind go unseen */
    CORREGEN_LINK_ROWS = 2    /* enough to tell similar samples apart */
} corregen_link;

/* Such as "rows"; NULL for any other number. */
CORREGEN_API const char *corregen_link_name(int32_t link);

/* Each row i of view 0 from `first_row` to `last_row` belongs with row i + `offset` of `view`. */
typedef struct corregen_slip {
    size_t size;
    int64_t first_row;
    int64_t last_row;
    int64_t offset;
    int32_t view;
} corregen_slip;

/* What was done about a batch. */
typedef enum corregen_batch_state {
    CORREGEN_BATCH_CORRECTED = 0, /* as at the fit */
    CORREGEN_BATCH_MAPPED = 1,    /* the fit had not seen it */
    CORREGEN_BATCH_SMALL = 2,     /* under five rows, which count as having no batch */
    /* It shares no structure with the rest, so it may differ by its class. It was corrected only
     * if the other batches differ about as much. */
    CORREGEN_BATCH_ALONE_CORRECTED = 3,
    CORREGEN_BATCH_ALONE_KEPT = 4
} corregen_batch_state;

/* Such as "mapped"; NULL for any other number. */
CORREGEN_API const char *corregen_batch_state_name(int32_t state);

/* Where results go. Each pointer may be NULL, and what is not asked for is not computed. */
typedef struct corregen_results {
    size_t size;

    /* One for each row. A sample that is absent from every view has cluster -1 and a NaN. */
    int32_t *cluster;
    float *confidence; /* 1 - d1/d2, for the cosine distances to its own centre and the next */

    /* The pair audit, rows x views. Entry (i, v) is about row i of view 0 and of view v. It is NaN,
     * or -1, for v = 0 and where an absent row leaves it undefined. */
    float *match_probability; /* that the two rows are rightly paired */
    int64_t *best_partner;    /* the row of view v that fits view 0's row best */
    float *unalignable;       /* 0 to 1: how sure that view 0's row has no counterpart in view v */

    /* One for each view; 0 and reliable for view 0. */
    double *mismatch_rate;
    uint8_t *mismatch_rate_reliable; /* 0 where the views say too little about each other */

    /* What was clustered, rows x corregen_model_info.embedding_columns: into a buffer, or in rising
     * blocks of rows to a callback, which needs neither the memory nor the width beforehand. */
    float *embedding;
    int64_t embedding_capacity; /* in floats */
    void *user;
    corregen_status (*take_embedding)(void *user, int64_t first_row, int64_t rows, int64_t columns,
                                      const float *values);

    /* The repair, rows x views like the pair audit. `partner` is the row of view v that belongs
     * with view 0's row i: i itself, another, or -1 where none can be named. No row is named twice,
     * so it is safe to apply. For v = 0 the three are -1, NaN and -1. */
    int64_t *partner;
    float *partner_probability; /* that `partner` is right; NaN where it is -1 */
    int32_t *finding;           /* a corregen_finding */
    /* One for each row: with three or more views and a pair that is found wrong, the view that
     * disagrees with the rest; else -1. */
    int32_t *at_fault;
    /* Views x 2: the ends of a 90% interval around each mismatch rate; 0 and 1 without a link. */
    double *mismatch_interval;

    /* Rows x views like the repair, with -1, NaN or an unknown cause where there is none. */
    int32_t *cause;        /* a corregen_cause */
    int64_t *related;      /* the other sample of a swap, a copy or a mixture */
    int64_t *change_group; /* changes that hold only together share a number, counted from 0 */
    int64_t *runner_up;    /* the likeliest partner after `best_partner` */
    float *runner_up_probability;

    /* One for each view; rows and 1 for view 0. */
    int32_t *link;               /* a corregen_link */
    double *similar_swap_recall; /* the share of look-alikes' swaps that would be found */

    /* Gets `user` and each slipped run, by rising view and row. */
    corregen_status (*take_slip)(void *user, const corregen_slip *slip);

    /* One for each view: 0 where a link of groups rests on the piles' shapes, and independent
     * starts did not agree on it. */
    uint8_t *link_verified;

    /* Rows x CORREGEN_MAX_LEVELS: the cluster at each of corregen_model_info's `levels`, and then
     * -1. */
    int32_t *levels;

    /* The joint neighbour graph, rows x neighbor_count (at most 256): each row's nearest others in
     * this call by all views together, nearest first, and then -1 and NaN. The distances may be
     * NULL. It takes memory for all the rows, and among very many it is approximate. */
    int64_t *neighbors;
    float *neighbor_distances;
    int64_t neighbor_count;

    /* For each batch of the data, and batches x views as for the whole. */
    int32_t *batch_state; /* a corregen_batch_state */
    double *batch_mismatch_rate;
    double *batch_mismatch_interval;

    /* One for each row. */
    uint8_t *unfamiliar; /* 1 for a row unlike anything in the fit, whose confidence is then 0 */
    int32_t *label;      /* from a model that keeps labels, else -1 */
    float *label_probability; /* at most 0.5 for an unfamiliar row */

    /* Rows x views: 0 where the view lacks the sample, or its row counts as absent. */
    uint8_t *present;

    /* The repair across the shards of a group, rows x views like `partner`: the rank that has the
     * row, and its number there. Every process must ask for one of the three if any does, and each
     * then holds the doubted rows of all. corregen_match does not fill them. */
    int32_t *group_partner_rank;
    int64_t *group_partner;
    float *group_partner_probability;
} corregen_results;

/* Trains on the views and clusters their rows. `clusters` is the cluster count, or 0 to follow the
 * setting `clusters`, which by default lets the data choose. `auto` chooses every key that the
 * host has not set, unless `settings` have been given a preset. `results` and `model` may each be
 * NULL. */
CORREGEN_API corregen_status corregen_fit(const corregen_matrix *const *views, int32_t view_count,
                                          int32_t clusters, const corregen_settings *settings,
                                          const corregen_allocator *allocator,
                                          const corregen_results *results, corregen_model **model);

/* The same for data, which may be streamed, have batches or be a shard. */
CORREGEN_API corregen_status corregen_fit_data(const corregen_data *data, int32_t clusters,
                                               const corregen_settings *settings,
                                               const corregen_allocator *allocator,
                                               const corregen_results *results,
                                               corregen_model **model);

/* ---- The pair audit alone ------------------------------------------------------------------- */

/* Says which pairs are wrong and repairs them, without a training or a cluster count. Of a
 * corregen_results, its calls fill what is about pairs, and refuse a request for clusters or
 * embeddings. */
typedef struct corregen_audit corregen_audit;

/* Learns how the views go together, and judges the pairs of `data`. Reads seed, reference_rows,
 * shared_space, search, preprocess, missing_value, empty_rows and placeholders; the last four are
 * `auto`'s unless the host has set them or given a preset. `results` and `audit` may each be NULL.
 */
CORREGEN_API corregen_status corregen_audit_fit(const corregen_data *data,
                                                const corregen_settings *settings,
                                                const corregen_allocator *allocator,
                                                const corregen_results *results,
                                                corregen_audit **audit);
CORREGEN_API void corregen_audit_free(corregen_audit *audit);

/* With what `auto` chose. Valid as long as the audit. */
CORREGEN_API const corregen_settings *corregen_audit_settings(const corregen_audit *audit);

/* Judges other rows, unless the views are plainly in another order than at the fit. Of `settings`
 * it reads only threads, kernels, blas_threads, the watcher and the scorer. */
CORREGEN_API corregen_status corregen_audit_judge(const corregen_audit *audit,
                                                  const corregen_data *data,
                                                  const corregen_settings *settings,
                                                  const corregen_results *results);

/* How well each of the raw `rows` of one view fits each of `other_rows` of another: the log of
 * how much likelier the two are as a pair than as strangers. `scores` is rows x other rows, with
 * NaN for an absent row. If neither view is 0, the score is coarser: that of one Gaussian. */
CORREGEN_API corregen_status corregen_audit_score(const corregen_audit *audit, int32_t view,
                                                  const corregen_matrix *rows, int32_t other_view,
                                                  const corregen_matrix *other_rows,
                                                  const corregen_settings *settings, float *scores);

/* As a model's calls of the same names. */
CORREGEN_API corregen_status corregen_audit_save(const corregen_audit *audit,
                                                 const corregen_writer *writer);
CORREGEN_API corregen_status corregen_audit_save_file(const corregen_audit *audit,
                                                      const char *path);
CORREGEN_API corregen_status corregen_audit_load(const corregen_reader *reader,
                                                 const corregen_allocator *allocator,
                                                 corregen_audit **audit);
CORREGEN_API corregen_status corregen_audit_load_file(const char *path,
                                                      const corregen_allocator *allocator,
                                                      corregen_audit **audit);

/* ---- The repair ----------------------------------------------------------------------------- */

/* Turns an audit's findings into the rows that make mended views. `results` need `partner`,
 * `finding` and `at_fault`. `sources` is rows x views, and gets the row of view v that sample i
 * should have, or -1 for none. No row comes twice. A sample keeps its row of view 0, unless that
 * view is at fault.
 *
 * `accepted` is NULL, or rows x views with 0 for a pair that is to stay as it is. The moves of one
 * `change_group` must be accepted together. A pair whose row another sample takes loses it anyway.
 */
CORREGEN_API corregen_status corregen_plan_repair(const corregen_results *results, int64_t rows,
                                                  int32_t views, const uint8_t *accepted,
                                                  const corregen_allocator *allocator,
                                                  int64_t *sources);

/* ---- Two piles that were never paired ------------------------------------------------------- */

/* Finds which rows of `first` and `second` belong together. The piles may differ in size, a row may
 * have no partner, and the rows' order is no evidence. `known` is NULL, or `known_count` x 2 rows
 * of the first and the second that are known to be partners. Reads the settings of an audit.
 *
 * `results` are as an audit's, for the first pile's rows and two views, and they name rows of the
 * second pile. link[1] says what was found:
 *
 *     ROWS    `partner` is safe to apply. A row without one has the finding `absent`.
 *     GROUPS  Only the known partners are named. `best_partner` is a row of the same kind.
 *     NONE    Nothing.
 *
 * The embedding has the first pile's rows and then the second's, of unit length in one space of at
 * most CORREGEN_MAX_JOINT_COLUMNS, or NaN for an absent row or without a link. Match probabilities
 * and rates are NaN, and a request for clusters is refused. `chosen` is NULL, or gets new settings
 * with what `auto` chose. */
#define CORREGEN_MAX_JOINT_COLUMNS 64
CORREGEN_API corregen_status corregen_match(const corregen_matrix *first,
                                            const corregen_matrix *second, const int64_t *known,
                                            int64_t known_count, const corregen_settings *settings,
                                            const corregen_allocator *allocator,
                                            const corregen_results *results,
                                            corregen_settings **chosen);

/* ---- Encoders ------------------------------------------------------------------------------- */

typedef enum corregen_role {
    CORREGEN_ONLINE = 0,
    CORREGEN_TARGET = 1
} corregen_role;

typedef enum corregen_mode {
    CORREGEN_TRAINING = 0,
    CORREGEN_INFERENCE = 1
} corregen_mode;

/* A host's own encoder for one view: an online network and its momentum copy, the target. A step
 * calls momentum_update, forward for the target and then for the online network, backward and
 * update. The library keeps the predictor, and the host's `user` for as long as the trainer or any
 * model made from it lives. */
typedef struct corregen_encoder_ops {
    size_t size;
    void *user;
    /* `input` is rows x columns, preprocessed, with at most batch_size rows; in training it stays
     * valid until backward. `output` is rows x the setting `embedding`. Threads that share a model
     * call this at the same time. */
    corregen_status (*forward)(void *user, corregen_role role, corregen_mode mode,
                               const float *input, int64_t rows, int64_t columns, float *output);
    /* The loss's gradient at the output of the latest online forward in training mode. It
     * replaces the gradient of the step before. */
    corregen_status (*backward)(void *user, const float *output_gradient, int64_t rows);
    corregen_status (*update)(void *user, double learning_rate);
    /* target = momentum * target + (1 - momentum) * online */
    corregen_status (*momentum_update)(void *user, double momentum);
    /* Needed only to save and load a model or a checkpoint. */
    corregen_status (*save)(void *user, const corregen_writer *writer);
    corregen_status (*load)(void *user, const corregen_reader *reader);
} corregen_encoder_ops;

/* A named array of an encoder or a trainer, such as "online.view0.block1.weight" (outputs x
 * inputs). The host may read and write it in place between calls, for as long as its owner lives.
 */
typedef struct corregen_tensor {
    size_t size;
    char name[64];
    int64_t rows;
    int64_t columns;
    float *values;
    float *gradient; /* from the latest backward pass; NULL for what is not trained */
} corregen_tensor;

/* The built-in encoder, useful alone: an MLP with batch norm and dropout, its target, and Adam.
 * Reads hidden, embedding, dropout and seed. Its tensors are named like "online.block0.weight". */
typedef struct corregen_encoder corregen_encoder;

CORREGEN_API corregen_status corregen_encoder_create(const corregen_settings *settings,
                                                     int64_t columns, int64_t max_batch,
                                                     const corregen_allocator *allocator,
                                                     corregen_encoder **encoder);
CORREGEN_API void corregen_encoder_free(corregen_encoder *encoder);
CORREGEN_API corregen_status corregen_encoder_forward(corregen_encoder *encoder, corregen_role role,
                                                      corregen_mode mode,
                                                      const corregen_matrix *input, float *output);
CORREGEN_API corregen_status corregen_encoder_backward(corregen_encoder *encoder,
                                                       const corregen_matrix *output_gradient);
CORREGEN_API corregen_status corregen_encoder_update(corregen_encoder *encoder,
                                                     double learning_rate);
CORREGEN_API corregen_status corregen_encoder_momentum_update(corregen_encoder *encoder,
                                                              double momentum);
CORREGEN_API corregen_status corregen_encoder_tensor(corregen_encoder *encoder, const char *name,
                                                     corregen_tensor *tensor);
CORREGEN_API int32_t corregen_encoder_tensor_count(const corregen_encoder *encoder);
CORREGEN_API corregen_status corregen_encoder_tensor_at(corregen_encoder *encoder, int32_t index,
                                                        corregen_tensor *tensor);

/* ---- Training step by step, or through callbacks -------------------------------------------- */

typedef struct corregen_trainer corregen_trainer;

typedef struct corregen_progress {
    size_t size;
    int64_t epoch; /* finished epochs */
    int64_t epochs;
    int64_t step; /* finished steps, over all epochs */
    int64_t steps;
    double loss;          /* of the latest step */
    double epoch_loss;    /* the mean over the latest finished epoch */
    double learning_rate; /* of the latest step */
    int32_t warming_up;   /* whether the latest step took Q = I */
    int32_t epoch_ended;  /* whether an epoch has ended since the latest step */
} corregen_progress;

/* One of a step's views x views problems: the queries of one view against the keys of another, or
 * of the same. Absent rows are left out. */
typedef struct corregen_posterior {
    size_t size;
    int32_t query_view;
    int32_t key_view;
    int64_t rows;
    int64_t columns;
    int64_t dimensions;
    const int64_t *query_rows; /* the samples' row numbers */
    const int64_t *key_rows;
    const float *queries;    /* rows x dimensions, of unit length */
    const float *keys;       /* columns x dimensions, of unit length */
    const float *query_mass; /* the marginals; each sums to 1 */
    const float *key_mass;
    float *q; /* rows x columns; the host may overwrite it before the M-step */
} corregen_posterior;

/* Each member may be NULL, for the built-in behaviour. */
typedef struct corregen_callbacks {
    size_t size;
    void *user;
    /* After each step of corregen_trainer_run, and again after each epoch. It may read the trainer
     * and save a checkpoint. */
    corregen_status (*progress)(void *user, corregen_trainer *trainer,
                                const corregen_progress *progress);
    /* Replaces the E-step after warm-up: fills problem->q. */
    corregen_status (*e_step)(void *user, const corregen_posterior *problem);
    /* Replaces the GMM's sample weights: one for each named row, at least 0, on any scale. */
    corregen_status (*marginals)(void *user, int32_t view, const int64_t *rows, int64_t count,
                                 float *weights);
    /* One for each view; a NULL entry keeps the built-in encoder. */
    const corregen_encoder_ops *const *encoders;
} corregen_callbacks;

/* One view's part of a step. Views may bring different rows; equal numbers are the given pairs. */
typedef struct corregen_batch {
    size_t size;
    const int64_t *rows;                    /* the row number of each row of `features` */
    const corregen_matrix *features;        /* raw: the trainer preprocesses them */
    const corregen_matrix *target_features; /* NULL, or other rows for the target encoder */
} corregen_batch;

/* Fits the preprocessing and allocates all that steps need. `data` gives the total rows and must
 * outlive the trainer; the setting `batch_size` is the largest batch. `callbacks` may be NULL. */
CORREGEN_API corregen_status corregen_trainer_create(const corregen_settings *settings,
                                                     const corregen_data *data,
                                                     const corregen_callbacks *callbacks,
                                                     const corregen_allocator *allocator,
                                                     corregen_trainer **trainer);
CORREGEN_API void corregen_trainer_free(corregen_trainer *trainer);

/* corregen_settings_auto on a copy of `settings`, unless they have been given a preset, and then
 * corregen_trainer_create. Quicker than the two, which would each measure the data. */
CORREGEN_API corregen_status corregen_trainer_create_auto(const corregen_settings *settings,
                                                          const corregen_data *data,
                                                          const corregen_callbacks *callbacks,
                                                          const corregen_allocator *allocator,
                                                          corregen_trainer **trainer);

/* Trains to the end of the schedule, from wherever the trainer stands. */
CORREGEN_API corregen_status corregen_trainer_run(corregen_trainer *trainer);

/* The rows that the schedule wants for the next step, valid until the epoch ends. The step
 * moves on, not this call; `*count` is 0 when the epoch has no step left. A host may as well choose
 * its own rows. */
CORREGEN_API corregen_status corregen_trainer_next_rows(corregen_trainer *trainer,
                                                        const int64_t **rows, int64_t *count);

/* The rows of `view` that go with these rows of view 0: with pair_trust=audit the partners that
 * the audit recovered, and else the same. A pair counts only where both of its rows are in the
 * batches. */
CORREGEN_API corregen_status corregen_trainer_partners(const corregen_trainer *trainer,
                                                       int32_t view, const int64_t *rows,
                                                       int64_t count, int64_t *partners);

/* A step is an E-step and then an M-step; an M-step is backward and then update. `batches` has one
 * entry for each view. A step allocates nothing, and one that fails leaves the parameters of the
 * built-in networks as they were. `loss` may be NULL. */
CORREGEN_API corregen_status corregen_trainer_step(corregen_trainer *trainer,
                                                   const corregen_batch *const *batches,
                                                   double *loss);
CORREGEN_API corregen_status corregen_trainer_e_step(corregen_trainer *trainer,
                                                     const corregen_batch *const *batches);
CORREGEN_API corregen_status corregen_trainer_m_step(corregen_trainer *trainer, double *loss);
CORREGEN_API corregen_status corregen_trainer_backward(corregen_trainer *trainer, double *loss);
CORREGEN_API corregen_status corregen_trainer_update(corregen_trainer *trainer);

/* Refits the marginals if the schedule says so, and starts the next epoch. */
CORREGEN_API corregen_status corregen_trainer_end_epoch(corregen_trainer *trainer);

/* A problem of the latest E-step, valid until the next one. */
CORREGEN_API corregen_status corregen_trainer_posterior(corregen_trainer *trainer,
                                                        int32_t query_view, int32_t key_view,
                                                        corregen_posterior *posterior);

/* Each overrides the schedule until it is given a negative value. */
CORREGEN_API corregen_status corregen_trainer_set_rate(corregen_trainer *trainer, double rate);
CORREGEN_API corregen_status corregen_trainer_set_warmup(corregen_trainer *trainer,
                                                         int32_t warming_up);

/* A view's sample weights, one for each row of the data. */
CORREGEN_API corregen_status corregen_trainer_get_weights(const corregen_trainer *trainer,
                                                          int32_t view, float *weights);
CORREGEN_API corregen_status corregen_trainer_set_weights(corregen_trainer *trainer, int32_t view,
                                                          const float *weights);

/* Names start with "online", "target" or "predictor". */
CORREGEN_API corregen_status corregen_trainer_tensor(corregen_trainer *trainer, const char *name,
                                                     corregen_tensor *tensor);
CORREGEN_API int32_t corregen_trainer_tensor_count(const corregen_trainer *trainer);
CORREGEN_API corregen_status corregen_trainer_tensor_at(corregen_trainer *trainer, int32_t index,
                                                        corregen_tensor *tensor);

/* Between steps: t = unit(f'(x)) and p = unit(g(f'(x))) of raw rows, in inference mode. Each output
 * is NULL or rows x the setting `embedding`, with zeros for an absent row. */
CORREGEN_API corregen_status corregen_trainer_embed(corregen_trainer *trainer, int32_t view,
                                                    const corregen_matrix *features,
                                                    float *embedding, float *prediction);

CORREGEN_API corregen_status corregen_trainer_progress(const corregen_trainer *trainer,
                                                       corregen_progress *progress);
/* Valid as long as the trainer. */
CORREGEN_API const corregen_settings *corregen_trainer_settings(const corregen_trainer *trainer);

/* Clusters the trainer's data with the networks as they stand. `results` and `model` may each be
 * NULL. The model does not depend on the trainer. */
CORREGEN_API corregen_status corregen_trainer_finish(corregen_trainer *trainer,
                                                     const corregen_results *results,
                                                     corregen_model **model);

/* A checkpoint holds the whole training state between two steps; a run resumed from it gives the
 * bits of an unbroken one. Loading refuses other data. Of `settings` it reads only threads, kernels
 * and blas_threads. Saving to a path replaces the file in one move or not at all. */
CORREGEN_API corregen_status corregen_trainer_save(const corregen_trainer *trainer,
                                                   const corregen_writer *writer);
CORREGEN_API corregen_status corregen_trainer_save_file(const corregen_trainer *trainer,
                                                        const char *path);
CORREGEN_API corregen_status corregen_trainer_load(const corregen_reader *reader,
                                                   const corregen_settings *settings,
                                                   const corregen_data *data,
                                                   const corregen_callbacks *callbacks,
                                                   const corregen_allocator *allocator,
                                                   corregen_trainer **trainer);
CORREGEN_API corregen_status corregen_trainer_load_file(const char *path,
                                                        const corregen_settings *settings,
                                                        const corregen_data *data,
                                                        const corregen_callbacks *callbacks,
                                                        const corregen_allocator *allocator,
                                                        corregen_trainer **trainer);

/* ---- The fitted model ----------------------------------------------------------------------- */

/* The pointers are valid as long as the model. */
typedef struct corregen_model_info {
    size_t size;
    int32_t views;
    int32_t clusters;
    int32_t clusters_found;  /* fewer than `clusters` if there were too few distinct rows */
    int32_t candidate_count; /* cluster counts that were tried; 0 if the host gave the count */
    const int32_t *candidates;
    const double *candidate_scores; /* higher is better */
    const int64_t *columns;         /* of each view */
    int64_t embedding_columns;
    const float *centers;   /* clusters x embedding_columns */
    int64_t reference_rows; /* prototypes or training rows that it compares new rows with */
    const corregen_settings *settings;
    const double *view_weights; /* how much each view counts in the clustering; they sum to 1 */
    /* Of each cluster, 0 to 1: how well it comes back when the clustering is repeated on part of
     * the rows. NaN where it was not measured, as in a model of format version 1. */
    const double *stability;
    /* 1 if the data does not support these clusters: it has no structure, or not this many. */
    int32_t unsupported;
    /* The other cluster counts in its tree that the data supports best, rising. */
    const int32_t *levels;
    int32_t level_count;
    int32_t finest_cut; /* 0 in a model that was fitted before version 1.1, which has no tree */
    int32_t batches;    /* that it knows how to correct */
    int32_t label_count;
    const char *const *label_names; /* of the labels that it keeps */
} corregen_model_info;

CORREGEN_API corregen_status corregen_model_describe(const corregen_model *model,
                                                     corregen_model_info *info);
CORREGEN_API void corregen_model_free(corregen_model *model);

/* Assigns and audits new rows. A row's cluster depends on the rows predicted with it only if they
 * are of one batch that the fit has not seen. Data is refused if most of its rows are unfamiliar,
 * and would be familiar with the views in another order. Of `settings` it reads only threads,
 * kernels, blas_threads, the watcher and the scorer. */
CORREGEN_API corregen_status corregen_model_predict(const corregen_model *model,
                                                    const corregen_data *data,
                                                    const corregen_settings *settings,
                                                    const corregen_results *results);

/* Keeps the networks, but takes the column statistics and the clusters from `data`. Of `settings`
 * it reads also seed and clusters, where the host has set them. `results` and `reclustered` may
 * each be NULL. */
CORREGEN_API corregen_status corregen_model_recluster(const corregen_model *model,
                                                      const corregen_data *data,
                                                      const corregen_settings *settings,
                                                      const corregen_results *results,
                                                      corregen_model **reclustered);

/* Cuts the model's tree into 1 to `finest_cut` clusters, which it then predicts, describes and
 * saves. A finer cut only divides the clusters of a coarser one. The fit's own count brings back
 * the fit's clusters; any other has no stability. */
CORREGEN_API corregen_status corregen_model_cut(corregen_model *model, int32_t clusters);

/* Gives `cluster`, `confidence` and `levels` for rows of this model's embedding, as after a cut. A
 * row of zeros or NaN is absent. */
CORREGEN_API corregen_status corregen_model_assign(const corregen_model *model,
                                                   const float *embedding, int64_t rows,
                                                   const corregen_results *results);

/* Teaches a finished model to give labels, and leaves its clusters as they are. `label` has an
 * entry for each row of `data`, from 0 to count - 1, or -1 for none. `names` are copied. A label of
 * under five distinct rows is never given, as it would give them away. Of `settings` it reads only
 * threads, kernels and blas_threads. In a group it learns from this shard. */
CORREGEN_API corregen_status corregen_model_keep_labels(corregen_model *model,
                                                        const corregen_data *data,
                                                        const int32_t *label,
                                                        const char *const *names, int32_t count,
                                                        const corregen_settings *settings);

/* Renumbers the model's clusters to agree as far as they can with `earlier`, the clusters that an
 * earlier model predicts for some rows. `cluster` holds this model's for the same rows, and is
 * rewritten. The numbers are still 0 to clusters - 1; a row with -1 in either is left out. */
CORREGEN_API corregen_status corregen_model_renumber(corregen_model *model, const int32_t *earlier,
                                                     int32_t *cluster, int64_t rows);

/* The names of a view's columns, which the model copies and saves; NULL removes them. */
CORREGEN_API corregen_status corregen_model_set_feature_names(corregen_model *model, int32_t view,
                                                              const char *const *names);
/* NULL if the view has none. Valid until they are set again. */
CORREGEN_API const char *const *corregen_model_feature_names(const corregen_model *model,
                                                             int32_t view);

/* What a user should be warned of, after the columns of new data were matched to a model's. */
typedef struct corregen_feature_match {
    size_t size;
    int64_t renamed; /* columns that were taken by position, although their name differs */
    int64_t unused;  /* further columns, which are left out */
} corregen_feature_match;

/* For each of the model's columns of a view, finds its place among the `count` columns of new data
 * by name. Where either side has no names, or they share none, the columns go by position; so does
 * one that was renamed in its place. A column that is missing is an error that names it. Columns
 * that share a name are taken in order, unless the columns were reordered, which is then an error.
 * `names` and `match` may be NULL. */
CORREGEN_API corregen_status corregen_model_match_features(const corregen_model *model,
                                                           int32_t view, const char *const *names,
                                                           int64_t count, int64_t *places,
                                                           corregen_feature_match *match);

/* Saving to a path replaces the file in one move or not at all; it keeps the permissions and
 * follows links. Saving to memory always stores the
 * size needed in `*bytes`; pass a NULL buffer to ask for it. */
CORREGEN_API corregen_status corregen_model_save(const corregen_model *model,
                                                 const corregen_writer *writer);
CORREGEN_API corregen_status corregen_model_save_file(const corregen_model *model,
                                                      const char *path);
CORREGEN_API corregen_status corregen_model_save_memory(const corregen_model *model, void *buffer,
                                                        size_t capacity, size_t *bytes);

/* `callbacks` is NULL unless the model was trained with the host's encoders. */
CORREGEN_API corregen_status corregen_model_load(const corregen_reader *reader,
                                                 const corregen_callbacks *callbacks,
                                                 const corregen_allocator *allocator,
                                                 corregen_model **model);
CORREGEN_API corregen_status corregen_model_load_file(const char *path,
                                                      const corregen_callbacks *callbacks,
                                                      const corregen_allocator *allocator,
                                                      corregen_model **model);
CORREGEN_API corregen_status corregen_model_load_memory(const void *buffer, size_t bytes,
                                                        const corregen_callbacks *callbacks,
                                                        const corregen_allocator *allocator,
                                                        corregen_model **model);

/* ---- Tables: ids, names, gaps and warnings -------------------------------------------------- */

/* The rules by which the tool and Python take in their users' data, for hosts that want the same.
 * examples/tables.c goes through them in order. */

/* A view as it was given, before its rows are joined with the others'. Only `matrix` is needed. */
typedef struct corregen_table {
    size_t size;
    const corregen_matrix *matrix;
    const char *label;           /* what messages call it, such as its file; else "view 0" */
    const char *name;            /* the view's own, such as "rna", by which a model knows it */
    const char *const *features; /* a name for each column */
    const char *const *ids;      /* a name for each row */
    const char *const *keys;     /* what the join compares of each id, if not all of it */
    int32_t may_hold_ids;        /* 1 if nobody has said whether a column holds the samples' ids */
} corregen_table;

/* What a user should check. Later releases add to the list. */
typedef enum corregen_warning_code {
    CORREGEN_WARNING_NO_IDS = 0,          /* a view without ids follows the order of another */
    CORREGEN_WARNING_LACKING_IDS = 1,     /* a table lacks some of the samples */
    CORREGEN_WARNING_RENAMED_COLUMNS = 2, /* columns with new names were taken by position */
    CORREGEN_WARNING_UNUSED_COLUMNS = 3,  /* further columns were left out */
    CORREGEN_WARNING_MISSING_CELLS = 4,
    CORREGEN_WARNING_MISSING_VALUE = 5, /* a number counts as a missing cell */
    CORREGEN_WARNING_EMPTY_ROWS = 6,    /* rows of zeros count as absent */
    CORREGEN_WARNING_PLACEHOLDERS = 7,
    CORREGEN_WARNING_UNAUDITED = 8,
    CORREGEN_WARNING_NO_LINK = 9,
    CORREGEN_WARNING_UNRELIABLE_RATE = 10,
    CORREGEN_WARNING_FEWER_CLUSTERS = 11,
    CORREGEN_WARNING_UNSUPPORTED_CLUSTERS = 12,
    CORREGEN_WARNING_UNCLUSTERED = 13,
    CORREGEN_WARNING_OTHER_CLUSTERS = 14, /* they hardly correspond to an earlier model's */
    CORREGEN_WARNING_SLOW_BLAS = 15,
    CORREGEN_WARNING_GROUPS_ONLY = 16,
    CORREGEN_WARNING_UNVERIFIED_LINK = 17,
    CORREGEN_WARNING_LACKING_VIEW = 18,
    CORREGEN_WARNING_LACKING_COLUMNS = 19,
    CORREGEN_WARNING_NO_BATCH = 20,   /* rows have none, or one that is too small */
    CORREGEN_WARNING_LONE_BATCH = 21, /* it may be a class */
    CORREGEN_WARNING_UNFAMILIAR_ROWS = 22
} corregen_warning_code;

/* Such as "no_link"; NULL for any other number. */
CORREGEN_API const char *corregen_warning_name(int32_t code);

typedef struct corregen_warning {
    size_t size;
    const char *text; /* one sentence, with the host's own labels and names in it */
    int32_t code;     /* a corregen_warning_code */
    int32_t view;     /* the table that it is about, or -1 */
} corregen_warning;

/* Hears a call's warnings. Each call below may be given NULL instead. */
typedef struct corregen_listener {
    size_t size;
    void *user;
    corregen_status (*warn)(void *user, const corregen_warning *warning);
} corregen_listener;

/* The place of the column that holds the samples' ids, or -1: one headed "id" or "sample_id"; else
 * the first, if it holds text or is headed like "patient_id"; else one headed "name" or "sample".
 */
CORREGEN_API int64_t corregen_find_id_column(const char *const *headings, int64_t count,
                                             int32_t first_holds_text);

/* Which row of each table belongs to each sample. */
typedef struct corregen_join corregen_join;

/* The samples are the ids of the first `views` tables, as first seen. Any further tables, such as
 * one of labels, add none, and may have no columns. A table without ids follows the first view that
 * has them, and if none has, rows are paired in order.
 *
 * It refuses what would pair rows wrongly: unequal row counts, a table that shares no id, row
 * numbers from 0 beside row numbers from 1, a column that looks like ids in another order, and an
 * id that comes twice, unless all tables list the same ids in the same order. */
CORREGEN_API corregen_status corregen_join_create(const corregen_table *const *tables,
                                                  int32_t table_count, int32_t views,
                                                  const corregen_listener *listener,
                                                  const corregen_allocator *allocator,
                                                  corregen_join **join);
CORREGEN_API void corregen_join_free(corregen_join *join);
CORREGEN_API int64_t corregen_join_rows(const corregen_join *join);
/* Each sample's row in the table, or -1; NULL where sample i is row i. Valid as long as the join.
 */
CORREGEN_API const int64_t *corregen_join_sources(const corregen_join *join, int32_t table);

/* The names of a model's or an audit's views and columns. It is valid as long as its owner. */
typedef struct corregen_names corregen_names;

/* Each copies the tables' `name` and `features`, and saves them from then on. */
CORREGEN_API corregen_status corregen_model_set_names(corregen_model *model,
                                                      const corregen_table *const *tables,
                                                      int32_t views);
CORREGEN_API corregen_status corregen_audit_set_names(corregen_audit *audit,
                                                      const corregen_table *const *tables,
                                                      int32_t views);
CORREGEN_API const corregen_names *corregen_model_names(const corregen_model *model);
CORREGEN_API const corregen_names *corregen_audit_names(const corregen_audit *audit);

/* NULL for a view without a name, and 0 past the last view. */
CORREGEN_API const char *corregen_names_view(const corregen_names *names, int32_t view);
CORREGEN_API int64_t corregen_names_columns(const corregen_names *names, int32_t view);

/* For each view of the fit, finds its place among new tables, of which it reads `name` and `label`.
 * A view that had no name goes by its number, as "1". Names that the fit does not know go by
 * position, unless other views have moved, which is then an error. */
CORREGEN_API corregen_status corregen_names_match_views(const corregen_names *names,
                                                        const corregen_table *const *tables,
                                                        int32_t views, int32_t *places);

/* As corregen_model_match_features, with its doubts as warnings. */
CORREGEN_API corregen_status corregen_names_match_columns(const corregen_names *names, int32_t view,
                                                          const corregen_table *table,
                                                          const corregen_listener *listener,
                                                          int64_t *places);

/* As the two above, for new data that may lack views, or up to a tenth of a view's columns. What is
 * lacking gets the place -1 and a warning; give it as absent rows or missing cells. A NULL table
 * stands for a lacking view. Where there are fewer tables than views, one without a known name is
 * the view whose columns it has. */
CORREGEN_API corregen_status corregen_names_find_views(const corregen_names *names,
                                                       const corregen_table *const *tables,
                                                       int32_t count,
                                                       const corregen_listener *listener,
                                                       int32_t *places);
CORREGEN_API corregen_status corregen_names_find_columns(const corregen_names *names, int32_t view,
                                                         const corregen_table *table,
                                                         const corregen_listener *listener,
                                                         int64_t *places);

typedef struct corregen_gaps {
    size_t size;
    int64_t absent_rows;   /* all NaN, or marked */
    int64_t missing_cells; /* the NaNs of the other rows */
    int64_t coded_cells;   /* that have the setting missing_value */
    int64_t empty_rows;    /* of zeros, if the setting empty_rows makes them absent */
    double missing_value;  /* NaN for none */
} corregen_gaps;

/* Counts what a view did not measure, warns of it, and refuses an infinity. `settings` are those of
 * a model or an audit, or NULL before there is one. `gaps` may be NULL. */
CORREGEN_API corregen_status corregen_count_gaps(const corregen_table *table, int32_t view,
                                                 const corregen_settings *settings,
                                                 const corregen_listener *listener,
                                                 corregen_gaps *gaps);

/* The same for a view of data, which may be streamed. `label` may be NULL. */
CORREGEN_API corregen_status corregen_data_count_gaps(const corregen_data *data, int32_t view,
                                                      const char *label,
                                                      const corregen_settings *settings,
                                                      const corregen_listener *listener,
                                                      corregen_gaps *gaps);

/* Warns of what is doubtful in a call's results, as far as they were asked for. The tables have the
 * joined rows. With a `model`, it also warns if that has poor clusters. */
CORREGEN_API corregen_status corregen_review_results(const corregen_table *const *tables,
                                                     int32_t views, const corregen_model *model,
                                                     const corregen_results *results,
                                                     const corregen_listener *listener);

/* Warns of rows and batches that were not corrected as asked. `results` have `batch_state`, and
 * `model` may be NULL. */
CORREGEN_API corregen_status corregen_review_batches(const corregen_data *data,
                                                     const corregen_model *model,
                                                     const corregen_results *results,
                                                     const corregen_listener *listener);

/* As corregen_review_results, for those of corregen_match, with its two piles. */
CORREGEN_API corregen_status corregen_review_match(const corregen_table *const *piles,
                                                   const corregen_results *results,
                                                   const corregen_listener *listener);

/* After corregen_model_renumber: the share of the rows that have their earlier number, with a
 * warning if that is under half. `agreement` may be NULL. */
CORREGEN_API corregen_status corregen_review_numbers(const int32_t *earlier, const int32_t *cluster,
                                                     int64_t rows,
                                                     const corregen_listener *listener,
                                                     double *agreement);

/* Warns if this machine is set up to be needlessly slow. */
CORREGEN_API corregen_status corregen_review_system(const corregen_listener *listener);

/* ---- What each cluster is ------------------------------------------------------------------- */

/* For each cluster and view, the `count` columns that most set the cluster apart, by falling size
 * of the effect. In a view that is mostly zeros and never negative, only columns that are raised in
 * the cluster count. The host owns the arrays, clusters x views x count, and each may be NULL.
 * Places that stay empty get feature -1 and NaNs. */
typedef struct corregen_markers {
    size_t size;
    int64_t count;
    int64_t *feature;
    double *effect; /* Cohen's d: mean_inside - mean_outside, over their pooled deviation */
    double *mean_inside;
    double *mean_outside;
} corregen_markers;

/* Reads the host's own columns once. `cluster` has an entry for each row, -1 to leave it out.
 * `finding` is NULL or the audit's, and then a view's rows that are wrongly paired are left out.
 * `settings` are the model's or a copy, for which rows and cells are missing, and for a watcher.
 * Rows are compared within their batches. In a group it speaks for this shard. */
CORREGEN_API corregen_status corregen_markers_find(const corregen_data *data,
                                                   const int32_t *cluster, int32_t clusters,
                                                   const int32_t *finding,
                                                   const corregen_settings *settings,
                                                   const corregen_markers *markers);

/* ---- The mathematics alone, for a host with its own networks -------------------------------- */

/* Reads temperature, softmax, posterior, beta, pair_share, rho, sinkhorn_reg and sinkhorn_rounds.
 * Queries (N x D) and keys (M x D) are scaled to unit length inside; row i of each is the given
 * pair, and where N and M differ the further rows have none. */
typedef struct corregen_objective corregen_objective;

typedef enum corregen_relation {
    CORREGEN_ACROSS_VIEWS = 0,
    CORREGEN_WITHIN_VIEW = 1
} corregen_relation;

CORREGEN_API corregen_status corregen_objective_create(const corregen_settings *settings,
                                                       int64_t max_batch, int64_t dimensions,
                                                       const corregen_allocator *allocator,
                                                       corregen_objective **objective);
CORREGEN_API void corregen_objective_free(corregen_objective *objective);

/* The E-step: fills `q`, N x M. Weights are on any scale; NULL means uniform. */
CORREGEN_API corregen_status corregen_objective_posterior(
    corregen_objective *objective, corregen_relation relation, const corregen_matrix *queries,
    const corregen_matrix *keys, const float *query_weights, const float *key_weights, float *q);

/* The M-step's loss, and if `gradient` is not NULL its gradient at the queries as given, N x D. */
CORREGEN_API corregen_status corregen_objective_loss(corregen_objective *objective,
                                                     const corregen_matrix *queries,
                                                     const corregen_matrix *keys,
                                                     const corregen_matrix *q, double *loss,
                                                     float *gradient);

/* ---- Transport with virtual samples --------------------------------------------------------- */

/* Reads sinkhorn_reg, sinkhorn_rounds, sinkhorn_tolerance and rho. */
typedef struct corregen_transport corregen_transport;

typedef struct corregen_transport_report {
    size_t size;
    int32_t rounds;
    int32_t converged;     /* the marginal error met the tolerance, or without one, u stood still */
    double marginal_error; /* the sum of |row sum - mass|, the virtual row included */
    double mass;           /* exchanged between real samples */
} corregen_transport_report;

CORREGEN_API corregen_status corregen_transport_create(const corregen_settings *settings,
                                                       int64_t max_rows, int64_t max_columns,
                                                       const corregen_allocator *allocator,
                                                       corregen_transport **transport);
CORREGEN_API void corregen_transport_free(corregen_transport *transport);

/* The masses are single rows or columns with equal sums; NULL means uniform with sum 1. Outputs may
 * be NULL: `plan` has the cost's shape, and `virtual_share` is the share of each row's mass that
 * went to the virtual sample. */
CORREGEN_API corregen_status corregen_transport_solve(corregen_transport *transport,
                                                      const corregen_matrix *cost,
                                                      const corregen_matrix *row_mass,
                                                      const corregen_matrix *column_mass,
                                                      float *plan, float *virtual_share,
                                                      corregen_transport_report *report);

/* ---- GMM marginals -------------------------------------------------------------------------- */

/* A Gaussian mixture with diagonal covariances. Reads seed, the gmm_ keys and marginal_momentum. */
typedef struct corregen_gmm corregen_gmm;

/* The pointers are valid until the next fit. */
typedef struct corregen_gmm_report {
    size_t size;
    int32_t rounds;
    int32_t converged;
    double mean_log_likelihood; /* of the fitted parameters */
    const float *weights;       /* components */
    const float *means;         /* components x columns */
    const float *variances;     /* components x columns */
} corregen_gmm_report;

CORREGEN_API corregen_status corregen_gmm_create(const corregen_settings *settings,
                                                 int32_t components, int64_t max_rows,
                                                 int64_t columns,
                                                 const corregen_allocator *allocator,
                                                 corregen_gmm **gmm);
CORREGEN_API void corregen_gmm_free(corregen_gmm *gmm);

/* Starts from equal weights and the given means and variances, components x columns. NULL means
 * are chosen by greedy k-means++; NULL variances are gmm_added_variance. `report` may be NULL. */
CORREGEN_API corregen_status corregen_gmm_fit(corregen_gmm *gmm, const corregen_matrix *points,
                                              const corregen_matrix *start_means,
                                              const corregen_matrix *start_variances,
                                              corregen_gmm_report *report);

/* Each row's most probable component and the paper's sample weight, for which the components'
 * shares are those of the fitted rows. Either output may be NULL. */
CORREGEN_API corregen_status corregen_gmm_predict(corregen_gmm *gmm, const corregen_matrix *points,
                                                  int32_t *component, float *sample_weights);

/* Moves `stored` towards the rows' sample weights by marginal_momentum. If `first`, it sets every
 * one to their mean instead. */
CORREGEN_API corregen_status corregen_gmm_update_weights(corregen_gmm *gmm,
                                                         const corregen_matrix *points,
                                                         int32_t first, float *stored);

/* ---- k-means -------------------------------------------------------------------------------- */

typedef enum corregen_metric {
    CORREGEN_EUCLIDEAN = 0,
    CORREGEN_COSINE = 1
} corregen_metric;

typedef struct corregen_kmeans_report {
    size_t size;
    int32_t rounds; /* of the best start */
    int32_t converged;
    int32_t clusters_found; /* fewer than asked for if there are too few distinct rows */
    double inertia;         /* the sum of squared distances, between unit vectors for cosine */
} corregen_kmeans_report;

/* The best of kmeans_starts runs of at most kmeans_rounds, from greedy k-means++. If `starts` is
 * not NULL, each `clusters` rows of it start one run instead. Outputs may be NULL: `cluster` has
 * one entry for each row, and `centers` is clusters x columns. */
CORREGEN_API corregen_status corregen_kmeans(const corregen_matrix *points, int32_t clusters,
                                             corregen_metric metric, const corregen_matrix *starts,
                                             const corregen_settings *settings,
                                             const corregen_allocator *allocator, int32_t *cluster,
                                             float *centers, corregen_kmeans_report *report);

/* ---- Neighbours and principal axes ---------------------------------------------------------- */

/* The `count` rows of `points` that are nearest to each query, nearest first, by exact search. If
 * `queries` is NULL the points are the queries, and a row is not its own neighbour. Each output is
 * NULL or queries x count, with -1 and infinity where the points run out. */
CORREGEN_API corregen_status corregen_neighbors(const corregen_matrix *points,
                                                const corregen_matrix *queries, int32_t count,
                                                corregen_metric metric,
                                                const corregen_settings *settings,
                                                const corregen_allocator *allocator,
                                                int64_t *neighbors, float *distances);

/* The same for very many points, by an approximate index that finds about the share `recall` of
 * the true neighbours, such as 0.95. `count` is at most 256. Few points or queries get the exact
 * search. */
CORREGEN_API corregen_status corregen_neighbors_at_recall(
    const corregen_matrix *points, const corregen_matrix *queries, int32_t count,
    corregen_metric metric, double recall, const corregen_settings *settings,
    const corregen_allocator *allocator, int64_t *neighbors, float *distances);

/* The `count` strongest principal axes of the rows. Outputs may be NULL: `axes` is count x columns,
 * `variances` has one entry for each axis, and `coordinates`, of the centred rows, is rows x count.
 * Each axis has unit length and its largest entry is positive; axes past the rank are zero. */
CORREGEN_API corregen_status corregen_principal_axes(const corregen_matrix *points, int32_t count,
                                                     const corregen_settings *settings,
                                                     const corregen_allocator *allocator,
                                                     float *axes, float *variances,
                                                     float *coordinates);

/* ---- Scores and the paper's noise ----------------------------------------------------------- */

/* Shares, not percentages. */
typedef struct corregen_scores {
    size_t size;
    double accuracy; /* under the best one-to-one matching of clusters to classes */
    double nmi;      /* over the arithmetic mean of the entropies */
    double ari;
    double fowlkes_mallows;
    double cmr; /* the category-level mismatch ratio, of the classes alone */
} corregen_scores;

/* Labels are names: any values, at most CORREGEN_MAX_CLUSTERS distinct ones on each side. */
CORREGEN_API corregen_status corregen_score_clusters(const int32_t *classes,
                                                     const int32_t *clusters, int64_t rows,
                                                     const corregen_allocator *allocator,
                                                     corregen_scores *scores);

/* CAR: the share of rows i with classes[i] = partner_classes[partners[i * stride]], among those
 * whose partner is not -1. For view v of an audit, pass best_partner + v and the view count. */
CORREGEN_API corregen_status corregen_score_partners(const int32_t *classes,
                                                     const int32_t *partner_classes,
                                                     const int64_t *partners, int64_t stride,
                                                     int64_t rows, double *car);

/* The area under the ROC curve of values[i * stride] for telling the `positive` rows from the
 * rest, NaNs left out. It is NaN if only one kind remains. */
CORREGEN_API corregen_status corregen_score_auc(const float *values, int64_t stride,
                                                const uint8_t *positive, int64_t rows,
                                                const corregen_allocator *allocator, double *auc);

/* Permutes floor(ratio * rows) random rows among themselves: row i of the mismatched view is row
 * origin[i] of the clean one. Give each view its own seed. */
CORREGEN_API corregen_status corregen_noise_mismatch(int64_t rows, double ratio, uint64_t seed,
                                                     const corregen_allocator *allocator,
                                                     int64_t *origin);

/* Adds Gaussian noise, with each column's own mean and deviation, to floor(ratio * rows) random
 * rows in place. Absent rows and missing cells stay NaN. `corrupted` is NULL or gets a flag for
 * each row. */
CORREGEN_API corregen_status corregen_noise_corrupt(float *values, int64_t rows, int64_t columns,
                                                    double ratio, uint64_t seed,
                                                    const corregen_allocator *allocator,
                                                    uint8_t *corrupted);

#ifdef __cplusplus
}
#endif

#endif
