PORT ?= 8000
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALLED := .venv/installed
DEV_INSTALLED := .venv/dev-installed
# Python compiles and keeps what it imports, which is a small part of what is installed.
unexport PYTHONDONTWRITEBYTECODE
PIP := $(BIN)/pip install --quiet --no-deps --no-compile
UV := $(BIN)/uv pip install --quiet --no-deps --python .venv
# uv is several times as fast, but knows nothing of a mirror, proxy or certificate in pip's settings.
install_with = { ! $(BIN)/pip config list | grep -q '\.index-url=' && $(UV) $(1); } || $(PIP) $(1)
LOCK := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate --quiet \
	--custom-compile-command "make lock"
WHEEL_PYTHON ?= $(BIN)/python

.PHONY: run test test-postgres test-wheels test-real-judge lint openapi install lock

run: $(INSTALLED)
	exec $(BIN)/evalsvc serve --demo --port $(PORT)

test: install
	$(BIN)/pytest --numprocesses 4

# The tests that use the database, again on a PostgreSQL server that they start.
test-postgres: install
	TEST_DATABASE=postgres $(BIN)/pytest --numprocesses 2

# Builds the server's wheel and the SDK's, installs each in a new environment outside the checkout, and tries them.
# WHEEL_PYTHON names the Python of those environments.
test-wheels: install
	set -e; into=$$(mktemp -d); trap 'rm -rf "$$into"' EXIT; \
	for pair in server:. sdk:sdk; do \
		env=$$into/$${pair%:*}; \
		$(BIN)/uv build --quiet --wheel --out-dir $$env.dist $${pair#*:}; \
		$(BIN)/uv venv --quiet --python $(WHEEL_PYTHON) $$env; \
		$(BIN)/uv pip install --quiet --python $$env --constraint requirements-dev.txt $$env.dist/*.whl; \
	done; \
	WHEELS_INSTALLED_IN=$$into $(BIN)/pytest --basetemp $$into/tests tests/check_wheels.py

# One small job against llama.cpp's `llama-server`, with a 0.3 GB model that it downloads.
test-real-judge: install
	$(BIN)/pytest tests/check_real_judge.py

# mypy and manage.py load the settings, which must not touch a real data folder.
lint: export EVALSVC_DATA_DIR := .venv/lint-data
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

openapi: export EVALSVC_DATA_DIR := .venv/lint-data
openapi: install
	$(BIN)/python manage.py spectacular --validate --fail-on-warn --file docs/openapi.yaml

install: $(DEV_INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "evalsvc needs Python 3.11, 3.12 or 3.13." >&2; exit 2; }
	@echo "Installing into .venv. This takes a minute or so, once."
	$(PYTHON) -m venv .venv
	$(PIP) --constraint requirements-dev.txt uv
	@$(call install_with,--requirement requirements.txt --editable .)
	@touch $@

$(DEV_INSTALLED): $(INSTALLED) requirements-dev.txt
	@$(call install_with,--requirement requirements-dev.txt)
	@# The tests start many processes. A file that cannot be compiled is never imported.
	@$(BIN)/python -W ignore -m compileall -qq -j0 -x '/tests?/' .venv/lib evalsvc oneshot tracking dashboard sdk || true
	@touch $@

lock:
	$(LOCK) --extra dev --output-file requirements-dev.txt
	$(LOCK) --constraint requirements-dev.txt --output-file requirements.txt

# Fresh secrets for docker-compose.yml. An existing file is left alone.
.env:
	@umask 077; for name in EVALSVC_SECRET_KEY POSTGRES_PASSWORD REDIS_PASSWORD MINIO_PASSWORD; do \
		echo "$$name=$$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')"; done > $@
