CHECKS += check-tool
CHECK_PACKAGES += python3-pytest python3-pandas python3-h5py python3-pil chromium chromium-driver python3-selenium $(TUTORIAL_PACKAGES)

.PHONY: check-tool
check-tool: $(BUILD)/corregen ## Run the tool's end-to-end tests; PYTEST_FLAGS='-k resume' picks some
	CORREGEN=$(abspath $<) $(PYTHON) -B -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS) \
	    $(if $(SANITIZE),--ignore-glob='*/test_report*') tests/tool
