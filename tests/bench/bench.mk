# `make bench`; docs/performance.md describes it. `make check` only builds the driver.

BENCH_THREADS ?= 2
BENCH_PARTS ?= sinkhorn gmm kmeans steps growth
# Optional: Scene_15.mat, and a Python with PyTorch, POT and scikit-learn.
SCENE15 ?=
PEER_PYTHON ?=

BENCH := $(BUILD)/tests/bench
BENCH_FOLDER := $(BUILD)/bench
BENCH_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/bench/*.c))

$(BENCH_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) -fopenmp $(call system_cflags,openblas) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BENCH): $(BENCH_OBJECTS) $(BUILD)/libcorregen.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIB_LIBS) -o $@

CHECKS += $(BENCH)

.PHONY: bench
bench: $(BENCH) $(if $(SCENE15),$(BUILD)/corregen) ## Time the solvers and training (docs/performance.md)
	@$(RM) -r $(BENCH_FOLDER)
	@mkdir -p $(BENCH_FOLDER)
	@$< $(BENCH_THREADS) $(BENCH_FOLDER) $(if $(SCENE15),scene15 $(BUILD)/corregen '$(SCENE15)') \
	    $(BENCH_PARTS)
ifneq ($(PEER_PYTHON),)
	@$(PEER_PYTHON) tests/bench/peers.py $(BENCH_THREADS) $(BENCH_FOLDER)
else
	@echo; echo 'Set PEER_PYTHON to compare with POT and scikit-learn; see docs/performance.md.'
endif

-include $(BENCH_OBJECTS:.o=.d)
