# The Python package is tested as users get it: a wheel, built from the source distribution and
# installed. The environment sees Debian's packages, whose PyTorch needs no CUDA. The sanitizers
# cannot be loaded into a running Python, so that run leaves it out.

CHECK_PACKAGES += python3-venv python3-pip python3-build python3-pytest python3-sklearn \
                  python3-tqdm python3-pandas python3-anndata python3-matplotlib python3-torch \
                  dataset-fashion-mnist
CHECKS += $(if $(SANITIZE),,check-python)

PYTHON_BUILD := $(BUILD)/python
VENV_PYTHON := $(abspath $(PYTHON_BUILD))/venv/bin/python
PIP_INSTALL := $(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check --no-warn-conflicts
PACKAGE_SOURCES := $(wildcard src/python/*.* src/python/corregen/*.* include/* lib/*/*.* lib/*/*/*.* \
                              src/report/*.* src/report/page/*)

$(PYTHON_BUILD)/venv.done: tests/python/python.mk
	$(PYTHON) -m venv --clear --system-site-packages --without-pip $(PYTHON_BUILD)/venv
	$(PIP_INSTALL) hatchling scipy-openblas32
	$(PIP_INSTALL) --no-deps mudata==0.2.3 pyarrow==17.0.0 polars==1.12.0
	touch $@

$(PYTHON_BUILD)/dist.done: $(PYTHON_BUILD)/venv.done $(PACKAGE_SOURCES)
	$(RM) -r $(PYTHON_BUILD)/dist
	MAKEFLAGS=--silent $(VENV_PYTHON) -B -m build --no-isolation --outdir $(PYTHON_BUILD)/dist src/python
	$(PIP_INSTALL) --force-reinstall --no-deps $(PYTHON_BUILD)/dist/*.whl
	touch $@

.PHONY: check-python wheel check-wheel
check-python: $(PYTHON_BUILD)/dist.done library $(BUILD)/corregen ## Build, install and test the Python package
	CC='$(CC)' BUILD='$(abspath $(BUILD))' \
	    $(VENV_PYTHON) -B -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS) tests/python

wheel: $(PYTHON_BUILD)/dist.done ## Make the Python package's manylinux wheel, in build/python/dist
	$(PIP_INSTALL) auditwheel patchelf
	PATH="$(dir $(VENV_PYTHON)):$$PATH" \
	    auditwheel repair --wheel-dir $(PYTHON_BUILD)/dist $(PYTHON_BUILD)/dist/*-linux_*.whl

# The wheel's dependencies are fetched out here, so the new system needs no network.
FRESH := $(PYTHON_BUILD)/fresh
check-wheel: wheel ## Run that wheel in a fresh Debian without OpenBLAS; needs root and debootstrap
	$(RM) -r --one-file-system $(FRESH)
	. /etc/os-release && debootstrap --variant=minbase --include=python3-venv $$VERSION_CODENAME $(FRESH) >/dev/null
	$(VENV_PYTHON) -m pip download --quiet --only-binary :all: --dest $(FRESH)/wheels $(PYTHON_BUILD)/dist/*manylinux*.whl
	cp tests/python/first_fit.py $(FRESH)
	env -i PATH=/usr/sbin:/usr/bin chroot $(FRESH) sh -ec ' \
	    if ldconfig -p | grep -E "blas|lapack|gomp|corregen"; then exit 1; fi; \
	    python3 -m venv venv; \
	    venv/bin/pip install --quiet --no-index --find-links wheels corregen; \
	    venv/bin/python first_fit.py'
