PYTHON ?= python3
VENV ?= .venv
HOST ?= 127.0.0.1
PORT ?= 8000

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PIN := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make pins"

.PHONY: run test lint format pins

run: $(VENV)/run.stamp $(VENV)/kernels.stamp  ## Serve, with a database in the platform's folder for user data; takes HOST and PORT
	@exec $(BIN)/palmary serve --host $(HOST) --port $(PORT)

test: $(VENV)/dev.stamp $(VENV)/kernels.stamp  ## Run the tests; ARGS goes to pytest
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/dev.stamp  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/dev.stamp
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

pins: $(VENV)/dev.stamp  ## Pin the dependencies anew; ARGS=--upgrade takes the latest
	$(PIN) $(ARGS) --output-file requirements.txt
	$(PIN) $(ARGS) --output-file requirements-dev.txt --extra dev --constraint requirements.txt

$(VENV)/run.stamp: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Palmary needs Python 3.11 or later. Name one with PYTHON=.")'
	@echo "Installing into $(VENV)."
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(PIP) --requirement requirements.txt
	@$(PIP) --no-deps --editable .
	@touch $@

$(VENV)/dev.stamp: $(VENV)/run.stamp requirements-dev.txt
	@$(PIP) --requirement requirements-dev.txt
	@touch $@

# numba's cache of a kernel misses a change in another file that the kernel calls.
$(VENV)/kernels.stamp: $(shell find models -name '*.py') | $(VENV)/run.stamp
	@find models -name '*.nb[ci]' -delete
	@touch $@
