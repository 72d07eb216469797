PYTHON ?= python3
# Where uv is not installed, it is put into an environment of its own.
UV := $(or $(shell command -v uv),.venv-uv/bin/uv)
BIN := .venv/bin

.PHONY: bench demo test

demo: .venv/base
	$(BIN)/rhema essay examples/essay-en.txt
	$(BIN)/rhema grade examples/biology/9a.csv examples/biology/9b.csv --key examples/biology/key.csv \
		--boundaries "A=80,B=65,C=50,U=0"

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest $(PYTEST_ARGS)

bench: .venv/dev
	$(BIN)/python -m benchmarks.speed

# Outside the clone, so that pyenv does not take .python-version for a request.
.venv-uv/bin/uv:
	cd / && $(PYTHON) -m venv "$(CURDIR)/.venv-uv"
	.venv-uv/bin/pip install --quiet uv

.venv/base: pyproject.toml .python-version | $(UV)
	$(UV) sync --quiet --inexact
	touch $@

# spaCy's pipelines are not on PyPI. They come from conda-forge if micromamba is installed, else from spaCy.
.venv/dev: .venv/base
	$(UV) sync --quiet --inexact --all-extras
ifneq ($(shell command -v micromamba),)
	test -d .venv/pipelines || micromamba create -y -q -p "$(CURDIR)/.venv/pipelines" -c conda-forge --no-deps \
		spacy-model-en_core_web_md=3.8 spacy-model-de_core_news_md=3.8
	echo "$(CURDIR)/.venv/pipelines" > "$$(echo .venv/lib/*/site-packages)/pipelines.pth"
else
	for name in en_core_web_md de_core_news_md; do \
		PATH="$(dir $(UV)):$$PATH" $(BIN)/spacy download $$name || exit; \
	done
endif
	touch $@
