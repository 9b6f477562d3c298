/* Failures: a status to return, and a thread-local message set where the fault is found. */
#ifndef CG_CORE_ERROR_H
#define CG_CORE_ERROR_H

#include "corregen.h"

__attribute__((format(printf, 1, 2))) void cg_set_error(const char *format, ...);

/* A macro, so that static analysis sees which status comes back. */
#define CG_FAIL(status, ...) (cg_set_error(__VA_ARGS__), (status))

#define CG_TRY(call)                                                                               \
    do {                                                                                           \
        const corregen_status tried = (call);                                                      \
        if (tried != CORREGEN_OK)                                                                  \
            return tried;                                                                          \
    } while (0)

#define CG_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);         \
    } while (0)

/* For the output of a create or a load, which a failure must leave NULL. */
#define CG_CLEAR_OUTPUT(handle)                                                                    \
    do {                                                                                           \
        CG_REQUIRE(handle);                                                                        \
        *(handle) = NULL;                                                                          \
    } while (0)

/* Passes on what a host's callback returned, and names the callback if that is a failure. */
corregen_status cg_callback_result(corregen_status status, const char *callback);

/* Too few is a wrong argument; too many is past a limit. */
corregen_status cg_check_count(int64_t count, int64_t least, int64_t most, const char *name);

#endif
