# test_report*.py see large runs through a program that writes the report of made-up results.
CHECK_PACKAGES += python3-scipy
check-tool: $(if $(SANITIZE),,$(BUILD)/made_up_report)

$(BUILD)/made_up_report: tests/tool/made_up_report.c $(filter-out %/main.o,$(TOOL_OBJECTS)) \
                         $(BUILD)/libcorregen.a
	$(CC) $(filter-out -MMD -MP,$(BASE_CFLAGS)) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
	    $^ $(TOOL_LDLIBS) -o $@
