# The library as hosts meet it: the examples, the docs' code, and an installed copy.

CHECK_PACKAGES += cmake python3-pytest
CHECKS += check-hosts

# The sanitizers see the examples run, and would learn nothing more from an installed copy.
.PHONY: check-hosts
check-hosts: all examples
	BUILD='$(BUILD)' CC='$(CC)' CXX='$(CXX)' $(PYTHON) -B -m pytest -q -p no:cacheprovider \
	    tests/hosts$(if $(SANITIZE),/test_examples.py)

CHECK_PACKAGES += libeigen3-dev
CPP_SUITE := $(BUILD)/tests/hosts/test_cpp
CPP_SUITE_FLAGS = $(EXAMPLE_FLAGS) -std=c++20 -Itests -DBUILD_FOLDER='"$(BUILD)"' \
                  $(call system_cflags,check eigen3)
tidy/tests/hosts/test_cpp.cpp: TIDY_FLAGS = $(CPP_SUITE_FLAGS)

# Optimising the templates would take longer than all the tests in it.
$(CPP_SUITE): tests/hosts/test_cpp.cpp $(wildcard include/*) $(RUNNER) $(BUILD)/libcorregen.so
	@mkdir -p $(@D)
	$(CXX) $(CPP_SUITE_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -O0 $(LDFLAGS) $< $(RUNNER) $(TEST_LIBS) \
	    $(EXAMPLE_LIBS) -o $@

CHECKS += check-cpp
.PHONY: check-cpp
check-cpp: $(CPP_SUITE)
	$<

$(BUILD)/examples/cpp_host: include/corregen.hpp
