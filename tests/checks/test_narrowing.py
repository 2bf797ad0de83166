"""A value that its integer type cannot hold is a fault, unless only its low bits are wanted."""

import shutil

import pytest

from settled.checks.pilot.conversions import conversions
from settled.checks.pilot.diagnostics import diagnostics
from settled.checks.pilot.narrowing import find_narrowing
from settled.checks.pilot.trials import Trials
from settled.engines.native.compiling.cxx import find_compiler
from settled.engines.native.compiling.program import Program
from settled.studies.resolved import resolve
from support.files import write_model

DECLARATION = {
    "params": {"mean": "float64"},
    "outputs": {"y": "float64", "narrow": "int32", "natural": "uint32", "wide": "int64"},
    "event": {"count": "int32"},
}
OF_COUNTS = [
    "s.out.narrow = s.poisson(p.mean);",
    "s.out.narrow = s.binomial(int64_t(2 * p.mean), 0.5);",
    "s.out.natural = 2 * s.poisson(p.mean);",
    "s.out.natural = 2000 - s.poisson(p.mean);",
    "{ int n = s.poisson(p.mean); y += n; }",
    "{ int sum = 0; for (int i = 0; i < 3; ++i) sum += s.poisson(p.mean / 3); y += sum; }",
    "{ unsigned sum = 0; for (int i = 0; i < 3; ++i) sum += s.poisson(p.mean); y += sum; }",
    "y += half(s.poisson(p.mean));",
    "y += [&]() -> int { return s.poisson(p.mean); }();",
    "if (s.index == 0) s.emit({s.poisson(p.mean)});",
    "y += int(s.poisson(p.mean));",
    "y += (int)s.poisson(p.mean) + 1;",
    "{ auto drawn = s.poisson(p.mean); y += static_cast<int32_t>(drawn + 1); }",
]
OF_OTHERS = ["s.out.narrow = int64_t(p.mean);", "{ short k = int64_t(p.mean); y += k; }"]
RIGHT = [
    "s.out.wide = s.poisson(p.mean);",
    "{ int64_t all = s.poisson(p.mean); y += all; }",
    "{ double real = s.poisson(p.mean); y += real; }",
    "s.out.narrow = s.poisson(p.mean) & 1023;",
    "s.out.narrow = s.poisson(3);",
    "s.out.narrow = 9.5 * s.uniform();",
    "{ int low = s.poisson(p.mean); y += low & 1; }",
    "y += int(s.poisson(p.mean)) & 1;",
    "y += int(s.poisson(p.mean) / 1000);",
    "{ uint8_t phase = 0; for (int i = 0; i < 3; ++i) phase += s.poisson(100); y += phase; }",
    "{ uint16_t turn = 1000 * s.index; y += turn; }",
]
HASHES = [
    "{ int word = s.bits64(); y += word; }",
    "{ int hash = s.index * 2654435761u; y += hash; }",
    "s.out.natural = s.bits64();",
]


def proved(statements):
    lines = [
        "int half(int count) { return count / 2; }",
        "void sample(const Params& p, Sample& s) { double y = 0;",
        *statements,
        "s.out.y = y; }",
    ]
    folder = write_model(DECLARATION, "\n".join(lines))
    sweep = resolve({"model": folder, "params": {"mean": 3e9}, "stop": {"max_samples": 1000}})
    program = Program.at(sweep.experiment, sweep.points[0])
    watched = conversions(program, diagnostics(program, find_compiler()))
    faults = find_narrowing(Trials(sweep.experiment, sweep.stop, sweep.chunks), watched).faults
    return [lines[int(fault.text.split(":")[1]) - 1] for fault in faults]


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def test_exactly_the_values_that_are_lost_are_faults(compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    monkeypatch.setenv("CXX", compiler)
    # clang does not tell of the conversion in a `+=`.
    wrong = [each for each in OF_COUNTS + OF_OTHERS if compiler == "g++" or "sum +=" not in each]
    assert proved([*RIGHT, *wrong]) == wrong


@pytest.mark.slow
def test_a_hash_may_drop_bits_and_a_count_beside_it_may_not():
    assert proved([*HASHES, *RIGHT, *OF_COUNTS]) == OF_COUNTS
