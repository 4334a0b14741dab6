PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
FUZZ_SECONDS ?= 600
# Its idle threads spin, which slows the tests on a busy machine.
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: install demo test lint format test-c test-picamera2 test-browser test-ros2 test-aarch64 \
	test-bookworm test-trixie test-pi test-wheel lint-shell bench-run bench-wire bench-gaze \
	bench-loop bench-commands soak fuzz

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra in pyproject.toml.
$(VENV)/.%-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@

install: $(VENV)/.test-installed

demo: install
	$(BIN)/pupiledge demo --seconds 10

test: install
	$(BIN)/pytest

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Needs shellcheck.
lint-shell:
	grep -rlE '^#!.*sh$$' .ci deploy tests/appliance | xargs shellcheck

format: $(VENV)/.dev-installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# Needs the Debian packages that .ci/run lists.
test-c: install
	$(BIN)/pytest -m toolchain -rP tests/wire

# picamera2 is kept out of the environment, and without the dependencies that need a Pi.
build/picamera2: | install
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ \
		picamera2 av piexif pillow simplejpeg tqdm videodev2 \
		jsonschema attrs jsonschema-specifications referencing rpds-py

test-picamera2: build/picamera2
	PYTHONPATH=build/picamera2 $(BIN)/pytest -m picamera2 tests/hardware

# Needs chromium on the PATH.
test-browser: $(VENV)/.browser-installed
	$(BIN)/pytest -m browser tests/viewer

# Needs ip, unshare and x86-64 Linux. ROS goes in an environment of its own, in build/ros2.
test-ros2: install
	.ci/ros2 $(BIN)/python

# Needs Debian 12 and qemu-user-static.
test-aarch64: install
	.ci/aarch64 $(BIN)/python

# Need root, and the Debian packages that .ci/run lists.
test-bookworm test-trixie: test-%:
	.ci/root $*

# On a Pi. The environment keeps the system's numpy, for the system's picamera2.
test-pi:
	/usr/bin/python3 -m venv --system-site-packages build/pi
	build/pi/bin/pip install --quiet --editable '.[test]' \
		"numpy==$$(/usr/bin/python3 -c 'import numpy; print(numpy.__version__)')"
	build/pi/bin/pytest -m pi tests/hardware

test-wheel: $(VENV)/.dev-installed
	.ci/wheel $(BIN)/python

bench-run: install
	$(BIN)/python -m tests.speed.budgets

soak: install
	$(BIN)/python -m tests.soak

bench-gaze: install
	$(BIN)/python -m tests.speed.gaze

# PuReST is for measuring only, so it is kept out of the environment.
build/peers: | install
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ \
		cheshm==2.5.0

# CLIPS names eye videos. The first is also played at 200 frames a second.
bench-loop: build/peers
	PYTHONPATH=build/peers $(BIN)/python -m tests.speed.unpaced $(CLIPS)
	$(BIN)/python -m tests.speed.paced $(firstword $(CLIPS))

bench-commands: install
	$(BIN)/python -m tests.speed.commands $(CLIPS)

bench-wire: install
	$(BIN)/python -m tests.speed.wire

# Needs clang with libFuzzer. A failing input is left in build/fuzz.
FUZZ = -max_total_time=$(FUZZ_SECONDS) -max_len=600 -artifact_prefix=build/fuzz/ -verbosity=0
fuzz: $(VENV)/.fuzz-installed
	mkdir -p build/fuzz
	clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Iclients/c \
		tests/fuzz/parser.c -o build/fuzz/parser
	build/fuzz/parser $(FUZZ)
	$(BIN)/python -m tests.fuzz.targets parser $(FUZZ)
	$(BIN)/python -m tests.fuzz.targets commands $(FUZZ)
