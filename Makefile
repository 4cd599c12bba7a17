PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: run test lint format docs pins

run: .venv/.runtime
	@exec $(BIN)/ops-assistant serve --demo $(ARGS)

test: lint
	@$(BIN)/python -m compileall -q ops_assistant servers
	$(BIN)/pytest --numprocesses=auto --dist=loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

docs: .venv/.dev
	$(BIN)/python scripts/reference.py

pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.runtime
