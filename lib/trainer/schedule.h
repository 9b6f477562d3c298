/* Epochs: which rows each step takes, at what rate, and whether it is warming up. */
#ifndef CG_TRAINER_SCHEDULE_H
#define CG_TRAINER_SCHEDULE_H

#include "trainer/state.h"

void cg_shuffle_epoch(corregen_trainer *trainer);

/* A last batch under half the size is skipped. */
int64_t cg_steps_per_epoch(const corregen_trainer *trainer);

double cg_scheduled_rate(const corregen_trainer *trainer);
bool cg_is_warming_up(const corregen_trainer *trainer);
void cg_count_step(cg_position *position, double loss, bool warming_up);

/* Tells the watcher how far training has come. */
corregen_status cg_report_steps(const corregen_trainer *trainer);

#endif
