"""Runs a comparison in a fork, which has the user's objects and cannot disturb them."""

import builtins
import gc
import json
import math
import os
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import numpy as np

from settled.checks.crosscheck.comparing import Verdict
from settled.errors import PluginError
from settled.notes import listening
from settled.orphans import when_orphaned

Allow = Callable[[float, Verdict], None]

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM, signal.SIGPROF)
_WAIT_PER_CPU_SECOND = 20  # a fork can also hang, on a lock that another thread held
_MOST_WAIT_SECONDS = 300


def _nothing(*_: object, **__: object) -> None:
    pass


def _silence() -> None:
    """A model's calls for debugging act only in a replay."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(null, descriptor)
    sys.stdout = sys.stderr = os.fdopen(null, "w")
    builtins.print = sys.breakpointhook = warnings.warn = _nothing
    if pdb := sys.modules.get("pdb"):
        vars(pdb).update(set_trace=_nothing, Pdb=_NoDebugger)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    sys.settrace(None)


class _NoDebugger:
    message = set_trace = _nothing


class Apart:
    def __init__(self, work: Callable[[Allow], Verdict]) -> None:
        """Starts it."""
        self._said = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        parent = os.getpid()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of threads
            self._process = os.fork()
        if not self._process:
            self._work(work, parent)

    def _work(self, work: Callable[[Allow], Verdict], parent: int) -> NoReturn:
        try:
            gc.disable()  # it would finalise the user's objects, and copy every page
            signal.set_wakeup_fd(-1)
            for number in _ENDING_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            when_orphaned(parent, lambda: os._exit(1))  # it shares the folder's lock
            _silence()
            with listening(_nothing):
                self._say(work(self._allow))
        except PluginError as error:
            self._say(Verdict("bad plugin", str(error)))
        except Exception as error:
            self._say(Verdict("failed", str(error).rstrip(".") or type(error).__name__))
        finally:
            os._exit(0)

    def _say(self, verdict: Verdict) -> None:
        self._said.write(json.dumps(verdict).encode() + b"\n")

    def _allow(self, seconds: float, otherwise: Verdict) -> None:
        self._say(otherwise)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(min(math.ceil(seconds * _WAIT_PER_CPU_SECOND), _MOST_WAIT_SECONDS))

    def verdict(self) -> Verdict:
        """Waits for it."""
        code = os.waitstatus_to_exitcode(os.waitpid(self._process, 0)[1])
        self._process = 0
        self._said.seek(0)
        said = self._said.read().splitlines()
        if said and code in (0, -signal.SIGPROF):
            return Verdict(*json.loads(said[-1]))
        ending = signal.Signals(-code).name if code < 0 else f"status {code}"
        return Verdict("failed", f"the comparison ended with {ending}")

    def close(self) -> None:
        self._said.close()
        if self._process:
            with suppress(OSError):
                os.kill(self._process, signal.SIGKILL)
                os.waitpid(self._process, 0)
