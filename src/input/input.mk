# What the tool's file readers are built on.
TOOL_PKGS += glib-2.0 matio hdf5 zlib
TOOL_LIBS += -lcsv
PACKAGES += libglib2.0-dev libmatio-dev libhdf5-dev libcsv-dev zlib1g-dev
