# Each tests/reliability/test_NAME.c is one Check program; `make check-NAME` runs it.

CHECK_PACKAGES += locales zlib1g-dev
RELIABILITY := $(BUILD)/tests/reliability
RELIABILITY_SUITES := $(patsubst tests/reliability/test_%.c,%,$(wildcard tests/reliability/test_*.c))
RELIABILITY_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o, \
                                  $(wildcard tests/reliability/*.c) tests/fuzz/exercise.c)
RELIABILITY_SUPPORT := $(foreach object,$(RELIABILITY_OBJECTS), \
                                 $(if $(filter test_%,$(notdir $(object))),,$(object)))
RELIABILITY_CFLAGS = -Ilib -DBUILD_FOLDER='"$(BUILD)"' \
                     -DUNDER_SANITIZERS=$(if $(findstring -fsanitize,$(CFLAGS)),1,0) -fopenmp \
                     $(call system_cflags,openblas)
LINT_CFLAGS += $(RELIABILITY_CFLAGS)

$(RELIABILITY_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(RELIABILITY_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(filter-out %_dlopen,$(RELIABILITY_SUITES:%=$(RELIABILITY)/test_%)): $(BUILD)/%: \
        $(BUILD)/obj/%.o $(RELIABILITY_SUPPORT) $(RUNNER) \
        $(TEST_SUPPORT) $(BUILD)/libcorregen.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) -lz -fopenmp $(LIB_LIBS) -o $@

# This one must not have the library or OpenBLAS before it asks for them.
$(RELIABILITY)/test_dlopen: $(BUILD)/obj/tests/reliability/test_dlopen.o $(RUNNER) \
                            | $(BUILD)/libcorregen.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) -o $@

check-guest: $(RELIABILITY)/de_DE/LC_NUMERIC
$(RELIABILITY)/de_DE/LC_NUMERIC:
	@mkdir -p $(@D)
	localedef -i de_DE -f ISO-8859-1 $(@D)

CHECKS += check-reliability
.PHONY: check-reliability $(RELIABILITY_SUITES:%=check-%)
check-reliability: $(RELIABILITY_SUITES:%=check-%)
$(RELIABILITY_SUITES:%=check-%): check-%: $(RELIABILITY)/test_%
	$<

-include $(RELIABILITY_OBJECTS:.o=.d)
