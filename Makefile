# Each target sets up what it needs in .venv.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --constraints constraints.txt --compile-bytecode
TEST_WORKERS ?= 2

.PHONY: install demo test quick lint bench lock

install: .venv/has-core

demo: .venv/has-core
	$(BIN)/filinglake demo

test: .venv/has-dev
	$(BIN)/pytest --numprocesses $(TEST_WORKERS) --dist loadfile

quick: .venv/has-dev
	$(BIN)/pytest --numprocesses $(TEST_WORKERS) --dist loadfile -m "not slow"

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks.indexing

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-annotate --no-header \
		--python-version 3.11 pyproject.toml --output-file constraints.txt

EXTRAS_dev := [dev,spark,elasticsearch]
EXTRAS_bench := [bench]

# PyTorch's own index has a build for this machine, which without a GPU is gigabytes smaller.
# Where that index can't be reached, the usual one serves.
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing into .venv"
	@UV_HTTP_RETRIES=0 $(INSTALL) --quiet --torch-backend auto --editable ".$(EXTRAS_$*)" 2>/dev/null \
		|| $(INSTALL) --quiet --editable ".$(EXTRAS_$*)"
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"filinglake needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
