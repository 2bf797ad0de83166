"""A model does not compile if the host's layouts differ from the kernel's."""

import enum

import numpy as np
import pytest

from settled import SettledError
from settled.engines.native import abi
from settled.engines.native.compiling.program import Program
from settled.engines.native.compiling.soundness import check_code
from settled.studies.resolved import resolve
from support.files import model


def swapped(dtype):
    return np.dtype([(name, dtype[name]) for name in reversed(dtype.names)], align=True)


@pytest.mark.parametrize(
    ("name", "wrong", "complaint"),
    [
        ("TARGET", swapped(abi.TARGET), r"SETTLED_OFFSET\(Target"),
        ("BIN", np.dtype([*abi.BIN.descr, ("_more", "<u8")]), r"sizeof\(Bin\)"),
        ("Op", enum.IntEnum("Op", {op.name: op + 1 for op in abi.Op}), "Op::"),
    ],
)
def test_a_mismatch_is_a_compile_error(monkeypatch, name, wrong, complaint):
    monkeypatch.setattr(abi, name, wrong)
    sweep = resolve({"model": model("ledger")})
    with pytest.raises(SettledError, match=f"the host expects .*{complaint}"):
        check_code(Program.at(sweep.experiment, sweep.points[0]))
