PYTHON ?= python3
VENV := .venv
# RLlib pins an older Gymnasium, so the peers and the other trainers get an environment of their own.
VENV_ALL := .venv-all
FOLDERS := agents cli envs eval play solve support train

.PHONY: run install test test-all lint bench

run: $(VENV)/.has-bidzoo
	$(VENV)/bin/bidzoo train paper_auction --minutes 2 --out runs/paper_auction-$$(date +%Y%m%d-%H%M%S)

install: $(VENV)/.has-bidzoo

test: $(VENV)/.has-dev tests/export/node_modules
	$(VENV)/bin/python tests/compile_first.py
	$(VENV)/bin/pytest -n auto --maxprocesses 4 --dist worksteal

test-all: test $(VENV_ALL)/.has-all
	$(VENV_ALL)/bin/pytest -m slow

lint: $(VENV)/.has-dev $(FOLDERS:%=.typing/bidzoo/%)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	PYTHONPATH=.typing $(VENV)/bin/lint-imports --no-cache

bench: $(VENV_ALL)/.has-all
	$(VENV_ALL)/bin/python benchmarks/speed.py

# Each environment is a little different, but all are made alike: $(call set_up,FOLDER,WHAT TO INSTALL).
define set_up
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("bidzoo needs Python 3.11 to 3.14: make PYTHON=python3.11")'
	test -x $(1)/bin/pip || $(PYTHON) -m venv $(1)
	$(1)/bin/pip install --quiet $(2)
	touch $@
endef

$(VENV)/.has-bidzoo: pyproject.toml constraints.txt
	$(call set_up,$(VENV),-c constraints.txt -e .)

$(VENV)/.has-dev: pyproject.toml constraints.txt
	$(call set_up,$(VENV),-c constraints.txt -e '.[dev]')
	touch $(VENV)/.has-bidzoo

ALL_EXTRAS := dev,ray,bench,examples
$(VENV_ALL)/.has-all: pyproject.toml constraints.txt
	$(call set_up,$(VENV_ALL),-c constraints.txt -e '.[$(ALL_EXTRAS)]')

tests/export/node_modules: tests/export/package-lock.json
	@if command -v npm >/dev/null; then cd tests/export && npm ci --no-audit --no-fund; \
	else echo "npm is missing, so the JavaScript tests will be skipped."; fi

# mypy and import-linter cannot see through the editable install, so they get a folder of links.
.typing/bidzoo/%:
	mkdir -p $(@D)
	ln -sfn ../../$* $@
