"""Draws a trial's samples in a fork too, which has whatever the user has set inside libraries."""

import gc
import logging
import math
import os
import pickle
import signal
import sys
import time
import warnings
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import cycle
from multiprocessing import Pipe
from pathlib import Path

from settled.calls.caller import NOBODY_WATCHES, ONE_THREAD, Caller
from settled.calls.independence.rows import Row, real_difference, rows_of
from settled.calls.messages import Draw, Drawn, Load
from settled.calls.randomness.streams import Streams
from settled.calls.watch import watched_sampling
from settled.errors import SettledError
from settled.machine import usable_cores
from settled.orphans import when_orphaned

_SAMPLES = 64
_MOST_SECONDS = 60  # a fork that hangs may hold a turn for which the trial waits
_GRACE_SECONDS = 0.3
_FURTHER_FORKS, _HASH_SEEDS = 2, range(2, 12)
_ADVICE = (
    "A setting inside an installed library does not reach the processes that draw the samples, "
    "be it `library.RATE = 5`, a call such as `set_config(...)` or a patch. Make that setting "
    "inside the function."
)


def _cut_off(kept: int) -> None:
    """From the user's terminal, notebook, files and connections. Reading one of them fails."""
    null = os.open(os.devnull, os.O_WRONLY)
    for descriptor in {int(each.name) for each in Path("/dev/fd").iterdir()} - {kept}:
        os.dup2(null, descriptor)
    sys.stdout = sys.stderr = os.fdopen(null, "w")
    sys.breakpointhook = sys.__breakpointhook__
    sys.settrace(None)
    logging.disable()
    os.environ.update(NOBODY_WATCHES)
    if notebook := sys.modules.get("ipykernel.iostream"):  # it would connect anew
        notebook.IOPubThread.schedule = lambda *_: None
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use("Agg")
    if pools := sys.modules.get("threadpoolctl"):  # OpenMP would wait for threads that are gone
        pools.threadpool_limits(1)


def _rows_here(load: Load, order: Draw) -> dict[int, Row]:
    """Of the samples that can be compared. One that fails may do so for being in a fork."""
    streams, under_way = Streams(), memoryview(bytearray(8)).cast("q")
    before = pickle.dumps(streams.spared)  # in a caller, these would have lanes
    drawn = watched_sampling(load, streams, under_way)(order)
    if drawn.objection or pickle.dumps(streams.spared) != before:
        return {}
    failed = {each.sample for each in drawn.failures}
    return {n: row for n, row in rows_of(drawn, _SAMPLES).items() if n not in failed}


class _Fork:
    def __init__(self, load: Load, order: Draw) -> None:
        self._connection, theirs = Pipe(duplex=False)
        parent = os.getpid()
        with warnings.catch_warnings(action="ignore"):  # of threads, from Python and libraries
            self._process = os.fork()
        if not self._process:
            try:
                _never_finalised = gc.get_objects(), sys.stdout, sys.stderr
                os.setpgid(0, 0)
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGINT, signal.default_int_handler)
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(_MOST_SECONDS)
                _cut_off(theirs.fileno())
                when_orphaned(parent, lambda: os.killpg(0, signal.SIGKILL))
                theirs.send(_rows_here(load, order))
            finally:
                os._exit(0)
        theirs.close()

    def rows(self, patience: float) -> dict[int, Row]:
        """Empty if it hangs or crashes."""
        with suppress(EOFError, OSError):
            return dict(self._connection.recv()) if self._connection.poll(patience) else {}
        return {}

    def close(self) -> None:
        """A sample gets a moment to remove its temporary files."""
        with suppress(OSError):
            if not self._connection.poll():
                os.killpg(self._process, signal.SIGINT)
                self._connection.poll(_GRACE_SECONDS)
            os.killpg(self._process, signal.SIGKILL)
        with suppress(OSError):
            os.kill(self._process, signal.SIGKILL)  # it may not have led a group yet
            os.waitpid(self._process, 0)
        self._connection.close()


class Witness:
    """Of one point. It objects only once it has ruled out every other cause that it knows."""

    def __init__(self, load: Load, order: Draw) -> None:
        """Its work goes on beside the trial's."""
        self._load, self._order, self._begun = load, order, time.monotonic()
        self._fork = _Fork(load, order._replace(samples=range(_SAMPLES), skips_errors=True))

    def compare(self, answers: Iterable[tuple[Draw, Drawn]]) -> None:
        """Raises if the function gives other values in the user's process than in these."""
        order, took, trial = self._order, time.monotonic() - self._begun, dict[int, Row]()
        for asked, drawn in answers:
            if (asked.stream, asked.runs) == (order.stream, order.runs):
                trial |= rows_of(drawn, _SAMPLES)
        live = self._fork.rows(1 + took) if trial else {}
        if not (seen := real_difference(trial, live)):
            return
        samples, patience = range(seen.sample + 1), 10 + 20 * took
        again = order._replace(samples=samples, seconds=math.inf, skips_errors=True)
        if self._forks_repeat(live, again, patience) and self._all_agree(trial, again, patience):
            described = seen.described(order.origin, "in the process that started the run")
            raise SettledError(f"{described}. {_ADVICE}")

    def close(self) -> None:
        self._fork.close()

    def _forks_repeat(self, live: dict[int, Row], order: Draw, patience: float) -> bool:
        for _ in range(_FURTHER_FORKS):
            with closing(_Fork(self._load, order)) as fork:
                rows = fork.rows(patience)
            if order.samples[-1] not in rows or real_difference(live, rows):
                return False
        return True

    def _all_agree(self, trial: dict[int, Row], order: Draw, patience: float) -> bool:
        """New processes do, under other hash seeds and numbers of threads.

        The user's own cannot be known: a script may set those variables too late to take effect.
        """
        given = os.environ.get("PYTHONHASHSEED", "")
        seeds = [*([int(given)] if given.isdecimal() else []), *_HASH_SEEDS]
        counts = cycle([{}, dict.fromkeys(ONE_THREAD, str(usable_cores()))])
        for hash_seed, threads in zip(seeds, counts, strict=False):
            with closing(Caller(hash_seed=hash_seed, threads=threads)) as caller:
                caller.ask(self._load)
                caller.ask(order)
                try:
                    rows = rows_of(caller.answer(patience), len(order.samples))
                except (SettledError, TimeoutError):
                    return False
            if real_difference(trial, rows):
                return False
        return True
