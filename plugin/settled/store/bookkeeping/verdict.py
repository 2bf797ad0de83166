"""What the pilot found in a C++ model. It is stored, so that a reader need run none of the code."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from settled.errors import SettledError
from settled.stats.row_warning import RowWarning
from settled.store.blobs.blobs import Blobs
from settled.store.folders import MODELS, Folders, home_of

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


def refuse(faults: Sequence[Fault]) -> None:
    if faults:
        raise SettledError("\n".join(map(str, faults)))


@dataclass(frozen=True)
class StoredVerdict:
    """A model in which nothing was found has none."""

    blobs: Blobs
    name: str

    @classmethod
    def of(cls, folders: Folders, experiment_key: str) -> "StoredVerdict":
        """It outlasts a change of the working directory, as the pilot's thread may."""
        return cls(Folders(folders.outdir.absolute()).blobs, home_of(experiment_key) + _FILE)

    def read(self) -> Verdict:
        content = self.blobs.read_note(self.name)
        try:
            return Verdict(
                [RowWarning(*each) for each in content["warnings"]],
                [Fault(*each) for each in content["faults"]],
                [Fault(*each) for each in content["earlier"]],
            )
        except (TypeError, KeyError):
            return Verdict()

    def write(self, verdict: Verdict) -> None:
        if verdict.warnings or verdict.proved:
            self.blobs.write_note(self.name, asdict(verdict))
        else:
            self.blobs.delete(self.name)


def has_faults(folders: Folders) -> bool:
    """In any of its models."""
    blobs = folders.blobs
    return any(StoredVerdict(blobs, home + _FILE).read().proved for home in blobs.list(MODELS))
