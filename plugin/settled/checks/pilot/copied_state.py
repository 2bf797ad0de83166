"""Finds a state that a model takes by value, so that its changes to it are lost."""

import re
from collections.abc import Iterator
from pathlib import Path

from settled.checks.pilot.trials import Trials, first_difference
from settled.frontends.cpp.tokens import blanked
from settled.spec.model import Model
from settled.stats.row_warning import RowWarning
from settled.store.bookkeeping.verdict import Fault, Verdict

_BY_VALUE = re.compile(
    r"\b(?P<function>step|advance|start|sample|set_up|update)\s*\([^(),]*Params[^(),]*,"
    r"\s*(?P<type>State|Workspace)\s+\w+\s*,"
)


def copied_states(model: Model) -> Iterator[RowWarning]:
    for name, text in model.handwritten.items():
        for found in _BY_VALUE.finditer(blanked(text, literals=True)):
            line = text.count("\n", 0, found.start("type")) + 1
            yield RowWarning(
                "copied state",
                f"{Path(model.folder, name)}:{line}: `{found['function']}` gets a copy, so what it "
                f"changes is lost; write `{found['type']}&`",
            )


def _by_reference(text: str) -> str:
    """The code as it would be with that remedy."""
    for found in reversed(list(_BY_VALUE.finditer(blanked(text, literals=True)))):
        text = f"{text[: found.end('type')]}&{text[found.end('type') :]}"
    return text


def compare_copies(trials: Trials) -> Verdict:
    """Proves that a state which is taken by value loses changes that matter."""
    model = trials.experiment.model
    mended = trials.rewritten({name: _by_reference(text) for name, text in model.sources.items()})
    if not (found := first_difference(trials, mended)):
        return Verdict()
    return Verdict(faults=[Fault(*each, found.chunk.point.key) for each in copied_states(model)])
