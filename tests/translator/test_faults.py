"""A fault fails the chunk, with its Python line and the first sample that has it."""

import inspect
import math
import re

import numpy as np
import pytest

import settled
from settled import SettledError
from support.python_models import sweep_of
from support.sweeps import row

FIRST = 777


def faulty(rng, fault: int):
    bad = rng.index >= FIRST
    zero, items = 1 - bad, np.zeros(3)
    if fault == 0:
        return 2**62 * (1 + bad)  # OverflowError: the result does not fit in 64 bits
    if fault == 1:
        return 7 // zero  # ZeroDivisionError
    if fault == 2:
        return 7.0 / zero > 0  # ZeroDivisionError
    if fault == 3:
        return items[2 + bad]  # IndexError: index 3 is out of range for a length of 3
    if fault == 4:
        return int(math.nan if bad else 1.0)  # ValueError: cannot convert nan
    if fault == 5:
        return math.sqrt(zero - 0.5) > 0  # ValueError: math domain error in sqrt(-0.5)
    if fault == 6:
        assert zero, f"zero is {zero}"  # AssertionError: zero is 0
    if fault == 7 and bad:
        raise KeyError("lost")  # KeyError: lost
    if fault == 8:
        if not bad:
            found = 1
        return found  # UnboundLocalError: `found` has no value
    if fault == 9:
        return ([0] * (1 + 10**8 * bad))[-1]  # MemoryError
    if fault == 10:
        return (None if bad else 1) + 1  # TypeError: this is None
    if fault == 11:
        return np.where(bad, 1.0 / zero, 0.0)  # ZeroDivisionError
    return 0


@settled.model(checked=False)
def unchecked(rng, fault: int):
    return faulty(rng, fault)


def expected_faults():
    lines, first = inspect.getsourcelines(faulty)
    return [(number, line.strip()) for number, line in enumerate(lines, first) if "  # " in line]


def run_with(model, fault, backend):
    return settled.run(
        model,
        params={"fault": fault},
        stop={"max_samples": 4096},
        execution={"backend": backend},
        plots={"enabled": False},
        cores=1,
    )


@pytest.mark.slow
@pytest.mark.parametrize("fault", range(len(expected_faults())))
def test_a_fault_names_its_line_and_sample(backend, fault):
    number, line = expected_faults()[fault]
    cause, place = re.escape(line.partition("  # ")[2]), rf"test_faults\.py:{number}"
    with pytest.raises(SettledError, match=rf"sample {FIRST}: {cause}.*, at \S*{place}: `"):
        run_with(faulty, fault, backend)


@pytest.mark.slow
@pytest.mark.parametrize("fault", [0, 1, 2, 4, 5])
def test_unchecked_arithmetic_runs_on(backend, fault):
    assert row(run_with(unchecked, fault, backend), "value")["samples"] == 4096


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "kind"), [(6, "Assertion"), (7, "Key"), (9, "Memory")])
def test_unchecked_models_keep_their_own_checks_and_their_room(backend, fault, kind):
    with pytest.raises(SettledError, match=f"sample {FIRST}: {kind}Error"):
        run_with(unchecked, fault, backend)


def test_unchecked_models_have_no_implicit_checks():
    sweep = sweep_of(unchecked, params={"fault": 0})
    model = sweep.model.at(sweep.model.flavour([{"fault": 0}], None))
    kinds = {
        fault.text.partition(":")[0]
        for fault in model.translations[0].faults
        if "the index" not in fault.text
    }
    assert kinds == {"AssertionError", "KeyError", "UnboundLocalError", "MemoryError", "TypeError"}
