/* Several processes train one model, each on its own shard of the rows.
 *
 *     mpirun -n 2 --bind-to none mpi_shards [ROWS FILE FILE] [KEY=VALUE]...
 *
 * A file is one view as raw float32 rows, in random order; without files the samples are made up.
 * Each rank writes the clusters of its rows to clusters-RANK.txt. In partners-RANK.txt it says
 * which rank has each row's partner in view 1, and which row that is there. */
#include "example.h"

#include <mpi.h>

typedef struct shard {
    int64_t first_row;
    int64_t rows;
    float *values[VIEWS];
    corregen_matrix matrices[VIEWS];
} shard;

static void require(int condition, const char *failure)
{
    if (!condition) {
        perror(failure);
        exit(EXIT_FAILURE); /* mpirun then ends the other ranks */
    }
}

/* All that the library needs of MPI. MPI counts in an int, so a long buffer goes in pieces. */
static corregen_status sum(void *summed_bytes, void *values, int64_t count, corregen_type type)
{
    const int64_t piece = 1 << 30;
    const int64_t size = type == CORREGEN_FLOAT32 ? sizeof(float) : sizeof(double);
    for (int64_t done = 0; done < count; done += piece)
        if (MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * size,
                          (int)(count - done < piece ? count - done : piece),
                          type == CORREGEN_FLOAT32 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM,
                          MPI_COMM_WORLD) != MPI_SUCCESS)
            return CORREGEN_ERROR_CALLBACK;
    *(int64_t *)summed_bytes += count * size;
    return CORREGEN_OK;
}

static float *add_view(shard *own, int32_t view, int64_t columns)
{
    own->values[view] = (float *)malloc(own->rows * columns * sizeof(float));
    require(own->values[view] != NULL, "malloc");
    own->matrices[view] = corregen_matrix_of(own->values[view], own->rows, columns);
    return own->values[view];
}

/* In an order that spreads the wrong pairs over the shards. */
static void make_up_view(shard *own, int32_t view)
{
    float *values = add_view(own, view, COLUMNS);
    for (int64_t i = 0; i < own->rows; i++)
        observe(view, (own->first_row + i) * 7 % ROWS, values + i * COLUMNS);
}

static void read_view(shard *own, int32_t view, const char *path, int64_t all_rows)
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, path);
    const int64_t columns = ftell(file) / all_rows / (int64_t)sizeof(float);
    const int64_t row_bytes = columns * (int64_t)sizeof(float);
    if (columns == 0 || ftell(file) != all_rows * row_bytes) {
        fprintf(stderr, "%s does not hold %lld rows of float32\n", path, (long long)all_rows);
        exit(EXIT_FAILURE);
    }
    require(fseek(file, own->first_row * row_bytes, SEEK_SET) == 0 &&
                fread(add_view(own, view, columns), row_bytes, own->rows, file) ==
                    (size_t)own->rows,
            path);
    fclose(file);
}

/* `files` is NULL or has a path for each view. */
static shard load_shard(const corregen_group *group, int64_t all_rows, char **files)
{
    shard own;
    own.first_row = all_rows * group->rank / group->ranks;
    own.rows = all_rows * (group->rank + 1) / group->ranks - own.first_row;
    for (int32_t view = 0; view < VIEWS; view++) {
        if (files)
            read_view(&own, view, files[view], all_rows);
        else
            make_up_view(&own, view);
    }
    return own;
}

static corregen_settings *choose_settings(const corregen_data *data, char **assignments)
{
    corregen_settings *settings;
    check(corregen_settings_create(NULL, &settings));
    for (; *assignments; assignments++) {
        const char *key = strtok(*assignments, "=");
        check(corregen_settings_set(settings, key, strtok(NULL, "")));
    }
    check(corregen_settings_auto(settings, data));
    return settings;
}

static corregen_status report_traffic(void *summed_bytes, corregen_trainer *trainer,
                                      const corregen_progress *progress)
{
    (void)trainer;
    if (progress->step == progress->steps && !progress->epoch_ended)
        printf("the last of %lld steps summed %lld bytes\n", (long long)progress->steps,
               (long long)*(int64_t *)summed_bytes);
    *(int64_t *)summed_bytes = 0;
    return CORREGEN_OK;
}

/* FNV-1a, to show that the ranks agree to the bit. */
static uint32_t digest(uint32_t hash, const float *values, int64_t count)
{
    for (size_t i = 0; i < count * sizeof *values; i++)
        hash = (hash ^ ((const uint8_t *)values)[i]) * 16777619U;
    return hash;
}

static void print_digests(int32_t rank, corregen_trainer *trainer, const corregen_model *model)
{
    uint32_t parameters = 0;
    for (int32_t i = 0; i < corregen_trainer_tensor_count(trainer); i++) {
        corregen_tensor tensor = CORREGEN_INIT(tensor);
        check(corregen_trainer_tensor_at(trainer, i, &tensor));
        parameters = digest(parameters, tensor.values, tensor.rows * tensor.columns);
    }
    corregen_model_info info = CORREGEN_INIT(info);
    check(corregen_model_describe(model, &info));
    printf("rank %d: parameters %08x, centres %08x\n", rank, parameters,
           digest(0, info.centers, info.clusters * info.embedding_columns));
}

static FILE *open_output(const char *name, int32_t rank)
{
    char path[32];
    snprintf(path, sizeof path, "%s-%d.txt", name, rank);
    FILE *file = fopen(path, "w");
    require(file != NULL, path);
    return file;
}

static void write_results(int32_t rank, const corregen_results *results, int64_t rows)
{
    FILE *clusters = open_output("clusters", rank);
    FILE *partners = open_output("partners", rank);
    int64_t elsewhere = 0;
    for (int64_t i = 0; i < rows; i++) {
        const int32_t holder = results->group_partner_rank[i * VIEWS + 1];
        fprintf(clusters, "%d\n", results->cluster[i]);
        fprintf(partners, "%d %lld\n", holder, (long long)results->group_partner[i * VIEWS + 1]);
        elsewhere += holder >= 0 && holder != rank;
    }
    require(!ferror(clusters) && fclose(clusters) == 0, "clusters");
    require(!ferror(partners) && fclose(partners) == 0, "partners");
    printf("rank %d found %lld partners in other shards\n", rank, (long long)elsewhere);
}

static void finish_shard(int32_t rank, corregen_trainer *trainer, int64_t rows)
{
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = (int32_t *)malloc(rows * sizeof(int32_t));
    results.group_partner_rank = (int32_t *)malloc(rows * VIEWS * sizeof(int32_t));
    results.group_partner = (int64_t *)malloc(rows * VIEWS * sizeof(int64_t));
    require(results.cluster && results.group_partner_rank && results.group_partner, "malloc");
    corregen_model *model;
    check(corregen_trainer_finish(trainer, &results, &model));
    print_digests(rank, trainer, model);
    write_results(rank, &results, rows);
    corregen_model_free(model);
    free(results.cluster);
    free(results.group_partner_rank);
    free(results.group_partner);
}

int main(int argc, char **argv)
{
    int threading; /* the library's threads never call back */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    int64_t summed_bytes = 0;
    corregen_group group = CORREGEN_INIT(group);
    group.user = &summed_bytes;
    group.sum = sum;
    MPI_Comm_rank(MPI_COMM_WORLD, &group.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &group.ranks);

    const int64_t file_rows = argc > 1 + VIEWS ? strtoll(argv[1], NULL, 10) : 0;
    shard own =
        file_rows > 0 ? load_shard(&group, file_rows, argv + 2) : load_shard(&group, ROWS, NULL);
    const corregen_matrix *views[VIEWS] = {&own.matrices[0], &own.matrices[1]};
    corregen_data *data;
    check(corregen_data_create(views, VIEWS, NULL, &data));
    check(corregen_data_join(data, &group));

    /* From here on, every call is as in a single process. */
    corregen_settings *settings = choose_settings(data, argv + (file_rows > 0 ? 2 + VIEWS : 1));
    corregen_callbacks callbacks = CORREGEN_INIT(callbacks);
    callbacks.user = &summed_bytes;
    callbacks.progress = group.rank == 0 ? report_traffic : NULL;
    corregen_trainer *trainer;
    check(corregen_trainer_create(settings, data, &callbacks, NULL, &trainer));
    check(corregen_trainer_run(trainer));
    finish_shard(group.rank, trainer, own.rows);

    corregen_trainer_free(trainer);
    corregen_settings_free(settings);
    corregen_data_free(data);
    for (int32_t view = 0; view < VIEWS; view++)
        free(own.values[view]);
    MPI_Finalize();
    return 0;
}
