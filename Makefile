PYTHON ?= python3
# A CPU-only torch to install first: a wheel, or "torch --index-url URL". See docs/install.md.
TORCH ?=
BIN := .venv/bin

.PHONY: play test lint

play: .venv/installed
	@$(BIN)/plyground

test: lint
	$(BIN)/pytest -q -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(if $(TORCH),$(BIN)/pip install -c constraints.txt $(TORCH))

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	@touch $@ .venv/installed
