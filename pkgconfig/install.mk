PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man

# These paths go into corregen.pc, and not every shell expands the ~ of PREFIX=~/.local.
ifneq ($(filter install% uninstall,$(MAKECMDGOALS)),)
$(foreach name,PREFIX BINDIR LIBDIR INCLUDEDIR MANDIR,$(if $(filter-out /%,$(firstword $($(name)))), \
    $(error $(name) must be an absolute path, not '$($(name))'; write $$HOME for ~)))
$(if $(filter ~%,$(firstword $(DESTDIR))),$(error DESTDIR must not start with ~; write $$HOME))
endif

REAL_NAME := libcorregen.so.$(VERSION)
DESCRIPTIONS := pkgconfig/corregen.pc cmake/corregen/corregen-config.cmake \
                cmake/corregen/corregen-config-version.cmake
FILL_IN = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@SONAME@|$(SONAME)|' -e 's|@PREFIX@|$(PREFIX)|' \
              -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
              -e 's|@LIB_LIBS@|$(strip $(LIB_LIBS))|'

.PHONY: install install-library uninstall
install: all install-library ## Install the library and the tool under DESTDIR and PREFIX
	install -D -m 755 $(BUILD)/corregen "$(DESTDIR)$(BINDIR)/corregen"
	install -D -m 644 docs/corregen.1 "$(DESTDIR)$(MANDIR)/man1/corregen.1"

install-library: library ## Install the library alone
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" include/corregen.h include/corregen.hpp
	install -D -m 644 $(BUILD)/libcorregen.a "$(DESTDIR)$(LIBDIR)/libcorregen.a"
	install -m 755 $(BUILD)/$(SONAME) "$(DESTDIR)$(LIBDIR)/$(REAL_NAME)"
	ln -sf $(REAL_NAME) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libcorregen.so"
	for file in $(DESCRIPTIONS); do \
	    target="$(DESTDIR)$(LIBDIR)/$$file"; \
	    install -D -m 644 "pkgconfig/$${file##*/}.in" "$$target" && $(FILL_IN) -i "$$target" || exit; \
	done

uninstall: ## Remove what `install` put there
	$(RM) "$(DESTDIR)$(BINDIR)/corregen" "$(DESTDIR)$(MANDIR)/man1/corregen.1" \
	    "$(DESTDIR)$(INCLUDEDIR)/corregen.h" "$(DESTDIR)$(INCLUDEDIR)/corregen.hpp" \
	    $(foreach file,libcorregen.a libcorregen.so $(SONAME) $(REAL_NAME) $(DESCRIPTIONS), \
	        "$(DESTDIR)$(LIBDIR)/$(file)")
	$(RM) -d "$(DESTDIR)$(LIBDIR)/cmake/corregen"
