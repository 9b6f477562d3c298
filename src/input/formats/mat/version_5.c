#include "input/formats/mat/load.h"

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

bool mat_load_version_5(mat_file *file, const char *path, GError **error)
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
