# The MPI example with its test, and the runs on millions of rows, which are not part of `make check`.

MPI_PACKAGES := libopenmpi-dev openmpi-bin
CHECK_PACKAGES += $(MPI_PACKAGES) python3-numpy python3-pytest
PACKAGES += $(if $(filter examples,$(MAKECMDGOALS)),$(MPI_PACKAGES)) \
            $(if $(filter million corpus,$(MAKECMDGOALS)),python3-sklearn)
LINT_CFLAGS += $(call system_cflags,mpi-c)

$(BUILD)/examples/mpi_shards: private override CPPFLAGS += $(call system_cflags,mpi-c)
$(BUILD)/examples/mpi_shards: EXAMPLE_LIBS += $(shell $(PKG_CONFIG) --libs mpi-c)

CHECKS += check-mpi
.PHONY: check-mpi million corpus
check-mpi: $(BUILD)/examples/mpi_shards
	BUILD='$(BUILD)' $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/reliability

million: $(BUILD)/corregen ## Time `corregen fit` on 100,000 and 1,000,000 rows, or on ROWS
	$(PYTHON) -B tests/reliability/million.py $< $(ROWS)

corpus: $(BUILD)/corregen ## Time `corregen match` on 100,000 rows, and `audit` on ten million pairs
	for command in match audit; do $(PYTHON) -B tests/reliability/corpus.py $< $$command || exit; done
