PYTHON ?= python3
CORES ?= all
EXTRAS ?= test,lint
BIN := .venv/bin
TOOLS := .venv/installed-$(EXTRAS)

.PHONY: demo test lint schema

demo: .venv/installed
	$(BIN)/snakemake scripted --cores $(CORES) --configfile config/demo.yaml
	@echo "Open results/demo/report.html; the figures are in results/demo/figures/."

test: $(TOOLS)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --configfile config/demo.yaml
	$(if $(findstring consult,$(EXTRAS)),$(BIN)/snakemake --lint --configfile config/consult-cpu.yaml)

schema: .venv/installed
	$(BIN)/python -c "import json, graybench.planning.settings as c; print(json.dumps(c.Settings.editor_schema(), indent=1))" >workflow/schemas/config.schema.json
	$(BIN)/python -c "import json, graybench.consult.settings as c; print(json.dumps(c.ConsultSettings.editor_schema(), indent=1))" >workflow/schemas/consult.schema.json

.venv/installed: pyproject.toml envs/requirements.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c envs/requirements.txt -e .
	touch $@

$(TOOLS): .venv/installed
	$(BIN)/pip install --quiet -c envs/requirements.txt -e ".[$(EXTRAS)]"
	touch $@
