#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

#define USAGE                                                                                      \
    "bench THREADS FOLDER [scene15 TOOL FILE] [sinkhorn] [gmm] [kmeans] [steps] [growth] "         \
    "[predict] [index]"

static const struct {
    const char *name;
    void (*run)(const bench *b);
} parts[] = {{"sinkhorn", bench_sinkhorn}, {"gmm", bench_gmm},       {"kmeans", bench_kmeans},
             {"steps", bench_steps},       {"growth", bench_growth}, {"predict", bench_predict},
             {"index", bench_index}};

static void print_cpu(void)
{
    char line[256];
    char name[256] = "unknown";
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file) &&
           sscanf(line, "model name : %255[^\n]", name) < 1)
        continue;
    if (file)
        fclose(file);
    printf("CPU: %s\n", name);
}

static void print_machine(const bench *b)
{
    corregen_system system = CORREGEN_INIT(system);
    check(corregen_system_describe(&system));
    print_cpu();
    printf("Threads: %d\nKernels: %s\nBLAS: %s\nBLAS kernel: %s\n", b->threads, system.kernels,
           system.blas_config, system.blas_core);
    if (system.better_blas_core)
        printf("That kernel is slow on this CPU: set OPENBLAS_CORETYPE=%s\n",
               system.better_blas_core);
    printf("sgemm: %.0f GFLOP/s\n\n", b->sgemm_rate / 1e9);
}

static void run_part(const bench *b, const char *name)
{
    for (int i = 0; i < COUNT_OF(parts); i++) {
        if (strcmp(name, parts[i].name) == 0) {
            parts[i].run(b);
            return;
        }
    }
    give_up("usage", USAGE);
}

int main(int argc, char **argv)
{
    const int threads = argc < 3 ? 0 : (int)strtol(argv[1], NULL, 10);
    if (threads < 1)
        give_up("usage", USAGE);
    setvbuf(stdout, NULL, _IOLBF, 0); /* keeps its lines in order with the tool's */
    choose_clock(threads);
    const bench b = {threads, argv[2], measure_sgemm_rate(threads)};
    print_machine(&b);
    int next = 3;
    /* First, because a child's peak memory starts from that of its parent. */
    if (next + 2 < argc && strcmp(argv[next], "scene15") == 0) {
        bench_scene15(&b, argv[next + 1], argv[next + 2]);
        next += 3;
    }
    while (next < argc)
        run_part(&b, argv[next++]);
    return EXIT_SUCCESS;
}
