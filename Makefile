BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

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

LIB_SOURCES := $(wildcard lib/*/*.c)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
LIB_CFLAGS = -Ilib -fPIC -fvisibility=hidden -fopenmp -fno-math-errno $(call system_cflags,openblas)
LIB_LIBS = $(shell $(PKG_CONFIG) --libs openblas) -fopenmp -lm

.PHONY: all library check clean
all: library
library: $(BUILD)/libcorregen.a $(BUILD)/libcorregen.so

# Only the kernels fuse multiplies and adds, and only these two files use newer instructions.
$(BUILD)/obj/lib/kernels/%.o: KERNEL_CFLAGS += -ffp-contract=fast
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
$(BUILD)/obj/lib/kernels/avx2.o: KERNEL_CFLAGS += -mavx2 -mfma
$(BUILD)/obj/lib/kernels/avx512.o: KERNEL_CFLAGS += -mavx512f -mavx512dq -mfma
endif

$(BUILD)/obj/lib/%.o: lib/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(LIB_CFLAGS) $(KERNEL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/libcorregen.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

# nodelete: OpenMP's idle threads would crash if dlclose unmapped the code under them.
$(BUILD)/$(SONAME): $(LIB_OBJECTS) pkgconfig/corregen.map
	$(CC) -shared -Wl,-soname,$(SONAME),--version-script=pkgconfig/corregen.map,-z,nodelete \
	    $(CFLAGS) $(LDFLAGS) $(LIB_OBJECTS) $(LIB_LIBS) -o $@

$(BUILD)/libcorregen.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

include $(wildcard src/input/input.mk src/tool.mk tests/*.mk tests/*/*.mk)

check: $(CHECKS)

clean:
	$(RM) -r $(BUILD)

-include $(LIB_OBJECTS:.o=.d)
