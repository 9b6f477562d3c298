#include "core/settings_table.h"

#include "core/numbers.h"
#include "core/parallel.h"

#include <float.h>

#define KEY(field) .key = #field, .offset = offsetof(cg_settings, field)
#define INTEGER(field, least, most)                                                                \
    KEY(field), .type = CORREGEN_SETTING_INTEGER, .minimum = (least), .maximum = (most)
#define REAL(field, least, most)                                                                   \
    KEY(field), .type = CORREGEN_SETTING_REAL, .minimum = (least), .maximum = (most)
#define CHOICE(field, names) KEY(field), .type = CORREGEN_SETTING_CHOICE, .choices = (names)

#define MAX_WIDTH  16384
#define MAX_ROUNDS 1e9
#define MAX_EPOCHS 1e6

/* A new key's default must be the behaviour without it: stored models do not name it. */
const cg_setting_entry cg_setting_table[] = {
    {INTEGER(clusters, 0, CORREGEN_MAX_CLUSTERS), .compact = "0",
     .help = "The number of clusters; 0 lets the data choose."},
    {INTEGER(seed, 0, 0x1p53 - 1), .compact = "0", .help = "Seeds every random choice."},
    {INTEGER(threads, 0, CG_MAX_THREADS), .compact = "0", .runtime = true,
     .help = "Threads to work on; 0 takes OMP_NUM_THREADS, or else the cores that the process may "
             "use."},
    {CHOICE(kernels, "auto,portable,avx2,avx512"), .compact = "auto", .runtime = true,
     .help = "The version of the vector loops; auto takes the widest that the CPU runs."},
    {CHOICE(blas_threads, "single,host"), .compact = "single", .runtime = true,
     .help = "single runs OpenBLAS on one thread inside each of the library's own; host leaves "
             "OpenBLAS's thread count alone."},

    {CHOICE(preprocess, "standardize,none,center,root,tfidf,counts"), .shape = CG_LIST_OF_VIEWS,
     .compact = "standardize",
     .help = "For each view, or one for all. standardize gives each column mean 0 and deviation 1; "
             "center gives the whole view one scale; root takes signed square roots first; tfidf "
             "also weights them by inverse document frequency and scales each row to unit length; "
             "counts scales each row to the median total and takes log(1 + x)."},
    {INTEGER(components, 0, 1024), .shape = CG_LIST_OF_VIEWS, .compact = "0",
     .help = "Principal components to keep and partly whiten, for each view or one for all; 0 "
             "keeps the columns."},
    {REAL(missing_value, -FLT_MAX, FLT_MAX), .may_be_off = true, .shape = CG_LIST_OF_VIEWS,
     .compact = "off",
     .help = "For each view, or one for all: a number that stands for a missing cell, such as "
             "-9999, or off."},
    {CHOICE(empty_rows, "present,absent"), .shape = CG_LIST_OF_VIEWS, .compact = "present",
     .help = "For each view, or one for all: whether a row of zeros is a measurement, or a sample "
             "that the view did not measure."},
    {CHOICE(placeholders, "present,absent"), .compact = "present",
     .help = "Whether one row that many unrelated samples share, in a view whose other rows vary, "
             "is a measurement, or stands for a sample that the view did not measure."},

    {INTEGER(hidden, 1, MAX_WIDTH), .shape = CG_LIST_OF_LAYERS, .compact = "256,256",
     .paper = "1024,1024,1024", .help = "The widths of the encoder's hidden blocks."},
    {INTEGER(embedding, 1, 4096), .compact = "64", .paper = "128",
     .help = "The width of the encoder's output."},
    {REAL(dropout, 0, 0.99), .compact = "0.2",
     .help = "The share of units dropped in each hidden block but the last."},
    {REAL(input_noise, 0, 100), .compact = "0",
     .help = "The deviation of the noise added to the online encoder's preprocessed input."},

    {INTEGER(epochs, 0, MAX_EPOCHS), .compact = "60", .paper = "200",
     .help = "Passes over the rows."},
    {INTEGER(batch_size, 2, CORREGEN_MAX_BATCH), .compact = "256", .paper = "512",
     .help = "Rows in a step, in each process."},
    {INTEGER(epoch_rows, 0, CORREGEN_MAX_ROWS), .compact = "0",
     .help = "The most rows that an epoch visits, drawn afresh each time; 0 visits all."},
    {REAL(learning_rate, 0, CG_MAX_LEARNING_RATE), .compact = "0.002", .paper = "0.001",
     .help = "Adam's rate after the ramp."},
    {INTEGER(ramp_epochs, 0, MAX_EPOCHS), .compact = "3", .paper = "20",
     .help = "Epochs over which the rate rises from 0."},
    {INTEGER(warmup_epochs, 0, MAX_EPOCHS), .compact = "10", .paper = "20",
     .help = "Epochs that trust the given pairs (Q = I)."},

    {REAL(temperature, 1e-3, 1e3), .compact = "0.5",
     .help = "Divides the similarities in the loss."},
    {REAL(momentum, 0, 1), .compact = "0.98",
     .help = "The share of the target encoder that a step keeps."},
    {REAL(beta, 0, 1), .compact = "0.5",
     .help = "The transport plan's share of Q within a view; the rest is the identity."},
    {REAL(pair_share, 0, 1), .compact = "0",
     .help = "The given pairs' share of Q across views after warm-up; the rest is the transport "
             "plan's."},
    {CHOICE(pair_trust, "full,audit"), .compact = "full",
     .help = "How far a given pair counts in Q, in warm-up and in pair_share: fully, or as far as "
             "the audit believes it. With audit=off every pair counts fully."},
    {INTEGER(partner_views, 0, CORREGEN_MAX_VIEWS - 1), .compact = "0",
     .help = "The most other views whose keys a view's queries meet in a step, drawn afresh each "
             "time; 0 meets all."},
    {CHOICE(posterior, "transport,identity,divide"), .compact = "transport",
     .help =
         "Q after warm-up: CorreGen's transport plan, the given pairs, or DIVIDE's random walk."},
    {CHOICE(softmax, "matrix,row"), .compact = "matrix",
     .help = "Whether the loss normalises over the whole matrix, or over each row as InfoNCE and "
             "DIVIDE do."},

    {CHOICE(audit, "on,off"), .compact = "on",
     .help = "Whether to fit the pair audit; without it the audit's results are NaN."},
    {CHOICE(shared_space, "auto,on,off"), .compact = "auto",
     .help =
         "Whether a view with as many columns as view 0 lies in the same space, as when one "
         "encoder made both, so that the audit can compare their rows directly; auto finds out."},
    {CHOICE(search, "bounded,exact"), .compact = "bounded",
     .help = "Whether a search for partners or neighbours among over 36,000 rows meets only the "
             "likeliest 12,000 or so, or all in quadratic time."},

    {REAL(sinkhorn_reg, 1e-12, 1e12), .compact = "0.03",
     .help = "The transport's entropic regularisation."},
    {INTEGER(sinkhorn_rounds, 1, MAX_ROUNDS), .compact = "10", .paper = "50",
     .help = "The most Sinkhorn rounds, also with a tolerance."},
    {REAL(sinkhorn_tolerance, 0, 1), .compact = "0",
     .help = "The marginal error at which to stop; 0 runs the paper's fixed rounds. float32 "
             "reaches about 1e-6."},
    {REAL(rho, 0, 0.999), .compact = "0.2",
     .help = "The mass of the virtual samples: the share of rows expected to have no counterpart."},

    {CHOICE(marginals, "gmm,uniform"), .compact = "gmm",
     .help = "Whether a Gaussian mixture guides the transport's marginals."},
    {INTEGER(guide_epoch, 0, MAX_EPOCHS), .compact = "30", .paper = "100",
     .help = "The first epoch, from 0, after which the mixture is fitted."},
    {REAL(marginal_momentum, 0, 1), .compact = "0.97",
     .help = "The share of the stored sample weights that an epoch keeps."},
    {REAL(gmm_epsilon, 0, 1e3), .compact = "0.1",
     .help = "How fast a sample's weight falls with its Mahalanobis distance."},
    {REAL(gmm_m, 1.001, 1e9), .compact = "10", .help = "The curvature of the sample weights."},
    {INTEGER(gmm_rounds, 1, MAX_ROUNDS), .compact = "50",
     .help = "The most EM rounds of the mixture."},
    {REAL(gmm_tolerance, 0, 1e3), .compact = "0.001",
     .help =
         "The change in mean log-likelihood under which the mixture stops; 0 runs every round."},
    {REAL(gmm_added_variance, 0, 1e12), .compact = "0.001",
     .help = "Added to each variance of the mixture."},

    {CHOICE(clustering, "paper,graph"), .compact = "paper",
     .help = "paper re-pairs every row and clusters the joined embeddings; graph keeps the pairs "
             "that look right and smooths over a neighbour graph first."},
    {REAL(view_weights, 0, 1e6), .shape = CG_LIST_OF_VIEWS, .compact = "0",
     .help = "With clustering=graph, how much each view counts, on any scale; all 0 learns them "
             "from the data."},
    {REAL(input_share, 0, 1), .compact = "0.5",
     .help = "With clustering=graph, the input's share of the similarity between two rows; the "
             "rest is the learned embedding's."},
    {INTEGER(neighbors, 1, 256), .compact = "12",
     .help = "With clustering=graph, the most neighbours of a row; small clusters get fewer."},
    {INTEGER(smoothing_rounds, 1, 1000), .compact = "10",
     .help = "With clustering=graph, how often each row is averaged with its neighbours."},
    {INTEGER(kmeans_starts, 1, 1e4), .compact = "10",
     .help = "Runs of k-means, of which the best is kept."},
    {INTEGER(kmeans_rounds, 1, MAX_ROUNDS), .compact = "300",
     .help = "The most rounds of a k-means run."},
    {INTEGER(reference_rows, 2, 65536), .compact = "8192",
     .help = "The most training rows that are clustered together; the others "
             "are assigned as new rows are."},
};

const int cg_setting_count = CG_LENGTH(cg_setting_table);

_Static_assert(CG_LENGTH(cg_setting_table) <= CG_MAX_SETTINGS, "raise CG_MAX_SETTINGS");
_Static_assert(CG_MAX_LIST >= CORREGEN_MAX_VIEWS, "a list must hold an item for each view");
