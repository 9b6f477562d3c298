#include "input/formats/mat/load.h"

#include "input/formats/mat/check.h"

#include <glib/gstdio.h>

/* libmatio reports to one function, without a user pointer, and may then return a success. */
static char first_complaint[160];

static void note_complaint(int level, char *message)
{
    if ((level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL)) && !first_complaint[0])
        g_strlcpy(first_complaint, message, sizeof first_complaint);
}

static void add_variables(mat_file *file, matvar_t *root)
{
    bool is_one_struct = root->class_type == MAT_C_STRUCT && root->rank == 2 &&
                         root->dims[0] == 1 && root->dims[1] == 1 && root->data;
    if (!is_one_struct) {
        mat_variables_add(file->variables, g_strdup(root->name), root);
        return;
    }
    for (size_t i = 0; i < Mat_VarGetNumberOfFields(root); i++) {
        matvar_t *field = Mat_VarGetStructFieldByIndex(root, i, 0);
        if (field)
            mat_variables_add(file->variables,
                              g_strjoin(".", root->name, Mat_VarGetStructFieldnames(root)[i], NULL),
                              field);
    }
}

static bool is_readable(const matvar_t *root)
{
    return root->name && root->name[0] && root->class_type >= MAT_C_CELL &&
           root->class_type <= MAT_C_UINT64 && root->class_type != MAT_C_OBJECT;
}

static bool load_variables(mat_file *file, mat_t *mat, GError **error)
{
    for (matvar_t *root; (root = Mat_VarReadNextInfo(mat));) {
        g_ptr_array_add(file->roots, root);
        if (is_readable(root)) {
            if (Mat_VarReadDataAll(mat, root) == 0 && !first_complaint[0])
                add_variables(file, root);
            else if (root->class_type != MAT_C_STRUCT && root->class_type != MAT_C_CELL)
                return FAIL(error, "%.63s is damaged or too large for the memory", root->name);
            else
                g_ptr_array_add(file->unreadable, g_strdup(root->name));
        }
        first_complaint[0] = '\0';
    }
    return !first_complaint[0] || FAIL(error, "the file is damaged: %s", first_complaint);
}

static bool load_path(mat_file *file, const char *path, GError **error)
{
    Mat_LogInitFunc("corregen", note_complaint);
    first_complaint[0] = '\0';
    mat_t *mat = Mat_Open(path, MAT_ACC_RDONLY);
    if (!mat)
        return FAIL(error, "the file is damaged: libmatio cannot open it");
    bool done = load_variables(file, mat, error);
    Mat_Close(mat);
    return done;
}

/* libmatio reads only from a path. */
static bool load_copy(mat_file *file, buffer *bytes, GError **error)
{
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("corregen-XXXXXX.mat", &path, error);
    if (descriptor < 0)
        return false;
    g_close(descriptor, NULL);
    bool done = g_file_set_contents_full(path, bytes->data, (gssize)bytes->size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, error);
    buffer_clear(bytes);
    done = done && load_path(file, path, error);
    g_unlink(path);
    return done;
}

bool mat_load_version_5(mat_file *variables, input_file *file, GError **error)
{
    g_auto(buffer) mended = {0};
    if (!file_read_binary(file, error) ||
        !mat_check(&file->bytes, &mended, variables->unreadable, error))
        return false;
    buffer_clear(&file->bytes);
    return mended.size > 0 ? load_copy(variables, &mended, error)
                           : load_path(variables, file->path, error);
}
