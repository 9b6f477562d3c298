# `make help` lists the targets. Everything is built under $(BUILD).
#
# `make deps check` starts without a compiler or pkg-config, so here and in the included fragments
# only recipes and `=` variables may ask either of them.

BUILD ?= build$(if $(SANITIZE),/sanitize)
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

ifdef SANITIZE
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
override CFLAGS += $(SANITIZERS)
override CXXFLAGS += $(SANITIZERS)
# Following the scope of every inlined vector would double the time to compile the loops.
$(patsubst %,$(BUILD)/obj/%.o,$(addprefix lib/kernels/,portable avx2 avx512) tests/kernels/wide): \
    override CFLAGS += -g1 -fno-sanitize-address-use-after-scope
endif

# Each included fragment adds its own Debian packages and test targets.
PACKAGES := build-essential pkg-config libopenblas-dev
CHECK_PACKAGES :=
CHECKS :=

VERSION := $(shell sed -n 's/^\#define CORREGEN_VERSION "\(.*\)"/\1/p' include/corregen.h)
SONAME := libcorregen.so.1
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
BASE_CFLAGS := -std=c11 -D_XOPEN_SOURCE=700 -Iinclude $(WARNINGS) $(if $(WERROR),-Werror) -MMD -MP

# Debian's own flags name one build of OpenBLAS; they are system headers to the warnings.
system_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))

OPENBLAS_CFLAGS ?= $(call system_cflags,openblas)
OPENBLAS_LIBS ?= $(shell $(PKG_CONFIG) --libs openblas)

LIB_SOURCES := $(wildcard lib/*/*.c lib/audit/*/*.c)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
LIB_CFLAGS = -Ilib -fPIC -fvisibility=hidden -pthread -fopenmp-simd -fno-math-errno $(OPENBLAS_CFLAGS)
LIB_LIBS = $(OPENBLAS_LIBS) -pthread -ldl -lm

.PHONY: all library check check-sanitized deps clean help
.DELETE_ON_ERROR:
all: library ## Build the library and the tool
library: $(BUILD)/libcorregen.a $(BUILD)/libcorregen.so ## Build the library alone

# Only the kernels fuse multiplies and adds, and only these two files use newer instructions.
AVX2_CFLAGS := -mavx2 -mfma
AVX512_CFLAGS := -mavx512f -mavx512dq -mfma
on_x86 = $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),$(1))
$(BUILD)/obj/lib/kernels/%.o: KERNEL_CFLAGS += -ffp-contract=fast
$(BUILD)/obj/lib/kernels/avx2.o: KERNEL_CFLAGS += $(call on_x86,$(AVX2_CFLAGS))
$(BUILD)/obj/lib/kernels/avx512.o: KERNEL_CFLAGS += $(call on_x86,$(AVX512_CFLAGS))

$(BUILD)/obj/lib/%.o: lib/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(LIB_CFLAGS) $(KERNEL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/libcorregen.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

# nodelete: the pool's idle threads would crash if dlclose unmapped the code under them.
$(BUILD)/$(SONAME): $(LIB_OBJECTS) pkgconfig/corregen.map
	$(CC) -shared -Wl,-soname,$(SONAME),--version-script=pkgconfig/corregen.map,-z,nodelete \
	    $(CFLAGS) $(LDFLAGS) $(LIB_OBJECTS) $(LIB_LIBS) -o $@

$(BUILD)/libcorregen.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# The Python package's source distribution has only report.mk and install.mk of these.
include $(wildcard src/input/input.mk src/report/report.mk src/tool.mk examples/examples.mk) pkgconfig/install.mk
include $(wildcard docs/docs.mk tests/*.mk tests/*/*.mk .ci/lint.mk)

check: all $(CHECKS) ## Run the tests; with SANITIZE=1, under ASan and UBSan

check-sanitized:
	$(MAKE) check SANITIZE=1 BUILD=$(BUILD)/sanitize

# `deps` fetches what the goals beside it need, and alone what the tests need.
GOALS := $(or $(filter-out deps,$(MAKECMDGOALS)),check)
NEEDED = $(sort $(PACKAGES) $(if $(filter check% lint%,$(GOALS)),$(CHECK_PACKAGES)) \
                            $(if $(filter format lint%,$(GOALS)),$(LINT_PACKAGES)))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get

deps: ## Install the Debian packages that the other goals need, as in `make deps demo`
	@if ! command -v apt-get >/dev/null; then \
	    echo "There is no apt here. Install your system's counterparts of these Debian packages:"; \
	    printf '  %s\n' $(NEEDED); \
	elif dpkg-query -Wf '$${db:Status-Status}\n' $(NEEDED) 2>&1 | grep -qvx installed; then \
	    $(APT) update && $(APT) install -y --no-install-recommends $(NEEDED); \
	fi

ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

clean: ## Remove all that was built
	$(RM) -r $(BUILD)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

-include $(LIB_OBJECTS:.o=.d)
