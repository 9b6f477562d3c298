# Debian 12 has no ruff; .ci/run takes it from conda-forge. RUFF= leaves it out.
RUFF ?= ruff
LINT_PACKAGES += clang-format clang-tidy eslint libomp-dev mypy

sources = $(sort $(shell find $(wildcard include lib src examples tests docs) -name '$(1)'))
COMPILED := $(call sources,*.c) $(call sources,*.cpp)
FORMATTED := $(COMPILED) $(call sources,*.h) $(call sources,*.hpp)
SCRIPTS := $(call sources,*.py)
TYPED_SCRIPTS := $(filter-out tests/%,$(SCRIPTS))
# A script of the report that names what it uses and offers is checked.
PAGE_SCRIPTS := $(shell grep -l '^/\* exported ' src/report/page/*.js)

TIDY_FLAGS = $(filter-out -MMD -MP,$(BASE_CFLAGS)) -Ilib -Isrc -Itests -fopenmp \
             $(call system_cflags,openblas check $(TOOL_PKGS)) $(LINT_CFLAGS)
tidy/%.cpp: TIDY_FLAGS = $(EXAMPLE_CXXFLAGS)
tidy/lib/kernels/avx2.c: TIDY_FLAGS += $(call on_x86,$(AVX2_CFLAGS))
tidy/lib/kernels/avx512.c: TIDY_FLAGS += $(call on_x86,$(AVX512_CFLAGS))

.PHONY: format lint lint-format lint-python lint-page $(COMPILED:%=tidy/%)
format: ## Format all C, C++ and Python code
	clang-format -i $(FORMATTED)
	$(if $(RUFF),$(RUFF) format --no-cache $(SCRIPTS))

lint: lint-format lint-python lint-page $(COMPILED:%=tidy/%) ## Check the format; run clang-tidy, ruff, mypy and ESLint

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-python:
	$(if $(RUFF),$(RUFF) format --no-cache --check $(SCRIPTS) && $(RUFF) check --no-cache $(SCRIPTS))
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(TYPED_SCRIPTS)

# Only Debian's own node finds Debian's modules unaided.
lint-page:
	NODE_PATH=/usr/share/nodejs eslint --config .ci/eslint.json --format unix \
	    --report-unused-disable-directives $(PAGE_SCRIPTS)

# `make tidy/lib/core/error.c` checks one file.
$(COMPILED:%=tidy/%): tidy/%:
	@echo clang-tidy $*
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics
