# `make fuzz-loaders` fuzzes the loaders of stored files. It is not part of `make check`.

FUZZ_SECONDS ?= 600
LOADER_FUZZ := $(BUILD)/fuzz-loaders
LOADER_FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
ifneq ($(filter fuzz-loaders,$(MAKECMDGOALS)),)
PACKAGES += clang libclang-rt-dev libomp-dev zlib1g-dev
endif

$(BUILD)/tests/fuzz/loaders: FUZZ_ENGINE := -fsanitize=fuzzer
$(addprefix $(BUILD)/tests/fuzz/,loaders seeds): $(BUILD)/%: %.c tests/fuzz/exercise.c \
                                                 $(BUILD)/libcorregen.a
	@mkdir -p $(@D)
	$(CC) $(filter-out -MMD -MP,$(BASE_CFLAGS)) $(CFLAGS) $(FUZZ_ENGINE) $(LDFLAGS) $^ \
	    -lz $(LIB_LIBS) -o $@

# Tracing the kernels' comparisons would slow the search tenfold and teach it nothing.
.PHONY: fuzz-loaders
fuzz-loaders: ## Fuzz the loaders of stored files for FUZZ_SECONDS
	$(MAKE) BUILD=$(LOADER_FUZZ) CC=clang $(addprefix $(LOADER_FUZZ)/tests/fuzz/,loaders seeds) \
	    CFLAGS='$(LOADER_FUZZ_CFLAGS) $$(if $$(filter lib/kernels/%,$$<),,-fsanitize=fuzzer-no-link)'
	mkdir -p $(LOADER_FUZZ)/corpus
	cd $(LOADER_FUZZ)/corpus && ../tests/fuzz/seeds
	cd $(LOADER_FUZZ) && OPENBLAS_NUM_THREADS=1 tests/fuzz/loaders \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=20 -malloc_limit_mb=64 corpus
