"""Puts a model through each of the checks, and keeps their results in the cache."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pydantic import TypeAdapter

from settled.cache import CHECKSUM_BYTES, cached
from settled.checks.pilot.conversions import Conversion
from settled.checks.pilot.copied_state import compare_copies, copied_states
from settled.checks.pilot.draw_order.proof import compare_orders
from settled.checks.pilot.findings import Comparison, Suspicions, ask_compiler, compare_runs
from settled.checks.pilot.narrowing import extreme_samples, find_narrowing
from settled.checks.pilot.trials import MOST_SAMPLES, Crash, TooSlow, Trials, pilot_chunks
from settled.engines.native.compiling.cxx import Compiler, sanitizers
from settled.engines.native.compiling.program import Place
from settled.errors import SettledError
from settled.hashing import hash_json
from settled.notes import note
from settled.stats.row_warning import RowWarning
from settled.store.bookkeeping.verdict import Verdict
from settled.studies.resolved import Sweep
from settled.versions import VERSION

Found = TypeVar("Found")


class Pilot:
    def __init__(self, sweep: Sweep, compiler: Compiler, faulty: Collection[str] = ()) -> None:
        experiment, chunks = sweep.experiment, pilot_chunks(sweep, faulty)
        self._sweep, self._compiler = sweep, compiler
        self._trials = Trials(experiment, sweep.stop, chunks)
        self.name = "pilot-" + hash_json([experiment.build_key, sweep.model.folder])[:32]
        keys = [chunk.key for chunk in chunks]
        self._tried = [keys, experiment.domain.origin, min(sweep.stop.end, MOST_SAMPLES)]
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
        if not self._sweep.model.handwritten:
            return Suspicions()
        programs = self._trials.programs
        return self._kept(
            "what a compiler can see",
            Suspicions,
            [program.generated for program in programs],
            lambda: ask_compiler(programs, self._compiler),
        )

    def _compared(self, unset: list[str]) -> Comparison:
        self.comparison = self._kept(
            "undefined behaviour",
            Comparison,
            [self._tried, sanitizers().flags],
            lambda: compare_runs(self._trials, unset),
        )
        return self.comparison

    def _ordered(self, places: list[Place]) -> Verdict:
        if not places:
            return Verdict()
        return self._kept(
            "draw order", Verdict, self._tried, lambda: compare_orders(self._trials, places)
        )

    def _copied(self, suspected: list[RowWarning]) -> Verdict:
        if not suspected:
            return Verdict()
        return self._kept(
            "a copied state", Verdict, self._tried, lambda: compare_copies(self._trials)
        )

    def _narrowed(self, watched: list[Conversion], finished: bool) -> Verdict:
        if not watched:
            return Verdict()
        chunks, samples = extreme_samples(self._sweep) if finished else (self._trials.chunks, [])
        return self._kept(
            "narrowing",
            Verdict,
            [self._tried, [chunk.key for chunk in chunks], samples],
            lambda: find_narrowing(replace(self._trials, chunks=chunks), watched, samples),
        )

    def verdict(self, *, finished: bool = False) -> Verdict:
        """The store of a `finished` sweep shows which of its samples deserve a look."""
        suspicions, copies = self._suspicions(), list(copied_states(self._sweep.model))
        with ThreadPoolExecutor(1) as thread:
            compared = thread.submit(self._compared, suspicions.unset)
            narrowed = self._narrowed(suspicions.conversions, finished=False)
            ordered = self._ordered(suspicions.open_orders)
            parts = [narrowed, ordered, self._copied(copies), compared.result()]
        if finished and not any(part.faults for part in parts):
            late = self._narrowed(suspicions.conversions, finished=True)
            parts[0] = Verdict(narrowed.warnings or late.warnings, late.faults)
        faults = [fault for part in parts for fault in part.faults]
        warnings = [*suspicions.warnings(), *copies, *(w for part in parts for w in part.warnings)]
        proved = {fault.kind for fault in faults}
        return Verdict([warning for warning in warnings if warning.kind not in proved], faults)

    def say(self, verdict: Verdict) -> None:
        """All but its faults."""
        unchecked = [] if verdict.faults else self.unchecked  # a fault can end the other trials
        for text in dict.fromkeys([*unchecked, *(f"{each}." for each in verdict.warnings)]):
            note("warning", text)
