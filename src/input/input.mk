# What the tool's file readers are built on.
TOOL_PKGS += glib-2.0 matio hdf5 liblzf libzip zlib jansson
TOOL_LIBS += -lcsv
PACKAGES += libglib2.0-dev libmatio-dev libhdf5-dev liblzf-dev libzip-dev libcsv-dev zlib1g-dev libjansson-dev
