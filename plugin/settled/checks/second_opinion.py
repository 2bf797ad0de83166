"""Finds out whether a sample that failed in the kernel would fail in CPython too."""

import math
from contextlib import closing
from functools import partial

from settled.checks.crosscheck.apart import Allow, Apart
from settled.checks.crosscheck.comparing import Verdict
from settled.checks.python_replay import PythonReplayer, flat_outputs
from settled.frontends.python.translator.tape import OffTape
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk

# Of CPU time, for the kernel and then for CPython, in which a slower sample would be of no use.
_MOST_SECONDS = 30


def _replayed(experiment: Experiment, chunk: Chunk, sample: int, allow: Allow) -> Verdict:
    allow(_MOST_SECONDS, Verdict("undecided"))
    replayer = PythonReplayer(experiment, chunk)
    replay = replayer.in_kernel(sample)
    allow(_MOST_SECONDS, Verdict("undecided"))
    try:
        outputs = flat_outputs(replayer.in_python(replay))
    except OffTape:  # it has gone on where the kernel gave up
        return Verdict("differs")
    except Exception:
        return Verdict("faults")
    return Verdict("differs" if all(map(math.isfinite, outputs.values())) else "faults")


def passes_in_cpython(experiment: Experiment, chunk: Chunk, sample: int) -> bool:
    """On the same draws. False also if that cannot be told."""
    with closing(Apart(partial(_replayed, experiment, chunk, sample))) as apart:
        return apart.verdict().kind == "differs"
