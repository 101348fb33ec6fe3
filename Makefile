PYTHON ?= python3
CORES ?= all
IMAGES ?= .venv/images
BIN := .venv/bin

.PHONY: demo test test-cluster install lint benchmark pin

demo: install
	$(BIN)/snakemake --cores $(CORES)
	@echo "The report on the simulated study is $(CURDIR)/results/report/index.html"

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# As root, with SLURM, Apptainer, Buildah and debootstrap. .ci/run installs them.
test-cluster: install
	DEMDX_IMAGES=$(IMAGES) $(BIN)/pytest tests/cluster

install: .venv/installed

.venv/installed: pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "demdx needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/constraints.txt --editable '.[dev]'
	touch $@

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow src/demdx/starter/Snakefile
	$(BIN)/snakemake --lint

# Those in benchmarks/external/ need real scans or an outside program, and are run by hand.
benchmark: install
	for name in $(basename $(notdir $(wildcard benchmarks/[a-z]*.py))); do $(BIN)/python -m benchmarks.$$name || exit; done

# Pins what is installed in .venv.
pin:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > envs/constraints.txt
