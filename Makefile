PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmark

demo: .venv/core-installed
	$(BIN)/asrlm demo

test: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# `make benchmark ONLY=ngram` runs one file of benchmarks/.
benchmark: .venv/dev-installed
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The extras serve as second opinions and need a compiler. Without them, their tests are skipped.
.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	-$(BIN)/python -m pip install --quiet --editable '.[all]'
	touch $@
