# Two builds of their own, outside `make check`: ThreadSanitizer and line coverage.

PACKAGES += $(if $(filter races,$(MAKECMDGOALS)),clang libclang-rt-dev libomp-dev $(CHECK_PACKAGES)) \
            $(if $(filter coverage,$(MAKECMDGOALS)),gcovr $(CHECK_PACKAGES))

.PHONY: races coverage

RACES := $(BUILD)/races
RACE_OPTIONS := TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1'
races: ## Look for data races with ThreadSanitizer
	$(MAKE) BUILD=$(RACES) CC=clang CFLAGS='-O1 -g -fsanitize=thread' \
	    $(RACES)/tests/reliability/test_guest
	$(RACE_OPTIONS) CK_RUN_CASE=threads $(RACES)/tests/reliability/test_guest

COVERAGE := $(BUILD)/coverage
coverage: ## Show the share of the library's lines that its C tests run; fail under 90%
	$(RM) $(COVERAGE)/obj/lib/*/*.gcda
	$(MAKE) BUILD=$(COVERAGE) CFLAGS='-O1 -g --coverage' $(SUITES:%=check-%) check-reliability
	gcovr --root . --filter lib/ --fail-under-line 90 --txt --html-details $(COVERAGE)/index.html \
	    $(COVERAGE)/obj/lib
