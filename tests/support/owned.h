/* Memory and handles that live until the test ends, so that tests need no clean-up of their own. */
#ifndef TESTS_SUPPORT_OWNED_H
#define TESTS_SUPPORT_OWNED_H

#include <stddef.h>
#include <stdint.h>

/* Returns `object`, and releases it at exit, before whatever was owned earlier. */
void *own(void *object, void (*release)(void *));

/* Defines release_TYPE(), which frees a corregen_TYPE, for own(). */
#define DEFINE_RELEASE(type)                                                                       \
    static void release_##type(void *handle)                                                       \
    {                                                                                              \
        corregen_##type##_free(handle);                                                            \
    }

/* A zeroed array of exactly this size, so that ASan sees any access past it. */
#define SCRATCH(type, count) ((type *)scratch((size_t)(count), sizeof(type)))
void *scratch(size_t count, size_t item_size);
float *zeros(int64_t count);

#define COPY_OF(values, count) scratch_copy(values, (size_t)(count), sizeof *(values))
void *scratch_copy(const void *values, size_t count, size_t item_size);

#endif
