PYTHON ?= python3
CORES ?= all
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
MODELS = $(BIN)/snakemake $(addprefix results/$1/$1/,models/tm models/lm models/ilm $(2:%=testsets/%.jsonl)) \
	--configfile configs/$1.yaml --sdm conda --cores $(CORES) --scheduler greedy --quiet rules

# Python would otherwise compile the same modules for each of hundreds of jobs.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-fast rehearsal bench bench-decoder bench-data gpu-check lint format schema

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("docfuse needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m docfuse.workflow.conda
	touch $@

demo: $(READY)
	@$(BIN)/docfuse run --calm --configfile configs/demo.yaml --cores $(CORES) --scheduler greedy
	@for name in table1 table2 table3 planted; do echo; cat results/demo/tables/$$name.md; done
	@echo; echo "The report is at results/demo/report.html"

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-fast: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m 'not slow'

rehearsal: $(READY)
	DOCFUSE_TEST_REHEARSAL=1 $(BIN)/pytest tests/paper/test_rehearsal.py

bench:
	$(MAKE) --keep-going --jobs 1 bench-decoder bench-data

bench-decoder: $(READY)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(call MODELS,chat,valid)
	$(call MODELS,demo,valid pronouns)
	$(BIN)/python -m benchmarks.decoder $(BENCH)

bench-data: $(READY)
	$(BIN)/python -m benchmarks.planning
	$(BIN)/python -m benchmarks.data_steps

# It installs nothing, so any Python with docfuse's `dev` packages will do.
gpu-check:
	@$(or $(wildcard $(BIN)/python),$(PYTHON)) -m benchmarks.decoder.gpu_check $(CHECK)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules examples
	$(BIN)/snakemake --lint

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/snakefmt Snakefile rules examples

schema: $(READY)
	$(BIN)/python -c 'import json; from docfuse.config.schema import Config; print(json.dumps(Config.model_json_schema(), indent=1))' > configs/schema.json
