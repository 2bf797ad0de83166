"""What is checked of a model's code, which depends on what it was written in."""

from dataclasses import dataclass
from pkgutil import resolve_name

from settled.checks.replaying import Replayer, Replays
from settled.spec.points.chunk import Chunk
from settled.studies.resolved import Sweep

# By front end and engine. Each is imported on demand, as a C++ model does without the translator.
CHECKERS = {
    ("cpp", "compiled"): "settled.checks.cpp_checker:CppChecker",
    ("python", "compiled"): "settled.checks.python_checker:PythonChecker",
    ("python", "python"): "settled.checks.cpython_checker:CPythonChecker",
}


@dataclass(frozen=True)
class Checker:
    """Each check raises a SettledError for a model that must not run. These find nothing."""

    sweep: Sweep

    def check_code(self) -> None:
        """Before anything is written to the outdir."""

    def check_meaning(self, cores: int = 0) -> None:
        """Before the first job. `cores` are those that the jobs wait to use."""

    def check_thoroughly(self) -> list[str]:
        """What `settled check` takes more time over. Gives a line for each check that passed."""
        return []

    def replayer(self, chunk: Chunk) -> Replays:
        return Replayer(self.sweep.experiment, chunk)


def checker_of(sweep: Sweep) -> Checker:
    name = CHECKERS.get((sweep.model.front_end, sweep.model.engine))
    kind: type[Checker] = resolve_name(name) if name else Checker
    return kind(sweep)
