# The report's page, and the shared object through which the Python package writes it.
PACKAGES += libglib2.0-dev libjansson-dev node-d3
D3 ?= /usr/share/nodejs/d3/dist/d3.min.js

# The report's page, with its style sheets, its scripts and D3 inlined, becomes one C string.
$(BUILD)/report_page.c: src/report/inline.awk $(wildcard src/report/page/*)
	@mkdir -p $(@D)
	awk -v folder=src/report/page -v d3=$(D3) -f $< src/report/page/report.html \
	    > $(BUILD)/report_page.html
	{ echo 'const unsigned char report_page[] = {'; \
	  od -An -v -tu1 $(BUILD)/report_page.html | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } > $@

$(BUILD)/obj/report_page.o: $(BUILD)/report_page.c
	@mkdir -p $(@D)
	$(CC) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -c $< -o $@

PAGE_PKGS := glib-2.0 jansson
PAGE_SOURCES := $(wildcard src/report/*.c) src/python/page.c src/run/findings.c src/files/json.c src/support/error.c

$(BUILD)/libcorregen_page.so: $(PAGE_SOURCES) $(wildcard src/*/*.h) $(BUILD)/obj/report_page.o $(BUILD)/$(SONAME)
	$(CC) $(filter-out -MMD -MP,$(BASE_CFLAGS)) -Isrc $(call system_cflags,$(PAGE_PKGS)) -fPIC -fvisibility=hidden \
	    $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-rpath,'$$ORIGIN' $(filter-out %.h,$^) \
	    $(shell $(PKG_CONFIG) --libs $(PAGE_PKGS)) -lm -o $@
