# The corregen tool. src/input/input.mk adds the libraries of the file readers.
TOOL_PKGS += glib-2.0 jansson
TOOL_LIBS += -lcsv
PACKAGES += libglib2.0-dev libjansson-dev libcsv-dev node-d3
D3 ?= /usr/share/nodejs/d3/dist/d3.min.js

TOOL_SOURCES := $(sort $(shell find src -name '*.c' -not -path 'src/python/*'))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/report_page.o
TOOL_CFLAGS = -Isrc $(call system_cflags,$(TOOL_PKGS))
TOOL_LDLIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PKGS)) $(TOOL_LIBS) $(LIB_LIBS)
LINT_CFLAGS += $(TOOL_CFLAGS)

all: $(BUILD)/corregen

$(BUILD)/corregen: $(TOOL_OBJECTS) $(BUILD)/libcorregen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LDLIBS) -o $@

$(BUILD)/obj/src/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# The report's page, with its style sheets, its scripts and D3 inlined, becomes one C string.
$(BUILD)/report_page.c: src/report/inline.awk $(wildcard src/report/page/*)
	@mkdir -p $(@D)
	awk -v folder=src/report/page -v d3=$(D3) -f $< src/report/page/report.html \
	    > $(BUILD)/report_page.html
	{ echo 'const unsigned char report_page[] = {'; \
	  od -An -v -tu1 $(BUILD)/report_page.html | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } > $@

$(BUILD)/obj/report_page.o: $(BUILD)/report_page.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

TUTORIAL_PACKAGES := dataset-fashion-mnist python3-numpy python3-sklearn
PACKAGES += $(if $(filter tutorial,$(MAKECMDGOALS)),$(TUTORIAL_PACKAGES))
TUTORIAL := $(BUILD)/tutorial

.PHONY: tutorial
tutorial: $(BUILD)/corregen ## Cluster Fashion-MNIST with 30% of its pairs swapped (docs/tutorial.md)
	$(PYTHON) docs/tutorial/fashion.py prepare $(TUTORIAL)
	$< fit $(TUTORIAL)/left.npy $(TUTORIAL)/right.npy -k 10 --labels $(TUTORIAL)/labels.csv \
	    --out $(TUTORIAL)/results
	$(PYTHON) docs/tutorial/fashion.py compare $(TUTORIAL)

-include $(TOOL_OBJECTS:.o=.d)
