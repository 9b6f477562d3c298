# The file readers' suites (`make check-input`) and fuzzers (`make fuzz-input`, outside CI).

INPUT_SOURCES := $(wildcard src/input/*.c src/input/*/*.c src/input/*/*/*.c) src/support/error.c
INPUT_SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/input/test_*.c))
INPUT_TEST_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/input/*.c))

$(INPUT_TEST_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/obj/tests/input/test_columns.o: TEST_CFLAGS += -Ilib

$(INPUT_SUITES): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/input/fixture.o \
                 $(BUILD)/obj/tests/support/runner.o $(INPUT_SOURCES:%.c=$(BUILD)/obj/%.o) \
                 $(BUILD)/libcorregen.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(TOOL_LDLIBS) -o $@

CHECKS += check-input
.PHONY: check-input
check-input: $(INPUT_SUITES)
	for suite in $^; do $$suite || exit; done

INPUT_FUZZERS := npy matrix_market mat delimited
INPUT_FUZZ := $(BUILD)/fuzz-input
FUZZ_SECONDS ?= 600
ifneq ($(filter fuzz-input%,$(MAKECMDGOALS)),)
PACKAGES += clang libclang-rt-dev python3-scipy
endif

$(INPUT_FUZZERS:%=$(INPUT_FUZZ)/%): $(INPUT_FUZZ)/%: tests/input/fuzz/%.c tests/input/fuzz/harness.c \
                                                     $(INPUT_SOURCES) $(BUILD)/libcorregen.a
	@mkdir -p $(@D)
	clang $(filter-out -MMD -MP,$(BASE_CFLAGS)) $(TOOL_CFLAGS) -Itests -O1 -g \
	    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $^ $(TOOL_LDLIBS) -o $@

.PHONY: fuzz-input $(INPUT_FUZZERS:%=fuzz-input-%)
fuzz-input: $(INPUT_FUZZERS:%=fuzz-input-%) ## Fuzz each file reader for FUZZ_SECONDS
$(INPUT_FUZZERS:%=fuzz-input-%): fuzz-input-%: $(INPUT_FUZZ)/%
	$(PYTHON) tests/input/fuzz/seeds.py $(INPUT_FUZZ)/corpus
	G_SLICE=always-malloc LSAN_OPTIONS=suppressions=tests/input/fuzz/leaks.supp \
	    $< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=20 \
	    -malloc_limit_mb=256 -artifact_prefix=$<- $(INPUT_FUZZ)/corpus/$*

-include $(INPUT_TEST_OBJECTS:.o=.d)
