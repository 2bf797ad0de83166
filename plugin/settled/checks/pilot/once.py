"""Runs the pilot as part of a sweep, stores its verdict, and acts on that."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace

from settled.cache import cache_folder
from settled.checks.pilot.pilot import Pilot
from settled.engines.native.compiling.cxx import find_compiler
from settled.errors import SettledError
from settled.notes import note
from settled.stats.row_warning import RowWarning
from settled.store.bookkeeping.verdict import StoredVerdict, Verdict, refuse
from settled.store.folders import Folders
from settled.studies.resolved import Sweep

_SWITCH = "SETTLED_PILOT"


@contextmanager
def _alone(name: str) -> Iterator[None]:
    """So that the tables wait for a pilot that is under way, and do not repeat it."""
    with ExitStack() as stack:
        with suppress(OSError):
            lock = stack.enter_context((cache_folder() / f"{name}.lock").open("ab"))
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_piloted(sweep: Sweep) -> bool:
    return sweep.model.needs_pilot and os.environ.get(_SWITCH) != "0"


def _recalled(sweep: Sweep, kept: StoredVerdict) -> Verdict:
    """The stored verdict, as it bears on this sweep's points."""
    stored = kept.read() if is_piloted(sweep) else Verdict()
    points = {point.key for point in sweep.points} if stored.proved else ()
    faults = [fault for fault in stored.proved if fault.point in points]
    return Verdict(stored.warnings, faults, [each for each in stored.proved if each not in faults])


def _judged(sweep: Sweep, kept: StoredVerdict, finished: bool) -> Verdict:
    recalled = _recalled(sweep, kept)
    if not (is_piloted(sweep) and (compiler := find_compiler())):
        if is_piloted(sweep):
            note("warning", "the model was not checked, because the pilot needs a C++ compiler.")
        kept.write(recalled)
        return recalled
    pilot = Pilot(sweep, compiler, {fault.point for fault in recalled.faults})
    with _alone(pilot.name):
        verdict = replace(pilot.verdict(finished=finished), earlier=recalled.earlier)
        if pilot.unchecked and not verdict.faults:
            verdict = replace(verdict, faults=recalled.faults)
        kept.write(verdict)
    pilot.say(verdict)
    return verdict


def pilot_warnings(sweep: Sweep, *, finished: bool = False) -> list[RowWarning]:
    """It also says them. It raises for a fault that is proved."""
    kept = StoredVerdict.of(Folders(sweep.outdir), sweep.experiment.key)
    verdict = _judged(sweep, kept, finished)
    refuse(verdict.faults)
    return verdict.warnings


def start_pilot(sweep: Sweep) -> None:
    """Beside the sweep, whose jobs stop at a fault; or before it, if one has been proved."""
    kept = StoredVerdict.of(Folders(sweep.outdir), sweep.experiment.key)
    if (recalled := _recalled(sweep, kept)).faults:
        pilot_warnings(sweep)
        return
    kept.write(recalled)

    def judge() -> None:
        with suppress(SettledError, OSError):  # the tables meet it again, and report it
            _judged(sweep, kept, finished=False)

    if is_piloted(sweep):
        threading.Thread(target=copy_context().run, args=(judge,), daemon=True).start()
