"""Lets no block into a chunk whose files and libraries are not those of the stored samples."""

from settled.calls.messages import Drawn
from settled.engines.engine import Assignment
from settled.errors import SettledError


class Vetting:
    def __init__(self, work: Assignment) -> None:
        self._work = work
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
        except SettledError as error:
            self.refusal = self.refusal or error
        return not self.refusal
