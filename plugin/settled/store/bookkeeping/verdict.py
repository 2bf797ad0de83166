"""What the pilot found in a C++ model. It is stored, so that a reader need run none of the code."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from settled.errors import SettledError
from settled.plan.experiment import Experiment
from settled.stats.row_warning import RowWarning
from settled.store.files import write_text
from settled.store.folders import MODELS, Folders

KINDS = (
    *("draw order", "uninitialised", "copied state"),
    *("undefined behaviour", "irreproducible", "narrowing"),
)
_FILE = "pilot.json"


class Fault(NamedTuple):
    """One that a run of the model has proved."""

    kind: str
    text: str
    point: str  # the key of the point where it showed

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}."


@dataclass(frozen=True)
class Verdict:
    warnings: list[RowWarning] = field(default_factory=list)  # of what is only suspected
    faults: list[Fault] = field(default_factory=list)
    earlier: list[Fault] = field(default_factory=list)  # at points that the latest sweep lacks

    @property
    def proved(self) -> list[Fault]:
        return list(dict.fromkeys(self.faults + self.earlier))

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Verdict":
        return cls(
            [RowWarning(*each) for each in content["warnings"]],
            [Fault(*each) for each in content["faults"]],
            [Fault(*each) for each in content["earlier"]],
        )


def refuse(faults: Sequence[Fault]) -> None:
    if faults:
        raise SettledError("\n".join(map(str, faults)))


def verdict_path(folders: Folders, experiment: Experiment) -> Path:
    return folders.store.absolute() / MODELS / experiment.key / _FILE


def has_faults(folders: Folders) -> bool:
    """In any of its models."""
    return any(read_verdict(path).proved for path in folders.store.glob(f"{MODELS}*/{_FILE}"))


def write_verdict(path: Path, verdict: Verdict) -> None:
    if verdict.warnings or verdict.proved:
        write_text(path, json.dumps(asdict(verdict)))
    else:
        path.unlink(missing_ok=True)


def read_verdict(path: Path) -> Verdict:
    try:
        return Verdict.from_json(json.loads(path.read_text()))
    except (OSError, ValueError, TypeError, KeyError):
        return Verdict()
