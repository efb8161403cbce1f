PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Pinned here, and not in the package's metadata, so that every checkout measures the same torch.
TORCH := torch==2.13.0
DEMO := runs/demo
GAMES := zoomout animal_rummy

.PHONY: install demo test test-browser test-slow test-soak test-libraries test-rllib test-install lint
.PHONY: test-promises test-wheel test-release test-referee test-lowest test-gpu test-ptx
.PHONY: bench bench-gpu bench-learning bench-libraries bench-scores champions attacks leaderboard clean

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(TORCH) -e ".[train,web,dev]"
	touch $@

# The demo needs no torch.
$(VENV)/.demo-installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -e ".[web]"
	touch $@

demo: $(VENV)/.demo-installed
	rm -rf $(DEMO)
	mkdir -p $(DEMO)
	set -e; for game in $(GAMES); do \
		$(BIN)/cardenvs train $$game --minutes 1 --seed 0 --out $(DEMO)/$$game.onnx; \
		$(BIN)/cardenvs play $$game --watch --against $(DEMO)/$$game.onnx --seed 1; \
	done
	set -e; for game in $(GAMES); do for rival in random greedy; do \
		$(BIN)/cardenvs arena $$game $(DEMO)/$$game.onnx $$rival --seed 1; \
	done; done
	@echo "Now play one yourself: $(BIN)/cardenvs play zoomout --against $(DEMO)/zoomout.onnx"

test: install
	$(BIN)/pytest -q -n 2

# Every check but the GPU's. Run it before a release.
test-release: lint test test-promises test-slow test-referee test-soak test-browser \
	test-libraries test-rllib test-lowest test-install

# The manual's examples, and the slower of the stored samples.
PROMISES := tests/test_manual.py tests/stored
test-promises: install
	$(BIN)/pytest -q -n 2 -m slow $(PROMISES)

test-slow: install
	$(BIN)/pytest -q -n 2 -m slow $(addprefix --ignore ,tests/referee $(PROMISES))

# With SIZE=--tenth, the referee and the soak play a tenth of their games.
test-referee: install
	$(BIN)/pytest -q -n 2 -m slow $(SIZE) tests/referee

# Assembles the GPU's code, which needs no GPU. It is a part of test-slow.
test-ptx: install
	$(BIN)/pytest -q -m slow tests/gpu/test_ptx.py

# Needs an NVIDIA GPU, and fails without one.
test-gpu: install
	$(BIN)/pytest -q -m gpu tests/gpu

# A test that hangs, even inside compiled code, ends its worker process and fails.
test-soak: install
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n 2 --dist loadgroup $(SIZE) \
		-o faulthandler_timeout=900 -o faulthandler_exit_on_timeout=true \
		tests/soak tests/core/test_bad_input.py tests/core/test_batch.py tests/bots/test_bad_rows.py

test-wheel: install
	$(BIN)/pytest -q -m install -k "the_wheel or from_a_wheel"

# It needs python3.13 on the PATH, and installs the newest torch for that.
test-install: install
	$(BIN)/pytest -q -n 2 -m install

# Needs Chromium: on the PATH as `chromium`, or named by CHROMIUM. Published sites need npm.
test-browser: install
	$(BIN)/pytest -q -m browser tests/browser

# These libraries pin versions of our dependencies, so they get environments of their own.
.venv-libraries/.installed: EXTRAS := train,torchrl,tianshou,minari
.venv-libraries/.installed: FOR_TESTS := "minari[create]" "supersuit>=3.11" py-cpuinfo
.venv-rllib/.installed: EXTRAS := train,rllib
.venv-%/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet $(TORCH) -e ".[$(EXTRAS)]" pytest $(FOR_TESTS)
	touch $@

test-libraries: .venv-libraries/.installed
	$(<D)/bin/pytest -q -m library tests/libraries tests/test_manual.py --ignore-glob '*rllib*'

test-rllib: .venv-rllib/.installed
	$(<D)/bin/pytest -q -m 'not slow' tests/libraries/test_rllib*.py tests/envs

# On Linux, PyPI's older torch brings 3 GB of CUDA with it.
.venv-lowest/.installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv $(@D)
	$(PYTHON) .ci/lowest.py > $(@D)/lowest.txt
	$(@D)/bin/pip install --quiet --no-compile -r $(@D)/lowest.txt -e .
	touch $@

# Two releases of Numba would overwrite each other's compiled code.
test-lowest: .venv-lowest/.installed
	NUMBA_CACHE_DIR=$(CURDIR)/$(<D)/numba $(<D)/bin/pytest -q -n 2 --ignore tests/gpu

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/import_circles.py

$(VENV)/.bench-installed: $(VENV)/.installed
	$(BIN)/pip install --quiet -e ".[bench]"
	touch $@

bench: $(VENV)/.bench-installed
	$(BIN)/python benchmarks/speed.py

# JAX gets the libraries of the same CUDA as torch's.
bench-gpu: install
	$(BIN)/python -c 'import cardenvs; cardenvs.batch("zoomout", 1, device="cuda")'
	cuda=$$($(BIN)/python -c 'import torch; print(torch.version.cuda.split(".")[0])') && \
		$(BIN)/pip install --quiet $(TORCH) "pgx>=2.6" "jax[cuda$$cuda]"
	$(BIN)/python benchmarks/gpu.py

bench-learning: $(VENV)/.bench-installed
	$(BIN)/python benchmarks/learning.py

bench-libraries: $(VENV)/.bench-installed .venv-libraries/.installed .venv-rllib/.installed
	$(BIN)/python benchmarks/libraries.py
	.venv-libraries/bin/python benchmarks/cloning.py

bench-scores: $(VENV)/.bench-installed .venv-libraries/.installed .venv-rllib/.installed
	$(BIN)/python benchmarks/scores.py

champions: install
	mkdir -p runs
	set -e; for game in $(GAMES); do \
		$(BIN)/python training/champion.py $$game --out runs/$$game-champion.onnx; \
	done

# A stopped attack goes on from runs/attacks.
TARGETS := champion-v2 expert greedy
ATTACKS := $(foreach game,$(GAMES),$(addprefix attack-$(game).,$(TARGETS)))
attacks: $(ATTACKS)
attack-zoomout.champion-v2: BUDGET := --steps 1000000000
attack-animal_rummy.champion-v2: BUDGET := --steps 600000000
%.expert %.greedy: BUDGET := --steps 5000000
$(ATTACKS): attack-%: install
	$(BIN)/cardenvs exploit $(subst ., ,$*) $(BUDGET) --start champion --seeds 1 \
		--games 50000 --search-games 0 --out runs/attacks/$*
	cp runs/attacks/$*/report.json policies/attacks/$(subst .,-,$*).json

leaderboard: install
	$(BIN)/python benchmarks/leaderboard.py

clean:
	rm -rf build dist $(DEMO) .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find cardenvs tests -name __pycache__ -prune -exec rm -r {} +
