"""Draws a trial's samples again, in another process and another order, and judges the function."""

import math
import time
from contextlib import closing, suppress

from settled.calls.caller import Caller, Crash
from settled.calls.independence.rows import (
    Difference,
    Row,
    difference,
    real_difference,
    rows_of,
    unsteady_outputs,
)
from settled.calls.independence.suspects import (
    EARLIER_CALLS,
    UNSEEN,
    accusation,
    explained,
    leaving_out,
)
from settled.calls.messages import Draw, Drawn, Load
from settled.errors import SettledError
from settled.notes import note

_OTHER_HASH_SEED = 1
_CLOCK_LEAD = 34_567_891  # seconds, so that every field of a date differs
_MANY = 8  # samples, beside which a few more take little time
_ELSEWHERE = "in another process"
_HASH_ORDER = (
    "The function depends on hash order, as of a set of strings. The run keeps to the one order "
    "that PYTHONHASHSEED=0 gives, so it can be repeated. To be rid of that, use `sorted(...)`."
)


class ChangingSeed(SettledError):
    """A generator's seed comes from the clock, the process or the system."""

    def __init__(self, way: str) -> None:
        super().__init__("the function takes a seed that differs from one process to the next.")
        self.way = way


def _rows(*answers: Drawn) -> dict[int, Row]:
    return {n: row for each in answers for n, row in rows_of(each, len(each.samples)).items()}


class Retrial:
    """It begins with the second sample, and draws the first one last."""

    def __init__(self) -> None:
        self._caller = Caller(hash_seed=_OTHER_HASH_SEED)

    def begin(self, load: Load, order: Draw) -> None:
        """Its work goes on beside the trial's."""
        self._load, self._order = load, order._replace(skips_errors=True)
        self._begun = time.monotonic()
        self._caller.ask(load._replace(clock_lead=_CLOCK_LEAD))
        self._caller.ask(self._order._replace(samples=order.samples[1:]))

    def compare(self, drawn: Drawn) -> None:
        """Raises unless the samples of the trial's answer are a function of their streams.

        The error has a remedy if only some outputs differ, as a timing does.
        """
        self._patience = 10 + 20 * (time.monotonic() - self._begun)
        # The run names a sample that crashes or never ends, and its callers audit themselves.
        with suppress(Crash, TimeoutError):
            self._compare(drawn)

    def close(self) -> None:
        self._caller.close()

    def _compare(self, drawn: Drawn) -> None:
        answers = [
            self._caller.answer(self._patience),
            self._one(self._caller, self._order.samples.start),
        ]
        seen = difference(trial := _rows(drawn), _rows(*answers))
        if seen or drawn.objection or len(trial) >= _MANY:
            self._compare_seeds()
        if seen and seen.is_rounding:
            self._warn(seen, "That is rounding, but the last digits may differ from run to run.")
        elif seen:
            try:
                self._find_cause(trial, seen, answers)
            except (Crash, TimeoutError):
                described = seen.described(self._order.origin, _ELSEWHERE)
                raise SettledError(accusation(described, [EARLIER_CALLS, UNSEEN])) from None
        for each in (drawn, *answers):
            if each.objection:
                raise SettledError(each.objection)

    def _compare_seeds(self) -> None:
        first = self._one(self._caller, sample := self._order.samples.start, is_watched=True)
        if not (first.seeds and first.suspects):
            return
        with closing(Caller(hash_seed=_OTHER_HASH_SEED)) as caller:
            caller.ask(self._load)
            time.sleep("clock" in first.suspects)  # `datetime` is not set ahead
            second = self._one(caller, sample, is_watched=True)
        for way, seeds in first.seeds.items():
            if any(a != b for a, b in zip(seeds, second.seeds.get(way, ()), strict=False)):
                raise ChangingSeed(way)

    def _warn(self, seen: Difference, meaning: str) -> None:
        note("warning", f"{seen.described(self._order.origin, _ELSEWHERE)}. {meaning}")

    def _find_cause(self, trial: dict[int, Row], seen: Difference, answers: list[Drawn]) -> None:
        """Takes away what was different about the retrial, one thing at a time."""
        blocks = [each.samples for each in answers]
        with closing(Caller()) as caller:
            with_same_hashes = self._repeat(caller, _CLOCK_LEAD, blocks)
        if still := real_difference(trial, with_same_hashes):
            seen, causes = still, self._causes(with_same_hashes, still.sample, blocks)
        elif difference(_rows(*answers), _rows(self._one(self._caller, seen.sample))):
            causes = [UNSEEN]  # it was a passing accident, such as a race with the trial
        else:
            return self._warn(seen, _HASH_ORDER)
        raise SettledError(accusation(seen.described(self._order.origin, _ELSEWHERE), causes))

    def _causes(self, before: dict[int, Row], sample: int, blocks: list[range]) -> list[str]:
        with closing(Caller()) as caller:
            with_same_clock = self._repeat(caller, 0, blocks)
            suspects = self._one(caller, sample, is_watched=True).suspects or {}
        if difference(before, with_same_clock):
            if curable := leaving_out(unsteady_outputs(before, with_same_clock), suspects):
                raise curable
            return explained(suspects) or [UNSEEN]
        # Only the order of the calls is left, and addresses depend on that too.
        return [*explained(suspects, only="address"), EARLIER_CALLS]

    def _one(self, caller: Caller, sample: int, *, is_watched: bool = False) -> Drawn:
        caller.ask(self._order._replace(samples=range(sample, sample + 1), is_watched=is_watched))
        return caller.answer(self._patience)

    def _repeat(self, caller: Caller, clock_lead: int, blocks: list[range]) -> dict[int, Row]:
        caller.ask(self._load._replace(clock_lead=clock_lead))
        answers = []
        for block in blocks:
            caller.ask(self._order._replace(samples=block, seconds=math.inf))
            answers.append(caller.answer(self._patience))
        return _rows(*answers)
