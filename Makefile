# Every target sets up what it needs, in .venv. ARGS passes options: make e2e ARGS='serve -m "not ray"'
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
UV := UV_SYSTEM_CERTS=1 $(BIN)/uv
LOCK := fixtures/pins/python.txt

.PHONY: e2e test lint bench soak mutants matrix oracle e2e-kind-offline kind lock nft

e2e: $(INSTALLED) nft
	$(BIN)/raygate run $(ARGS)

test: $(INSTALLED) nft
	$(BIN)/pytest tests $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED) nft
	$(BIN)/python -m benchmarks $(ARGS)

soak mutants matrix oracle: $(INSTALLED) nft
	$(BIN)/python -m tests.$@.run $(ARGS)

e2e-kind-offline: kind
	$(BIN)/python tests/kind_offline/run.py $(ARGS)

# The kind backend's library is GPL, so it is installed only on request.
kind: $(INSTALLED)
	$(UV) pip install --quiet --python $(BIN)/python --constraint $(LOCK) --requirement pyproject.toml --extra kind

lock: $(INSTALLED)
	$(UV) pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
		--generate-hashes --no-header --no-annotate --output-file $(LOCK)

# Without nft all else still runs, and the summary says how to get it.
nft:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && ! PATH="$$PATH:/usr/sbin" command -v nft >/dev/null; then \
		echo "Installing nftables, which routes ClusterIPs in the embedded cluster"; \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends nftables >/dev/null \
			|| echo "That failed; going on without it"; \
	fi

$(INSTALLED): $(LOCK) pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("raygate needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --require-hashes --requirement $(LOCK)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@
