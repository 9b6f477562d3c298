# The released interface and files: `make check-abi` holds the library to them.

CHECK_PACKAGES += abigail-tools python3-pytest
ABI_RECORD := tests/abi/libcorregen.abi
ABI_SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/abi/test_*.c))
ABI_OBJECTS := $(ABI_SUITES:$(BUILD)/%=$(BUILD)/obj/%.o)
DESCRIBE_ABI := abidw --headers-dir include --drop-private-types --exported-interfaces-only \
                --drop-undefined-syms --type-id-style hash --no-architecture --no-elf-needed \
                --no-corpus-path --no-comp-dir-path --no-show-locs

$(BUILD)/libcorregen.abi: $(BUILD)/$(SONAME)
	$(DESCRIBE_ABI) $< > $@

$(ABI_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(ABI_SUITES): $(BUILD)/%: $(BUILD)/obj/%.o $(RUNNER) $(TEST_SUPPORT) $(BUILD)/libcorregen.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,-rpath,'$$ORIGIN/../..' $(TEST_LIBS) -lm -o $@

CHECKS += check-abi
.PHONY: check-abi check-abi-record abi-record abi-files
check-abi: $(ABI_SUITES) $(if $(SANITIZE),,check-abi-record)
	for suite in $(ABI_SUITES); do $$suite || exit; done

check-abi-record: $(BUILD)/libcorregen.abi
	$(PYTHON) tests/abi/compare.py $(ABI_RECORD) $<
	CC='$(CC)' DESCRIBE_ABI='$(DESCRIBE_ABI)' $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/abi

abi-record: $(BUILD)/libcorregen.abi ## Record the interface, after adding to it
	cp $< $(ABI_RECORD)

abi-files: $(BUILD)/tests/abi/test_stored ## Rewrite the newest format's stored files, until it is released
	STORE_FILES=1 $<

-include $(ABI_OBJECTS:.o=.d)
