PYTHON ?= python3
PAPER ?= outputs/paper
BIN := .venv/bin

.PHONY: run test quick lint paper benchmark

run: .venv/installed
	$(BIN)/python run.py dataset=iris filter=double

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

quick: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m 'not slow'

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The run has a folder of its own, where it can resume. outputs/paper gets what `wla report` needs.
# To read shuttle.csv from a folder in place of downloading it: make paper ARGS=data_dir=FOLDER
paper: .venv/installed
	$(BIN)/python run.py experiment=paper output=$(PAPER)-run $(ARGS)
	rm -rf $(PAPER)
	cp -R $(PAPER)-run $(PAPER)
	cd $(PAPER) && rm -rf blocks .hydra .lock && gzip -9 --no-name trials.csv tree_trials.csv

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("wla needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
