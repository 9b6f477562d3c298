/* How the page's 10 MB are shared out. The page itself, the summary and the figures of fixed size
 * take what is left. */
#ifndef REPORT_BUDGET_H
#define REPORT_BUDGET_H

enum {
    SAMPLE_BYTES = 6000000,
    MARKER_TABLE_BYTES = 600000,
    MARKER_LEVEL_BYTES = 2000000,

    MOST_MAPPED = 10000, /* the neighbour search is quadratic in this */
    MOST_NOTES = 64,
    LONGEST_NOTE = 300, /* letters; the address of a picture is whole */
    NEIGHBORS_SHOWN = 6,
    MOST_CLASSES = 150 /* and clusters, in the confusion matrix */
};

#endif
