#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "core/cores.h"

#include "core/numbers.h"
#include "core/pool.h"
#include "core/text.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* NULL unless the host uses OpenMP. */
__attribute__((weak)) int omp_get_max_threads(void);

/* Number `index` of the file's first line; 0 for "max", or if there is no such file. */
static int64_t read_number(const char *folder, const char *name, int index)
{
    char path[PATH_MAX];
    cg_format(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    (void)fclose(file);
    int64_t number = 0;
    for (int i = 0; rest && i <= index; i++)
        number = strtoll(rest, &rest, 10);
    return number;
}

static int64_t quota_of_group(const char *folder, bool version_2)
{
    const int64_t quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const int64_t period =
        version_2 ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? cg_divide_up(quota, period) : INT64_MAX;
}

/* A line of /proc/self/cgroup is "0::/group" in version 2 and "4:cpu,cpuacct:/group" in version 1.
 * A container may have its own group mounted as the top, where the walk upwards finds it. */
static int64_t quota_of_line(const char *root, char *line)
{
    char *controllers = strchr(line, ':');
    char *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group)
        return INT64_MAX;
    *group++ = '\0';
    group[strcspn(group, "\n")] = '\0';
    int64_t quota = INT64_MAX;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        cg_format(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, group);
        quota = cg_min(quota, quota_of_group(folder, *controllers == '\0'));
    }
    return quota;
}

int64_t cg_cpu_quota(const char *root)
{
    char line[PATH_MAX];
    cg_format(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return INT64_MAX;
    int64_t quota = INT64_MAX;
    while (fgets(line, sizeof line, groups))
        quota = cg_min(quota, quota_of_line(root, line));
    (void)fclose(groups);
    return quota;
}

static int64_t allowed_cores(void)
{
    cpu_set_t mask; /* too small only where there are more than 1024 cores */
    return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : CG_MAX_THREADS;
}

/* Counted once: it takes longer than predicting a row, and a steady count repeats its bits. */
static int64_t process_threads;

static void count_process_threads(void)
{
    const char *asked = getenv("OMP_NUM_THREADS");
    process_threads = asked ? strtol(asked, NULL, 10) : 0;
    if (process_threads <= 0)
        process_threads = cg_min(allowed_cores(), cg_cpu_quota(""));
}

int cg_default_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_process_threads);
    const int64_t most = omp_get_max_threads ? omp_get_max_threads() : CG_MAX_THREADS;
    return (int)cg_min(process_threads, cg_min(most, CG_MAX_THREADS));
}
