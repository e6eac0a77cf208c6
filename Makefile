PYTHON ?= python3
BIND ?= 127.0.0.1:8000
CONTRACT ?= openapi/openapi.json
IMAGE ?= lockstep-service
SDKS ?= build/sdks
QUICK := tests/api tests/engine --ignore tests/engine/runtime --ignore tests/engine/test_textbook.py
BIN := .venv/bin
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command 'make lock'

.PHONY: install run test quick lint image check-image vda5050 bench bench-crowds bench-fleets bench-jams bench-league bench-methods bench-dispatch bench-opentcs bench-control bench-limits bench-http openapi sdks lock

install: .venv/.dev

run: .venv/.runtime
	$(BIN)/lockstep serve --bind $(BIND)

test: install
	$(BIN)/python -m tests.support.kernels
	$(BIN)/pytest --numprocesses auto --dist loadfile

quick: install
	$(BIN)/python -m tests.support.kernels
	$(BIN)/pytest --numprocesses auto --dist loadfile -m 'not slow' $(QUICK)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

image:
	deploy/image/build $(IMAGE) $(BASE)

check-image: install image
	. deploy/image/tool.sh && $(BIN)/python -m tests.image $$tool $(IMAGE)

vda5050: .venv/.runtime
	$(BIN)/python examples/control/demo.py

bench: install
	$(BIN)/python -m benchmarks.contest

bench-crowds: install
	$(BIN)/python -m benchmarks.crowds $(or $(DATA),$(error give the Moving AI files as DATA=folder)) \
		$(if $(PLOT),--plot $(PLOT)) $(if $(DELAY_PLOT),--delay-plot $(DELAY_PLOT)) \
		$(if $(LACAM2),--lacam2 $(LACAM2)) $(if $(LNS2),--lns2 $(LNS2)) $(if $(LACAM3),--lacam3 $(LACAM3))

bench-fleets: install
	$(BIN)/python -m benchmarks.fleets $(or $(DATA),$(error give the problem files as DATA=folder))

bench-jams: install
	$(BIN)/python -m benchmarks.jams $(or $(DATA),$(error give the floors as DATA=folder))

bench-league: install
	$(BIN)/python -m benchmarks.league $(or $(DATA),$(error give DATA=folder)) \
		$(or $(LEAGUE),$(error give the League's problems as LEAGUE=folder))

bench-methods: install
	$(BIN)/python -m benchmarks.methods $(or $(DATA),$(error give the problem files as DATA=folder))

bench-dispatch: install
	$(BIN)/python -m benchmarks.dispatch $(or $(DATA),$(error give the sites as DATA=folder))

bench-opentcs: install
	$(BIN)/python -m benchmarks.opentcs $(or $(DATA),$(error give DATA=folder)) \
		$(or $(KERNEL),$(error give the address of an openTCS kernel as KERNEL=url))

bench-control: install
	PYTHONPATH=examples/control $(BIN)/python -m benchmarks.control $(if $(CHAOS),--chaos $(CHAOS))

bench-limits: install
	$(BIN)/python -m benchmarks.limits

bench-http: install
	$(BIN)/python -m benchmarks.load

openapi: install
	$(BIN)/lockstep openapi > openapi/openapi.json
	$(BIN)/lockstep openapi --control > openapi/control.json

sdks: install
	rm -rf $(SDKS)/python $(SDKS)/typescript $(SDKS)/java
	for language in python typescript java; do \
		$(BIN)/openapi-generator-cli generate --input-spec $(CONTRACT) \
			--config openapi/sdk-$$language.yaml --output $(SDKS)/$$language > /dev/null || exit; \
	done

lock: install
	$(COMPILE) pyproject.toml --output-file requirements.lock
	$(COMPILE) --group dev --constraint requirements.lock --output-file requirements-dev.lock

.venv/.runtime: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/.dev: .venv/.runtime requirements-dev.lock
	$(BIN)/pip install --quiet --requirement requirements-dev.lock
	touch $@

build/vda5050:
	npm install --silent --no-save --prefix $@ vda-5050-lib@1.4.0
