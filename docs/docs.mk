.PHONY: docs
docs: $(BUILD)/settings.md ## Bring the table of docs/settings.md up to date
	cp $< docs/settings.md

# The page's prose, and then a fresh table.
$(BUILD)/settings.md: docs/settings.md $(BUILD)/print_settings
	{ sed '/^| Key /,$$d' $< && $(BUILD)/print_settings; } > $@

$(BUILD)/print_settings: docs/print_settings.c $(BUILD)/libcorregen.a
	$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $^ $(LIB_LIBS) -o $@

CHECKS += check-docs
.PHONY: check-docs
check-docs: $(BUILD)/settings.md
	@diff -u docs/settings.md $< || { echo "docs/settings.md is out of date; run: make docs"; false; }
