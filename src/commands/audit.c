#include "commands/commands.h"
#include "output/outcome.h"

static bool audit(const arguments *args, GError **error)
{
    g_auto(job) work = {0};
    g_auto(outcome) result = {0};
    if (!job_init(&work, args, error) || !request_check_for_audit(&work.asked, error) ||
        !job_read(&work, args->files, NULL, error) || !outcome_init(&result, &work, error))
        return false;
    job_watch(&work);
    job_announce(&work);
    g_autoptr(corregen_audit) learned = NULL;
    corregen_status status =
        corregen_audit_fit(work.data, work.asked.settings, NULL, &result.found.results, &learned);
    return library_ok(status, error) &&
           outcome_publish_audit(&result, corregen_audit_settings(learned), error);
}

const command audit_command = {
    .name = "audit",
    .synopsis = "VIEW... --out DIR",
    .summary = "Find the wrong pairs and repair them, without clustering.",
    .examples = "  corregen audit images.csv captions.csv --out checked\n"
                "  corregen audit genotypes.csv liver.csv kidney.csv --out mixups\n",
    .options = OPTIONS_INPUT | OPTIONS_RUN | OPTIONS_PRESET | OPTIONS_REPORT,
    .run = audit,
};
