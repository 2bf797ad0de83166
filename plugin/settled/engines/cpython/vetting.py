"""Lets in no block whose files, libraries and keys are not those of the stored samples."""

from settled.calls.conditions.facts import Fact
from settled.calls.messages import Drawn
from settled.engines.engine import Assignment
from settled.errors import SettledError


class Vetting:
    def __init__(self, work: Assignment) -> None:
        self._work = work
        self._origins: set[tuple[str, str]] = set()  # that have been admitted
        self.refusal: SettledError | None = None  # of every later block too

    def passes(self, drawn: Drawn) -> bool:
        if drawn.contested_file:
            self._work.warn(
                f"the function writes and then uses {drawn.contested_file}, so its samples take "
                "turns on one core. To use all cores, put such files in a "
                "`tempfile.TemporaryDirectory()`."
            )
        try:
            self._work.conditions.admit(drawn.facts)
            # Two with one name take a round each, and the second is refused.
            while new := {each for run in drawn.runs for each in run.origins} - self._origins:
                named = dict(sorted(new)).items()
                self._work.conditions.admit({Fact("output", name): keys for name, keys in named})
                self._origins.update(named)
        except SettledError as error:
            self.refusal = self.refusal or error
        return not self.refusal
