"""The declarations of operations and laws say what the kernel's headers do."""

import math
import re
import subprocess
from itertools import product

import numpy as np
import pytest

from settled import resources
from settled.engines.native.compiling.cxx import require_compiler
from settled.engines.native.compiling.program import Program
from settled.frontends.python.translator.form import constant, folded
from settled.frontends.python.translator.primitives import laws, ops
from settled.frontends.python.translator.primitives.intervals import ANY, within
from settled.frontends.python.translator.scalars import BOOL, DOUBLE, Type, sized
from settled.frontends.python.translator.writing.statements import TYPES, literal
from support.python_models import sweep_of

INCLUDE = resources.KERNELS / "include" / "settled"
FITS = [each.fits for each in ops.DECLARED if each.can_overflow and "i" in each.kinds]
FLOATS = (-2.5, -0.0, 0.0, 0.3, 1.0, 7.5, math.inf, math.nan)
NUMBERS = {
    BOOL: (False, True),
    sized("int8"): (-128, -7, -1, 0, 1, 3, 127),  # so that results overflow
    Type("float32"): FLOATS,
    DOUBLE: FLOATS,
}
COUNTS_SECOND = ("shift_left", "shift_right", "integer_power")  # a negative one is a fault
USES = [(each, type) for each in ops.DECLARED + FITS for type in NUMBERS if type.kind in each.kinds]
PROGRAM = """
#include "settled/python/runtime.hpp"
#include <cstdint>
#include <cstdio>
using namespace settled;
constexpr bool tame = false;
template <class T> void show(T x) {{ std::printf("%d %a\\n", int(same<T, bool>), double(x)); }}
int main() {{ {} }}
"""


def is_run(operation):
    return operation.exact or operation.sketch or operation is ops.CAST


def cxx_of(operation, type):
    """Calls it on all combinations of numbers, or only asks for the call's type."""
    names = [f"x{place}" for place in range(operation.arity)]
    call = operation.cxx.format(*names, type="int8_t" if operation is ops.CAST else "")
    numbers = ", ".join(literal(constant(x, type).value, type.dtype) for x in NUMBERS[type])
    loops = "".join(f"for (auto {name} : numbers) " for name in names)
    use = f"show({call});" if is_run(operation) else f"static_assert(sizeof({call}));"
    return f"{{ {TYPES[type.dtype]} numbers[] = {{{numbers}}}; {loops}{use} }}"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Each operation with its arguments, and what its C++ gives."""
    folder, compiler = tmp_path_factory.mktemp("operations"), require_compiler()
    source, program = folder / "operations.cpp", folder / "operations"
    source.write_text(PROGRAM.format("\n".join(cxx_of(*use) for use in USES)))
    sweep = sweep_of(lambda rng: rng.random())
    with Program.at(sweep.experiment, sweep.points[0]).written() as (_, options):
        flags = ["-std=c++17", "-ffp-contract=off", *options]
        built = compiler.run(*flags, str(source), "-o", str(program))
    assert built.returncode == 0, built.stderr
    lines = subprocess.check_output([program], text=True).splitlines()
    calls = [
        (operation, [constant(x, type) for x in numbers])
        for operation, type in USES
        if is_run(operation)
        for numbers in product(NUMBERS[type], repeat=operation.arity)
    ]
    found = []
    for (operation, args), line in zip(calls, lines, strict=True):
        is_bool, number = line.split()
        type = BOOL if int(is_bool) else sized("int8") if operation is ops.CAST else args[0].type
        beyond_cast = operation is ops.CAST and not abs(args[0].value) < 128
        if not (beyond_cast or (operation.name.startswith(COUNTS_SECOND) and args[1].value < 0)):
            found.append((operation, args, constant(float.fromhex(number), type)))
    return found


def described(operation, args, result):
    return f"{operation.name}{[x.value for x in args]} is {result.value} in {args[0].type.dtype}"


def test_constants_are_folded_to_the_kernels_bits(results):
    pairs = [
        (folded(operation, args, x.type), (operation, args, x)) for operation, args, x in results
    ]
    pairs = [(own, call) for own, call in pairs if own]
    assert len(pairs) > 1000
    assert not [described(*call) for own, call in pairs if repr(own.value) != repr(call[2].value)]


def test_ranges_hold_the_kernels_results(results):
    def holds(operation, args, result, other_end):
        ends = [tuple(sorted((x.value, constant(other_end, x.type).value))) for x in args]
        ranges = [each if np.isfinite(each).all() else ANY for each in ends]
        found = operation.range(ranges, args[0].type, result.type)
        return found == ANY or within((result.value, result.value), found)

    wrong = [described(*call) for call in results for end in (-3, 0, 2) if not holds(*call, end)]
    assert not wrong


@np.errstate(all="ignore")
def test_sketches_are_near_the_kernels_results(results):
    def is_near(operation, args, result):
        sketched = operation.sketch(*(np.array(float(x.value)) for x in args))
        return np.isclose(sketched, result.value, equal_nan=True)

    ordinary = [
        (operation, args, result)
        for operation, args, result in results
        if operation.sketch and all(x.type in (BOOL, DOUBLE) and x.value == x.value for x in args)
    ]
    assert len(ordinary) > 1000
    assert not [described(*call) for call in ordinary if not is_near(*call)]


def test_the_headers_have_no_operation_that_is_not_declared():
    text = "".join(path.read_text() for path in (INCLUDE / "python").iterdir())
    arithmetic = "".join((INCLUDE / f"python/{x}.hpp").read_text() for x in ("floats", "integers"))
    names = re.findall(r"SETTLED_INLINE \w+ (\w+)\(", arithmetic)
    not_helpers = {name for name in names if len(re.findall(rf"\b{name}[(<]", text)) == 1}
    assert "modular_power" in not_helpers
    assert not_helpers <= {each.name for each in ops.DECLARED + FITS}


@pytest.mark.parametrize(
    "law",
    [each for each in vars(laws).values() if isinstance(each, laws.Law) and each is not laws.INDEX],
    ids=lambda law: law.name,
)
def test_a_law_is_a_method_of_the_sample_and_of_a_probe(law):
    draws, tilt = ((INCLUDE / name).read_text() for name in ("random/draws.hpp", "python/tilt.hpp"))
    method = rf"^    (template <[^>]*>\s+)?(SETTLED_\w+ )?\w+ {law.name}\([^;]*\) \{{"
    assert (found := re.search(method, draws, re.MULTILINE))
    assert ("= float" in (found[1] or "")) == law.is_template
    assert bool(re.search(method, tilt, re.MULTILINE)) == bool(law.quantile)
