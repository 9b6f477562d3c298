/* The EM of one link, and its steps. */
#ifndef CG_AUDIT_EM_H
#define CG_AUDIT_EM_H

#include "audit/audit.h"

#define CG_LEAST_PAIRS ((int64_t)2 * CG_FOLDS)

/* In nats. Unrelated views seldom reach half of this, although the scorer was fitted to them. */
#define CG_LINK_EVIDENCE 16.0

/* What the M-steps of a link have in common. */
typedef struct cg_learner {
    const cg_device *device;
    const cg_arena *memory;
    const cg_marginal *marginals[2];
    int64_t shared_space;        /* the setting, or off where the sides cannot have one */
    const corregen_scorer *host; /* NULL for none */
    int32_t view;
    bool many_prototypes; /* they were found to be the best clue */
} cg_learner;

/* What an M-step finds. */
typedef struct cg_lesson {
    cg_arena arena;
    cg_link link;
    double evidence; /* for a link */
    cg_rate rate;
} cg_lesson;

/* ---- learning.c ---- */

/* Replaces the lesson. With `reweighs`, the pairs are a fair sample of the listed ones, and each
 * one's weight becomes its probability under the new scorer. */
corregen_status cg_learn(cg_learner *learner, const cg_training *training, bool reweighs,
                         cg_lesson *lesson);

/* Completes the lesson's calibrations, which a matching needs. */
corregen_status cg_sharpen(const cg_learner *learner, const cg_training *training,
                           cg_lesson *lesson);

/* ---- training.c ---- */

/* A pair to learn from, as a row of each side's features. */
typedef struct cg_member {
    int32_t rows[2];
    float weight;
    uint8_t fold;
    bool mended;
} cg_member;

corregen_status cg_arrange_training(const cg_features sides[2], const cg_member *members,
                                    int64_t count, cg_random random, cg_arena *arena,
                                    cg_training *training);

/* Of at most `limit` rows, each with its likeliest partner; of none if they are too few. Every
 * process of a group must call it, and gets the same pairs. */
corregen_status cg_draw_training(const cg_match *match, int64_t limit, uint64_t seed,
                                 cg_arena *arena, cg_training *training);

/* ---- judging.c ---- */

/* Sets a match up with its pairs, for `sides`, which it borrows. */
corregen_status cg_open_match(cg_match *match, const cg_audit *audit, int link,
                              const cg_features sides[2], cg_arena *arena);

/* Lets a match use the link's scorer, and `host` unless that is NULL. */
void cg_use_link(cg_match *match, const cg_link *link, const corregen_scorer *host);

/* ---- em.c ---- */

/* Leaves the link in `arena`, and the last posterior in `match`. `geometry` says how far the views'
 * shapes agree, if they had to be asked. */
corregen_status cg_fit_link(cg_link *link, cg_learner *learner, cg_match *match,
                            const cg_settings *settings, cg_arena *arena, cg_geometry *geometry);

/* ---- audit_file.c ---- */

corregen_status cg_link_clone(const cg_link *link, const cg_features sides[2], cg_arena *arena,
                              cg_link *copy);

#endif
