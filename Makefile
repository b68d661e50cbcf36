PYTHON ?= python3
# A CPU-only torch to install first: a wheel, or "torch --index-url URL". See docs/install.md.
TORCH ?=
BIN := .venv/bin

.PHONY: play test lint benchmark models ladder screenshots

play: .venv/installed
	@$(BIN)/plyground

test: lint
	$(BIN)/pytest -q -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.gaps

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(if $(TORCH),$(BIN)/pip install -c constraints.txt $(TORCH))

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	@touch $@ .venv/installed

# Each shipped model, as GAME/AGENT. Small games train until they are solved; the rest for the minutes given here.
LEARNERS := reinforce actor-critic alphago alphazero
MODELS := $(foreach game,coin tic-tac-toe connect-four,$(LEARNERS:%=$(game)/%)) othello/alphazero kalah/alphazero
model/tic-tac-toe/reinforce model/tic-tac-toe/actor-critic model/tic-tac-toe/alphago: MINUTES = 1
model/connect-four/reinforce model/connect-four/actor-critic: MINUTES = 2
model/connect-four/alphago model/othello/alphazero: MINUTES = 4
model/connect-four/alphazero: MINUTES = 60
model/kalah/alphazero: MINUTES = 14
model/kalah/alphazero: SETTINGS = :layers=5,earliness=2.5,simulations=32 --workers 1

models: $(MODELS:%=model/%)

model/%: | .venv/installed
	rm -rf runs/shipped/$*
	$(BIN)/plyground train $(*D) $(*F)$(SETTINGS) --out runs/shipped/$* $(if $(MINUTES),--minutes $(MINUTES))
	mkdir -p agents/shipped/$*
	cp $(addprefix runs/shipped/$*/,model.safetensors model.json metrics.jsonl) agents/shipped/$*

# The ladder rates the shipped models, and the screenshots show the ladder, so remake them in that order.
ladder: .venv/installed
	$(BIN)/python -m plyground.arena.ladder_remake

screenshots: .venv/installed-dev
	$(BIN)/python docs/screenshots.py
