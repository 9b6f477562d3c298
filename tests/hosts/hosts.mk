# The library as hosts meet it: the examples, the docs' code, and an installed copy.

CHECK_PACKAGES += cmake python3-pytest
CHECKS += check-hosts

.PHONY: check-hosts
check-hosts: all examples
	BUILD='$(BUILD)' CC='$(CC)' CXX='$(CXX)' SANITIZERS='$(SANITIZERS)' \
	    $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/hosts
