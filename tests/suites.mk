# Each tests/test_NAME.c is one Check program; `make check-NAME` runs it from the top folder.
# Other fragments link $(RUNNER) for main(), and $(TEST_SUPPORT) for the helpers in support/.

CHECK_PACKAGES += check
TEST_CFLAGS = $(BASE_CFLAGS) -Itests $(call system_cflags,check)
TEST_LIBS = $(shell $(PKG_CONFIG) --libs check)

RUNNER := $(BUILD)/obj/tests/support/runner.o
TEST_SUPPORT := $(BUILD)/tests/libsupport.a
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
SUITES := $(patsubst tests/test_%.c,%,$(wildcard tests/test_*.c))
SUITE_OBJECTS := $(SUITES:%=$(BUILD)/obj/tests/test_%.o)

$(SUPPORT_OBJECTS) $(SUITE_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/obj/tests/test_local_means.o $(BUILD)/obj/tests/test_prototypes.o: TEST_CFLAGS += -Ilib

$(TEST_SUPPORT): $(filter-out $(RUNNER),$(SUPPORT_OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

$(SUITES:%=$(BUILD)/tests/test_%): $(BUILD)/%: $(BUILD)/obj/%.o $(RUNNER) $(TEST_SUPPORT) \
                                               $(BUILD)/libcorregen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(LIB_LIBS) -o $@

CHECKS += $(SUITES:%=check-%)
.PHONY: $(SUITES:%=check-%)
$(SUITES:%=check-%): check-%: $(BUILD)/tests/test_%
	$(EMULATOR) $<

-include $(SUPPORT_OBJECTS:.o=.d) $(SUITE_OBJECTS:.o=.d)
