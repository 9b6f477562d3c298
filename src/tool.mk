# The corregen tool. src/input/input.mk adds the libraries of the file readers.
TOOL_PKGS += glib-2.0 jansson
TOOL_LIBS += -lcsv
PACKAGES += libglib2.0-dev libjansson-dev libcsv-dev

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
