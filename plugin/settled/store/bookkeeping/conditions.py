"""The files, libraries and variables that a home's samples were drawn with.

The notes are numbered, and only the first writer of a number wins. So whoever adds one has read
all that came before it, and no two contradict each other.
"""

from settled.calls.conditions.facts import (
    NO_INPUTS,
    Facts,
    changes,
    described,
    from_rows,
    inputs_among,
    refuse_shared_names,
    to_rows,
)
from settled.errors import SettledError
from settled.store.blobs.blobs import Blobs

_FOLDER = "conditions/"


class Conditions:
    def __init__(self, blobs: Blobs, home: str) -> None:
        self._blobs, self._folder = blobs, home + _FOLDER
        self._facts: Facts = {}
        self._count = 0

    @property
    def lock_file(self) -> str:
        return str(self._blobs.read("turn.lock").absolute())

    def read(self) -> Facts | None:
        """None if a note is damaged or lost."""
        for number in range(self._count, len(self._blobs.list(self._folder, ".json"))):
            try:
                self._facts |= from_rows(self._blobs.read_note(self._name(number))["facts"])
            except (KeyError, TypeError, ValueError):
                return None
            self._count = number + 1
        return self._facts

    def admit(self, facts: Facts) -> None:
        """Notes the new ones. Raises if any is not as it was noted."""
        while facts:
            if (noted := self.read()) is None:
                place = self._blobs.place(self._name(self._count))
                raise SettledError(f"{place} is damaged. Run the same command again.")
            if changed := changes(noted, facts):
                raise SettledError(
                    f"{described(changed)}, so this job cannot add to the samples that were drawn "
                    "before. Make that as it was, on every machine, to go on with them, or run the "
                    "same command again to begin anew. Committed work is intact."
                )
            refuse_shared_names(noted, facts)
            inputs = inputs_among(noted | facts)
            new = {
                fact: value
                for fact, value in facts.items()
                if fact not in noted and (fact in inputs or fact.kind in NO_INPUTS)
            }
            note = {"facts": to_rows(new)}
            if not new or self._blobs.write_note(self._name(self._count), note, replacing=False):
                return

    def _name(self, number: int) -> str:
        return f"{self._folder}{number}.json"
