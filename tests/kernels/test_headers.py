"""Each header includes what it uses, and includes point down the folders."""

import re
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from settled import resources
from settled.engines.native.compiling import nvrtc
from settled.engines.native.compiling.cxx import require_compiler
from settled.engines.native.compiling.nvrtc_library import nvrtc_for
from settled.engines.native.compiling.program import Program
from settled.frontends.python.rare_branches.rare_sites import TILTED_SITES
from settled.frontends.python.translator.primitives.quantiles import LARGEST_MEAN_COUNT
from settled.studies.resolved import resolve
from support.goldens import GOLDEN_2

INCLUDE = resources.KERNELS / "include" / "settled"
HEADERS = {path.relative_to(INCLUDE).as_posix(): path.read_text() for path in INCLUDE.rglob("*.*")}
del HEADERS["model/function_names.hpp"]  # a list, which vocabulary.hpp expands
FOLDERS = "platform < math < random < sums < model < stats < rule < schedule < python < forms < ."
# What is made for each model comes in at one place.
GENERATED = {
    '"declaration.hpp"': "model/declared.hpp",
    "SETTLED_MODEL": "forms/model.hpp",
    '"abi_check.hpp"': "engine.hpp",
    "SETTLED_FORM": "engine.hpp",
}
# A golden sweep whose model a header serves. The others get a chain, which leaves out the least.
SERVES = {
    "forms/chain.hpp": "python_chain",
    "forms/queue.hpp": "first_passage",
    "forms/refilled_lanes.hpp": "python_scattering",
    "forms/sample.hpp": "pi",
    "forms/split.hpp": "python_scattering",
    "forms/step.hpp": "stepped_variants",
    "forms/team.hpp": "ising",
    "forms/variants.hpp": "variants",
    "forms/vector_lanes.hpp": "python_scattering",
    "forms/whole_samples.hpp": "variants",
}
ONLY_FOR_GPUS = {"forms/refilled_lanes.hpp", "stats/held_outputs.hpp"}
# NVRTC wants the body of each function that is called, and engine.hpp would bring these.
LATER_DEFINITIONS = """
#include "settled/model/declared.hpp"
namespace settled { SETTLED_INLINE u32 crew_threads() { return 32; } }
"""


def included(header):
    return re.findall(r"^#include ([^<\s]\S*)", HEADERS[header], re.MULTILINE)


def test_includes_point_down_the_folders():
    def level(header):
        return FOLDERS.split(" < ").index(str(Path(header).parent))

    graph = {}
    for header in HEADERS:
        own = [name for name in included(header) if GENERATED.get(name) != header]
        assert all(name.startswith('"settled/') for name in own), header
        graph[header] = [name.strip('"').removeprefix("settled/") for name in own]
        assert all(level(other) <= level(header) for other in graph[header]), header
    TopologicalSorter(graph).prepare()  # refuses a cycle


@cache
def program_of(golden):
    sweep = resolve(GOLDEN_2[golden]["config"])
    return Program.at(sweep.experiment, sweep.points[0])


def program_for(header):
    return program_of(SERVES.get(header, "team_chain"))


def assert_compiles(header, code=""):
    compiler = require_compiler()
    Path("alone.cpp").write_text(f'#include "settled/{header}"\n{code}')
    with program_for(header).written() as (_, options):
        flags = [*compiler.flags, *options, "-Werror=undef", "-fsyntax-only"]
        result = compiler.run(*flags, "alone.cpp")
    assert result.returncode == 0, result.stderr


def test_the_host_knows_the_limits_of_tilted_draws():
    facts = f"""using settled::py::Tilt;
    static_assert(Tilt::site_count == {TILTED_SITES});
    static_assert(Tilt::largest_mean_count == {LARGEST_MEAN_COUNT});"""
    assert_compiles("python/tilt.hpp", facts)


@pytest.mark.slow
@pytest.mark.parametrize("header", sorted(HEADERS.keys() - ONLY_FOR_GPUS))
def test_a_header_compiles_alone(header):
    assert_compiles(header)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is for Linux")
@pytest.mark.parametrize(
    "header", sorted(ONLY_FOR_GPUS | {h for h, text in HEADERS.items() if "if SETTLED_GPU" in text})
)
def test_a_header_with_code_for_gpus_compiles_alone(header, monkeypatch):
    monkeypatch.setattr(nvrtc, "DRIVERS", Path.cwd())
    flags = ["-arch=compute_75", "-std=c++17", "-default-device", "--device-int128"]
    choices = ["-DSETTLED_REGISTERS=64", "-DSETTLED_LONG_STEP=0", "-DSETTLED_LOOPS=1"]
    Path("gpu.cu").write_text(f'#include "settled/{header}"{LATER_DEFINITIONS}')
    program = program_for(header)
    with program.written(normal_copies=1) as (_, options):
        assert nvrtc._compile(nvrtc_for(75), program, [*flags, *choices, *options]).ptx
