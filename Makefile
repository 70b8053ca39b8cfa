# Short commands for everyday work. CMake does the building; docs/building.md describes both.

PRESET ?= release
BUILD ?= $(if $(filter release,$(PRESET)),build,build-$(PRESET))
JOBS ?= $(shell nproc)
# The test programs to build and run, as in "flow blas"; all tests and examples by default.
PROGRAMS ?=
# Extra arguments of cmake, of ctest and of `ferry solve`.
CMAKE_ARGS ?=
CTEST_ARGS ?=
SOLVE_ARGS ?=
# The benchmarks to run, as in "gpu_*"; all by default.
BENCHMARKS ?=
# By default, the one that `make test-julia` installs.
JULIA ?= $(wildcard $(CURDIR)/.cache/julia/bin/julia)

export JOBS JULIA
# Presets then share the objects that they build alike.
export CCACHE_BASEDIR ?= $(CURDIR)
ifneq ($(shell command -v ninja),)
export CMAKE_GENERATOR ?= Ninja
endif
# The hooks that MPICH's UCX patches into mmap would crash AddressSanitizer.
ifeq ($(PRESET),asan)
export UCX_MEM_EVENTS = no
endif
# The SYCL runtime that scripts/setup installs needs its own OpenCL loader and C++ library.
run := $(if $(filter sycl,$(PRESET)),LD_LIBRARY_PATH='$(CURDIR)/.cache/sycl/lib'$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH})
MAKEFLAGS += --no-print-directory

space := $(subst ,, )
configure = cmake --preset $(PRESET) -B '$(BUILD)' $(CMAKE_ARGS)
compile = cmake --build '$(BUILD)' --parallel $(JOBS)

.PHONY: all demo test test-hip test-sycl test-julia benchmarks bench lint format clean
.NOTPARALLEL:

all:
	@scripts/setup build
	$(configure)
	$(compile)

demo:
	@scripts/setup build
	$(configure) -DFERRY_ENABLE_BLAS=ON -DFERRY_ENABLE_COMMAND=ON
	$(compile) --target ferry_command
	'$(BUILD)/bin/ferry' solve $(SOLVE_ARGS)

test:
	@scripts/setup $(if $(filter %san,$(PRESET)),san,test)
	$(configure) -DFERRY_BUILD_TESTS=ON
	$(compile) $(PROGRAMS:%=--target %_test)
	$(run) ctest --test-dir '$(BUILD)' --parallel $(JOBS) --timeout 120 --no-tests=error --progress --output-on-failure \
	  --output-junit tests.xml $(if $(PROGRAMS),-L '^($(subst $(space),|,$(strip $(PROGRAMS))))$$') $(CTEST_ARGS)

# Each installs its toolchain, and runs the tests that all back ends share on its own.
conformance := accesses array blas containers device flow flow_loops
test-hip:
	@scripts/setup hip
	$(MAKE) test PRESET=hip PROGRAMS='$(conformance) capture examples hip program' CTEST_ARGS="-R 'hip|^example' $(CTEST_ARGS)"

test-sycl:
	@scripts/setup sycl
	$(MAKE) test PRESET=sycl PROGRAMS='$(conformance) mpi_sycl sycl' CTEST_ARGS='-R sycl $(CTEST_ARGS)'

test-julia:
	@scripts/setup julia
	$(configure)
	$(compile) --target ferry_c
	scripts/test-julia '$(BUILD)'

benchmarks:
	@scripts/setup bench
	$(configure) -DFERRY_BUILD_BENCHMARKS=ON
	$(compile) --target benchmarks

bench: benchmarks
	$(run) scripts/bench '$(BUILD)' '$(BENCHMARKS)'

lint:
	@scripts/setup lint
	scripts/lint

format:
	@scripts/setup format
	scripts/lint --reformat

clean:
	cmake --build '$(BUILD)' --target clean
