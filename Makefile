# Needs only Python 3.11 or later and a C++ compiler. Everything goes into .venv and build.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
SOURCES := CMakeLists.txt $(shell find cpp python extern -type f ! -name '*.pyc')
CPP := $(shell find cpp python tests bench -name '*.cpp' -o -name '*.hpp')
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: demo test install lint format test-cpp test-consumer bench clean

demo: install
	"$(BIN)/python" examples/heat_sink.py

test: install
	"$(BIN)/python" -m pytest

install: .venv/installed

.venv/tools: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['build-system']['requires'], 'cmake', 'ninja', sep='\n')" > .venv/tools.txt
	"$(BIN)/python" -m pip install --quiet --requirement .venv/tools.txt
	touch $@

# Without build isolation, so that only what changed is compiled again.
.venv/installed: .venv/tools $(SOURCES)
	@echo "Compiling bayeschaos; the first time takes a few minutes."
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) "$(BIN)/python" -m pip install --quiet --no-build-isolation \
		--config-settings=build-dir=build/python \
		--config-settings=cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON ".[test]"
	touch $@

.venv/linters: .venv/tools
	"$(BIN)/python" -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['lint'], sep='\n')" > .venv/linters.txt
	"$(BIN)/python" -m pip install --quiet --requirement .venv/linters.txt
	touch $@

format: .venv/linters
	"$(BIN)/ruff" check --fix-only --quiet
	"$(BIN)/ruff" format --quiet
	"$(BIN)/clang-format" -i $(CPP)

# The targets below also need the system's Eigen, NLopt and GoogleTest.

build/sanitized/build.ninja: .venv/tools
	"$(BIN)/cmake" -S . -B build/sanitized -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1" \
		-DBAYESCHAOS_TESTS=ON -DBAYESCHAOS_BENCH=ON -DBAYESCHAOS_SANITIZE=ON \
		-DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

build/release/build.ninja: .venv/tools
	"$(BIN)/cmake" -S . -B build/release -G Ninja -DBAYESCHAOS_BENCH=ON

test-cpp: build/sanitized/build.ninja
	"$(BIN)/cmake" --build build/sanitized --parallel $(JOBS)
	"$(BIN)/ctest" --test-dir build/sanitized --output-on-failure --parallel $(JOBS)

# The library is installed, the prefix moved, and a solver built against it with other flags.
test-consumer: install build/release/build.ninja
	"$(BIN)/cmake" --build build/release --parallel $(JOBS)
	rm -rf build/prefix build/moved build/consumer
	"$(BIN)/cmake" --install build/release --prefix build/prefix
	mv build/prefix build/moved
	"$(BIN)/cmake" -S tests/consumer -B build/consumer -G Ninja -DCMAKE_BUILD_TYPE=Release \
		-DCMAKE_PREFIX_PATH="$(CURDIR)/build/moved"
	"$(BIN)/cmake" --build build/consumer
	CMAKE_PREFIX_PATH="$(CURDIR)/build/moved" SOLVER=build/consumer/solver "$(BIN)/python" -m pytest tests/consumer

lint: install .venv/linters build/sanitized/build.ninja
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/clang-format" --dry-run --Werror $(CPP)
	find cpp tests bench -name '*.cpp' | xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build/sanitized
	find python -name '*.cpp' | xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build/python

bench: install build/release/build.ninja
	"$(BIN)/cmake" --build build/release --parallel $(JOBS)
	"$(BIN)/python" bench/speed.py --compiled build/release/bench/kernels

clean:
	rm -rf .venv build dist
