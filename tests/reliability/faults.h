/* An allocator and a stream that fail when told to. All of it lives until the test ends. */
#ifndef TESTS_RELIABILITY_FAULTS_H
#define TESTS_RELIABILITY_FAULTS_H

#include <corregen.h>
#include <stdbool.h>

/* Strikes once, so a failure that the library ignored would end in a success. */
typedef struct fault {
    int64_t countdown; /* 1 strikes next; 0 never */
    bool struck;
} fault;

/* Also replaces the last error, so that a failure without a message of its own shows. */
void arm(fault *trap, int64_t nth);
bool strikes(fault *trap);

typedef struct meter {
    corregen_allocator allocator;
    fault trap;
    size_t cap; /* 0 for none */
    size_t bytes;
    size_t peak;
    int64_t allocations;
} meter;

meter *new_meter(size_t cap);

/* A file in memory. Reads are short, as a pipe's are. Its fault is CORREGEN_ERROR_IO. */
typedef struct tape {
    corregen_writer writer;
    corregen_reader reader;
    fault trap;
    uint8_t *bytes;
    size_t count;
    size_t capacity;
    size_t position;
} tape;

tape *new_tape(void);
const corregen_writer *erased(tape *file);
const corregen_reader *rewound(tape *file);
tape *saved_model(const corregen_model *model);
tape *saved_trainer(const corregen_trainer *trainer);
void assert_same_tape(const tape *actual, const tape *expected);

/* Hard caps on this process: more processor time kills it, and more memory is refused. ASan maps
 * memory of its own, so under it only a meter can cap the memory. */
void cap_seconds(int seconds);
void cap_further_memory(size_t bytes);

/* The smallest settings that still pass through the ramp, the warm-up and the guide. */
corregen_settings *smallest_settings(const char *assignments);

#endif
