/* What the commands that write results share: the request, the input and the folder. */
#ifndef RUN_JOB_H
#define RUN_JOB_H

#include "cli/progress_bar.h"
#include "files/folder.h"
#include "input/dataset.h"
#include "run/request.h"

typedef struct job {
    const arguments *args;
    gint64 started;
    console out;
    progress_bar bar;
    request asked;
    dataset *input;
    dataset *second_pile; /* of match, whose `input` is the first; else NULL */
    corregen_data *data;  /* the library's handle on `input` */
    output_folder *folder;
} job;

/* The steps come in this order, each followed by the command's own checks. So a wrong command line
 * reads no file, and a refusal is the only line printed. `work` starts from zeros. */
bool job_init(job *work, const arguments *args, GError **error);
/* The views and their columns become those of `model`, unless that is NULL. */
bool job_read(job *work, char *const *views, const corregen_model *model, GError **error);
bool job_read_piles(job *work, GError **error);
bool job_open_folder(job *work, GError **error);
/* From here on, the library's long calls show their progress and stop on an interrupt. */
void job_watch(job *work);
/* Says how each file was read, and prints the warnings known so far. */
void job_announce(job *work);
/* Ends the watch: once only the writing is left, stopping would lose more than it saves. */
void job_start_writing(job *work);

void job_clear(job *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

/* Since a value of g_get_monotonic_time. */
double seconds_since(gint64 start);

#endif
