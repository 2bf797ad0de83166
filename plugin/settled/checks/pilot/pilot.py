"""Puts a model through each of the checks, and keeps their results in the cache."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from pydantic import TypeAdapter

from settled.cache import CHECKSUM_BYTES, cached
from settled.checks.pilot.conversions import Conversion
from settled.checks.pilot.copied_state import copied_states
from settled.checks.pilot.findings import (
    Comparison,
    Suspicions,
    ask_compiler,
    compare_copies,
    compare_orders,
    compare_runs,
)
from settled.checks.pilot.narrowing import extreme_samples, find_narrowing
from settled.checks.pilot.trials import MOST_SAMPLES, Crash, TooSlow, pilot_chunks
from settled.engines.native.compiling.cxx import Compiler, sanitizers
from settled.engines.native.compiling.program import Program
from settled.errors import SettledError
from settled.hashing import hash_json
from settled.notes import note
from settled.store.bookkeeping.verdict import Verdict
from settled.studies.resolved import Sweep
from settled.versions import VERSION

Found = TypeVar("Found")


class Pilot:
    def __init__(self, sweep: Sweep, compiler: Compiler, faulty: Collection[str] = ()) -> None:
        self._sweep, self._experiment, self._compiler = sweep, sweep.experiment, compiler
        self._stop, self._chunks = sweep.stop, pilot_chunks(sweep, faulty)
        self.name = "pilot-" + hash_json([self._experiment.build_key, sweep.model.folder])[:32]
        keys = [chunk.key for chunk in self._chunks]
        self._tried = [keys, self._experiment.domain.origin, min(sweep.stop.end, MOST_SAMPLES)]
        self.unchecked: list[str] = []
        self.comparison = Comparison()

    def _kept(
        self, what: str, kind: type[Found], given: object, find: Callable[[], Found]
    ) -> Found:
        """What cannot be checked is no fault of the model's. It is tried again, unless too slow."""
        key, form = hash_json([what, given, self._compiler.macros, VERSION]), TypeAdapter(kind)

        def found() -> bytes:
            with suppress(TooSlow):
                return form.dump_json(find())
            return b""

        try:
            if kept := cached(f"{self.name}-{key[:16]}.json", found).read_bytes()[:-CHECKSUM_BYTES]:
                return form.validate_json(kept)
            cause = "its first samples are too slow, or do not end"
        except Crash as crash:
            cause = f"its trial could not run here: {crash.output.splitlines()[-1]}"
        except (SettledError, OSError) as error:
            cause = str(error).partition(":\n")[0].replace("the model in", "the pilot's copy of")
        self.unchecked.append(f"the model was not checked for {what}, because {cause.rstrip('.')}.")
        return kind()

    def _suspicions(self) -> Suspicions:
        if not self._experiment.model.handwritten:
            return Suspicions()
        points = {self._experiment.flavour(chunk.point): chunk.point for chunk in self._chunks}
        programs = [Program.at(self._experiment, point) for point in points.values()]
        return self._kept(
            "what a compiler can see",
            Suspicions,
            list(points),
            lambda: ask_compiler(programs, self._compiler),
        )

    def _compared(self, unset: list[str]) -> Comparison:
        self.comparison = self._kept(
            "undefined behaviour",
            Comparison,
            [self._tried, sanitizers().flags],
            lambda: compare_runs(self._experiment, self._stop, self._chunks, unset),
        )
        return self.comparison

    def _ordered(self, suspicions: Suspicions) -> Verdict:
        if not (places := suspicions.open_orders):
            return Verdict()
        return self._kept(
            "draw order",
            Verdict,
            self._tried,
            lambda: compare_orders(self._experiment, self._stop, self._chunks, places),
        )

    def _copied(self) -> Verdict:
        if not any(copied_states(self._experiment.model)):
            return Verdict()
        return self._kept(
            "a copied state",
            Verdict,
            self._tried,
            lambda: compare_copies(self._experiment, self._stop, self._chunks),
        )

    def _narrowed(self, watched: list[Conversion], finished: bool) -> Verdict:
        if not watched:
            return Verdict()
        chunks, samples = extreme_samples(self._sweep) if finished else (self._chunks, [])
        return self._kept(
            "narrowing",
            Verdict,
            [self._tried, [chunk.key for chunk in chunks], samples],
            lambda: find_narrowing(self._experiment, self._stop, watched, chunks, samples),
        )

    def verdict(self, *, finished: bool = False) -> Verdict:
        """The store of a `finished` sweep shows which of its samples deserve a look."""
        suspicions = self._suspicions()
        with ThreadPoolExecutor(1) as thread:
            compared = thread.submit(self._compared, suspicions.unset)
            narrowed = self._narrowed(suspicions.conversions, finished=False)
            parts = [narrowed, self._ordered(suspicions), self._copied(), compared.result()]
        if finished and not any(part.faults for part in parts):
            late = self._narrowed(suspicions.conversions, finished=True)
            parts[0] = Verdict(narrowed.warnings or late.warnings, late.faults)
        faults = [fault for part in parts for fault in part.faults]
        warnings = suspicions.warnings(self._experiment) + [
            w for part in parts for w in part.warnings
        ]
        proved = {fault.kind for fault in faults}
        return Verdict([warning for warning in warnings if warning.kind not in proved], faults)

    def say(self, verdict: Verdict) -> None:
        """All but its faults."""
        unchecked = [] if verdict.faults else self.unchecked  # a fault can end the other trials
        for text in dict.fromkeys([*unchecked, *(f"{each}." for each in verdict.warnings)]):
            note("warning", text)
