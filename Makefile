PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := $(VENV)/.installed
READY := $(VENV)/.ready

.PHONY: demo test lint test-install benchmark

# The examples are meant to have findings, so only a failure to run fails the demo.
demo: $(INSTALLED)
	$(BIN)/dafny-binding check examples --verbose --fail-on never

test: $(READY)
	$(BIN)/python -m pytest -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-install: $(READY)
	$(BIN)/python -m pytest tests/installation/check_install.py

benchmark: $(READY)
	$(BIN)/python benchmarks/static.py

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q dafny_binding server
	@touch $@

$(READY): $(INSTALLED)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

-include editors/editors.mk
