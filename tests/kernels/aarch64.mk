# `make check-aarch64` cross-builds the library and runs its suites under qemu-user, on Debian.
# It is too slow for CI. The arm64 packages are unpacked under $(BUILD), and apt keeps its state
# there too, so the system's own packages and architectures stay as they are.

AARCH64_SUITES ?= $(SUITES)
AARCH64 := $(abspath $(BUILD))/aarch64
SYSROOT := $(AARCH64)/sysroot
SYSROOT_LIB := $(SYSROOT)/usr/lib/aarch64-linux-gnu
SYSROOT_PACKAGES := libopenblas-pthread-dev libopenblas0-pthread libgfortran5 \
                    check libsubunit-dev libsubunit0
SYSROOT_APT := apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
               -o Dir::State=$(AARCH64)/apt -o Dir::State::status=/dev/null \
               -o Dir::Cache=$(AARCH64)/apt
PACKAGES += $(if $(filter check-aarch64,$(MAKECMDGOALS)),gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)

$(SYSROOT)/unpacked:
	mkdir -p $(AARCH64)/apt/lists/partial $(SYSROOT)
	$(SYSROOT_APT) update
	cd $(AARCH64)/apt && $(SYSROOT_APT) download $(SYSROOT_PACKAGES)
	for package in $(AARCH64)/apt/*.deb; do dpkg-deb -x $$package $(SYSROOT) || exit; done
	touch $@

.PHONY: check-aarch64
check-aarch64: $(SYSROOT)/unpacked ## Run the library's suites for aarch64 under qemu-user
	PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT_LIB)/pkgconfig:$(SYSROOT_LIB)/openblas-pthread/pkgconfig \
	$(MAKE) BUILD=$(AARCH64) CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
	    LDFLAGS='-L$(SYSROOT_LIB) -Wl,-rpath,$(SYSROOT_LIB):$(SYSROOT_LIB)/openblas-pthread,--disable-new-dtags' \
	    EMULATOR='qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu' \
	    $(AARCH64_SUITES:%=check-%)
