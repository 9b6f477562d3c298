# The suites of the kernels look inside the library, and share a fixture.

KERNEL_SUITES := kernels layer_kernels neighbors
KERNEL_FIXTURE := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/kernels/*.c))

$(KERNEL_FIXTURE): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -Ilib -fopenmp-simd -Wno-psabi $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(KERNEL_SUITES:%=$(BUILD)/obj/tests/test_%.o): TEST_CFLAGS += -Ilib
$(KERNEL_SUITES:%=$(BUILD)/tests/test_%): $(KERNEL_FIXTURE)
$(KERNEL_SUITES:%=$(BUILD)/tests/test_%): TEST_LIBS += $(TEST_SUPPORT) $(BUILD)/libcorregen.a

-include $(KERNEL_FIXTURE:.o=.d)
