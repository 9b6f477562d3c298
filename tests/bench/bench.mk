# `make bench`; docs/performance.md describes it. `make check` only builds the driver.

BENCH_THREADS ?= 1
BENCH_PARTS ?= sinkhorn gmm kmeans steps growth predict index
# Optional: Scene_15.mat; a Python with PyTorch, POT, scikit-learn, igraph and faiss; and for pipeline.py,
# labelled sets and another build of the tool to compare with.
SCENE15 ?=
PEER_PYTHON ?=
BENCH_SETS ?=
OTHER_TOOL ?=

BENCH := $(BUILD)/tests/bench
BENCH_FOLDER := $(BUILD)/bench
BENCH_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/bench/*.c))

$(BENCH_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(call system_cflags,openblas) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BENCH): $(BENCH_OBJECTS) $(BUILD)/libcorregen.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIB_LIBS) -o $@

CHECKS += $(BENCH)

.PHONY: bench
bench: $(BENCH) $(BUILD)/corregen ## Time the solvers, training and prediction (docs/performance.md)
	@$(RM) -r $(BENCH_FOLDER)
	@mkdir -p $(BENCH_FOLDER)
	@$< $(BENCH_THREADS) $(BENCH_FOLDER) $(if $(SCENE15),scene15 $(BUILD)/corregen '$(SCENE15)') \
	    $(BENCH_PARTS)
ifneq ($(PEER_PYTHON),)
	@$(PEER_PYTHON) tests/bench/peers.py $(BENCH_THREADS) $(BENCH_FOLDER)
	@$(PEER_PYTHON) tests/bench/index_peer.py $(BENCH_THREADS) $(BENCH_FOLDER)
	@$(PEER_PYTHON) tests/bench/pipeline.py $(BENCH_SETS) --tools $(BUILD)/corregen $(OTHER_TOOL)
else
	@echo; echo 'Set PEER_PYTHON to compare with POT, scikit-learn, faiss and Leiden; see docs/performance.md.'
endif

-include $(BENCH_OBJECTS:.o=.d)
