# Needs only Python 3.11 or later and a C++ compiler. Everything goes into .venv and build.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
SOURCES := CMakeLists.txt $(shell find cpp python extern -type f ! -name '*.pyc')
CPP := $(shell find cpp python tests bench -name '*.cpp' -o -name '*.hpp')
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# Installs one of the lists in pyproject.toml, and marks the target as made.
comma := ,
define install_listed
	@"$(BIN)/python" -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))$(1), sep='\n')" > $@.txt
	"$(BIN)/python" -m pip install --quiet --requirement $@.txt
	@touch $@
endef

.PHONY: demo test install site lint format test-cpp test-consumer bench clean

demo: install
	"$(BIN)/python" examples/heat_sink.py

test: install .venv/test
	"$(BIN)/python" -m pytest --numprocesses $(JOBS) --dist worksteal

install: .venv/installed

.venv/tools: pyproject.toml
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('bayeschaos needs Python 3.11 or later, and $(PYTHON) is %d.%d. Name another, as in: make demo PYTHON=python3.12' % sys.version_info[:2])"
	@"$(BIN)/python" -c "import pip, tomllib" 2> /dev/null || $(PYTHON) -m venv --clear .venv
	$(call install_listed,['build-system']['requires'] + ['cmake'$(comma) 'ninja'])

.venv/test .venv/lint .venv/docs: .venv/tools
	$(call install_listed,['project']['optional-dependencies']['$(@F)'])

# Without build isolation, so that only what changed is compiled again.
.venv/installed: .venv/tools $(SOURCES)
	@echo "Compiling bayeschaos; the first time takes a few minutes."
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) "$(BIN)/python" -m pip install --quiet --no-compile --no-build-isolation \
		--config-settings=build-dir=build/python .
	touch $@

site: .venv/docs
	"$(BIN)/mkdocs" build --strict

format: .venv/lint
	"$(BIN)/ruff" check --fix-only --quiet
	"$(BIN)/ruff" format --quiet
	@"$(BIN)/clang-format" -i $(CPP)

# The targets below also need the system's Eigen, NLopt and GoogleTest.

build/sanitized/build.ninja: .venv/tools
	"$(BIN)/cmake" -S . -B build/sanitized -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1" \
		-DBAYESCHAOS_TESTS=ON -DBAYESCHAOS_BENCH=ON -DBAYESCHAOS_SANITIZE=ON \
		-DCMAKE_COMPILE_WARNING_AS_ERROR=ON

build/release/build.ninja: .venv/tools
	"$(BIN)/cmake" -S . -B build/release -G Ninja -DBAYESCHAOS_BENCH=ON

test-cpp: build/sanitized/build.ninja
	"$(BIN)/cmake" --build build/sanitized --parallel $(JOBS)
	"$(BIN)/ctest" --test-dir build/sanitized --output-on-failure --parallel $(JOBS)

# The library is installed, the prefix moved, and a solver built against it with other flags.
test-consumer: install .venv/test build/release/build.ninja
	"$(BIN)/cmake" --build build/release --parallel $(JOBS)
	rm -rf build/prefix build/moved build/consumer
	"$(BIN)/cmake" --install build/release --prefix build/prefix
	mv build/prefix build/moved
	"$(BIN)/cmake" -S tests/consumer -B build/consumer -G Ninja -DCMAKE_BUILD_TYPE=Release \
		-DCMAKE_PREFIX_PATH="$(CURDIR)/build/moved"
	"$(BIN)/cmake" --build build/consumer
	CMAKE_PREFIX_PATH="$(CURDIR)/build/moved" SOLVER=build/consumer/solver "$(BIN)/python" -m pytest tests/consumer

# clang-tidy needs a command for each file, which a unity build does not have.
FOR_TIDY := "$(BIN)/cmake" -S . -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
	-DBAYESCHAOS_UNITY=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

lint: install .venv/test .venv/lint
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	@"$(BIN)/clang-format" --dry-run --Werror $(CPP)
	$(FOR_TIDY) -B build/tidy -DBAYESCHAOS_TESTS=ON -DBAYESCHAOS_BENCH=ON
	$(FOR_TIDY) -B build/tidy-python -DBAYESCHAOS_PYTHON=ON -DPython_EXECUTABLE="$(BIN)/python" \
		-Dpybind11_DIR="$$("$(BIN)/python" -m pybind11 --cmakedir)"
	find cpp tests bench -name '*.cpp' | xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build/tidy
	find python -name '*.cpp' | xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build/tidy-python

bench: install build/release/build.ninja
	"$(BIN)/cmake" --build build/release --parallel $(JOBS)
	"$(BIN)/python" bench/speed.py --compiled build/release/bench/kernels
	"$(BIN)/python" bench/calls.py --compiled build/release/bench/calls

clean:
	rm -rf .venv build dist
