# The examples keep to what C99 and C++ share, and link the shared library, as most hosts will.

EXAMPLE_FLAGS := -Iinclude -Wall -Wextra -Wpedantic -Wshadow $(if $(WERROR),-Werror)
EXAMPLE_CXXFLAGS := -std=c++17 $(EXAMPLE_FLAGS)
EXAMPLE_LIBS = -L$(BUILD) -Wl,-rpath,'$(abspath $(BUILD))' -lcorregen -lm
EXAMPLE_INPUTS := include/corregen.h examples/example.h $(BUILD)/libcorregen.so
EXAMPLES := $(addprefix $(BUILD)/,$(basename $(wildcard examples/*.c examples/*.cpp)))

.PHONY: examples demo
examples: $(EXAMPLES) ## Build the examples

demo: all $(BUILD)/examples/demo ## Cluster generated data with wrong pairs, and print the scores
	$(BUILD)/examples/demo

$(BUILD)/examples/%: examples/%.c $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	$(CC) -std=c99 $(EXAMPLE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< $(EXAMPLE_LIBS) -o $@

$(BUILD)/examples/%: examples/%.cpp $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	$(CXX) $(EXAMPLE_CXXFLAGS) $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS) $< $(EXAMPLE_LIBS) -o $@
