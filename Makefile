PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: review test lint docs

# Reviews the bundled example, or your own change: make review REPO=../ops-math BASE=master HEAD=my-branch
# The shell reads the three from its environment, so no path or branch name is ever pasted into a command.
review: $(VENV)/.installed
	@if [ -n "$$REPO$$BASE$$HEAD" ]; then \
		case "$$REPO" in "~/"*) REPO="$$HOME/$${REPO#"~/"}";; esac; \
		$(BIN)/opcritic review --repo "$${REPO:-.}" $${BASE:+--base "$$BASE"} $${HEAD:+--head "$$HEAD"}; \
	else \
		$(BIN)/opcritic demo; \
	fi

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses=auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

docs: $(VENV)/.installed
	$(BIN)/opcritic skills reference > docs/rules.md

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@$(BIN)/python -m compileall -q bot
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@$(BIN)/python -m compileall -q bot
	@touch $@ $(VENV)/.installed
