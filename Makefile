PYTHON ?= python3
CONFIG ?= config/config.yaml
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt

# CUDA 13 needs driver 580 and compute capability 7.5. Without a driver, no GPU extra is installed.
GPU := $(shell nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null | \
	awk -F, '$$1 + 0 { cards++; old += $$1 + 0 < 580 || $$2 + 0 < 7.5 } END { if (cards) print ".venv/with-cuda" (old ? 12 : 13) }')
CPP_FILES = $(shell find kernels tests/kernels tests/models benchmarks plugin -name '*.hpp' -o -name '*.cpp' -o -name '*.cu')
LOWEST := .venv/lowest
LOWEST_TESTS := tests/spec/test_written_tables.py tests/results tests/api/test_results.py \
	tests/store/test_formats.py tests/cli/test_projects.py
SNAKEFILES := Snakefile workflow plugin/settled/cli/template benchmarks/plain_snakemake

.PHONY: run test test-slow test-lowest lint format lock

run: .venv/with-slurm $(GPU)
	$(BIN)/settled run $(CONFIG)

# The tests start hundreds of interpreters, which may not be allowed to keep their bytecode.
test: MARKS = not slow
test: WORKERS = auto
test-slow: MARKS = slow
# One more than the cores, since many of these tests wait for Slurm or for a signal.
test-slow: WORKERS = $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
test test-slow: .venv/with-slurm .venv/with-dev $(GPU)
	$(BIN)/python -m compileall -q plugin
	$(BIN)/pytest --numprocesses $(WORKERS) --maxprocesses 8 --dist loadgroup -m '$(MARKS)' $(TESTS)

# With each dependency at the lower bound that pyproject.toml states.
test-lowest: | $(BIN)/python
	$(BIN)/python -m venv --clear $(LOWEST)
	$(BIN)/python tools/lowest_versions.py > $(LOWEST)/pins.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/pins.txt . pytest pytest-xdist hypothesis
	$(LOWEST)/bin/pytest --numprocesses auto --maxprocesses 8 $(LOWEST_TESTS)

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check $(SNAKEFILES)
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)

format: .venv/with-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt $(SNAKEFILES)
	$(BIN)/clang-format -i $(CPP_FILES)

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.txt pyproject.toml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "settled needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/with-%: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	@touch $@
