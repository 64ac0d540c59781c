PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test lint pin

run: .venv/installed
	@exec $(BIN)/newsreel serve --port $(PORT) $(if $(FOLDER),"$(FOLDER)")

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	NEWSREEL_HOME=.mypy_cache/archive $(BIN)/mypy
	$(BIN)/lint-imports

# Pins what pyproject.toml declares, for every platform and Python that it allows.
pin: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev \
		--constraint requirements.txt pyproject.toml -o requirements-dev.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --compile-bytecode --python $(BIN)/python --requirement requirements.txt --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/uv pip install --compile-bytecode --python $(BIN)/python --requirement requirements-dev.txt
	@command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install chromium
	@touch $@
