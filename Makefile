PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PEER := .venv/haystack
SITE_PACKAGES := import site; print(site.getsitepackages()[0])

.PHONY: run setup test test-postgresql lint bench train pins

# Serves the sample course. More options: make run ARGS="--port 8080"
run: setup
	exec $(BIN)/askcourse serve --demo $(ARGS)

# An editable install has no bytecode, and where Python may not write it, each command would compile the project anew.
setup: $(INSTALLED)
	@$(BIN)/python -m compileall -q api courses plugins ragcore

$(INSTALLED): pyproject.toml requirements.txt requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "askcourse needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@# By default hnswlib is compiled for this very CPU, and pip's cache may hold such a build.
	HNSWLIB_NO_NATIVE=1 $(BIN)/pip install --disable-pip-version-check --quiet --no-cache-dir --no-deps -c requirements.txt hnswlib
	$(BIN)/pip install --disable-pip-version-check -r requirements-dev.txt
	$(BIN)/pip install --disable-pip-version-check --quiet --no-deps --editable .
	touch $@

test: setup
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

# The tests that use Django's database, again on a throwaway PostgreSQL server.
test-postgresql: setup
	$(BIN)/python -m tests.postgres $(BIN)/pytest -m database $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

# Every benchmark: make bench SETS=FOLDER. Some of them: ARGS="speed load".
bench: setup $(PEER)/.installed
	@test -n "$(SETS)" || { echo "Name a folder of question sets: make bench SETS=FOLDER"; exit 2; }
	$(BIN)/python -m tests.benchmarks "$(SETS)" --python $(PEER)/bin/python $(ARGS)

# Haystack, for the comparison alone. Its environment sees ours, so both run on the same PyTorch.
$(PEER)/.installed: $(INSTALLED)
	$(BIN)/python -m venv $(PEER)
	$(BIN)/python -c '$(SITE_PACKAGES)' > "$$($(PEER)/bin/python -c '$(SITE_PACKAGES)')/shared.pth"
	$(PEER)/bin/pip install --disable-pip-version-check --quiet haystack-ai==3.4.1 sentence-transformers-haystack pypdf
	touch $@

# The shipped models and weights, made anew. The courses that are skipped are those that quality is measured on.
HELD_OUT := rit-psyc101 uky-lin511 usc-ppd534 csuf-cpsc121 umbc-spatial-data statistics sql \
	nutrition restless-earth java-objects nursing-adult-health finance biology psychology
train: setup
	@test -n "$(SETS)" || { echo "Name a folder of question sets: make train SETS=FOLDER"; exit 2; }
	$(BIN)/python -m training "$(SETS)/policies" "$(SETS)/lessons" "$(SETS)/textbook:300" "$(SETS)/languages:300" \
		training/sets/* --skip git chemistry history --hold-out $(HELD_OUT) --to build/fitted
	cp build/fitted/*.safetensors build/fitted/weights.json plugins/fitted/
	$(BIN)/python -m training.message_classifier --to plugins/fitted
	rm -r build/fitted

# Pins what pyproject.toml names, at the versions that are in .venv.
pins:
	$(BIN)/python .ci/pin.py
