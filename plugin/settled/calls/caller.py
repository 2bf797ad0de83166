"""A process that calls the user's function, as the one that started it sees it."""

import mmap
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import Pipe

from settled.calls.messages import Draw, Drawn, Load, Parcel
from settled.errors import SettledError

_NO_SAMPLE = -1
_GRACE_SECONDS = 1
# The cores go to other callers, and a sum's rounding must not depend on their number.
ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
}
NOBODY_WATCHES = {"MPLBACKEND": "Agg", "PYTHONBREAKPOINT": "0"}


class Crash(SettledError):
    """The process has ended: in a sample, or else before it had begun one."""

    def __init__(self, sample: int | None, cause: str) -> None:
        self.sample, self.cause = sample, cause
        super().__init__(self.described(0))

    def described(self, origin: int) -> str:
        what = "loading the function" if self.sample is None else f"sample {origin + self.sample}"
        advice = " Is memory short?" * (self.cause == "signal SIGKILL")
        return f"{what} crashed the interpreter with {self.cause}.{advice}"


class Caller:
    def __init__(
        self,
        output: int = subprocess.DEVNULL,
        hash_seed: int = 0,
        threads: Mapping[str, str] = ONE_THREAD,
    ) -> None:
        """Its imports go on while the function is made ready."""
        self._connection, theirs = Pipe()
        self._is_busy = False
        self._kept: dict[str, Parcel] = {}  # those that it has, without their content
        with theirs, tempfile.TemporaryFile() as shared:
            shared.truncate(8)
            self._under_way = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")
            self._under_way[0] = _NO_SAMPLE
            passed = theirs.fileno(), shared.fileno()
            numbers = map(str, (os.getpid(), *passed))
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "settled.calls.serving", *numbers],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=passed,
                env=os.environ | threads | NOBODY_WATCHES | {"PYTHONHASHSEED": str(hash_seed)},
                process_group=0,  # so that the programs that it starts end with it
            )

    def fileno(self) -> int:
        """Readable once answer() need not wait."""
        return self._connection.fileno()

    @property
    def sample(self) -> int | None:
        """The latest that it has begun since it was last asked."""
        return None if (sample := self._under_way[0]) == _NO_SAMPLE else sample

    def ask(self, message: Load | Draw) -> None:
        self._under_way[0], self._is_busy = _NO_SAMPLE, True
        if isinstance(message, Draw):
            message = message.exchanging(self._kept)
            self._kept = {key: Parcel(key) for key in message.parcels}
        with suppress(ConnectionError):  # answer() says why
            self._connection.send(message)

    def answer(self, patience: float | None = None) -> Drawn:
        """Raises TimeoutError if none has come in that many seconds."""
        if patience is not None and not self._connection.poll(patience):
            raise TimeoutError
        try:
            found: Drawn | str = self._connection.recv()
        except (EOFError, ConnectionError):
            code = self._process.wait()
            cause = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit status {code}"
            raise Crash(self.sample, cause) from None
        self._is_busy = False
        if isinstance(found, str):
            raise SettledError(f"the function could not be loaded in a new process:\n{found}")
        return found

    def close(self) -> None:
        close_all([self])

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)


def close_all(callers: list[Caller]) -> None:
    """They get a moment to flush their files, and a sample to remove its temporary ones."""
    for caller in callers:
        caller._connection.close()
        if caller._is_busy:
            caller._signal(signal.SIGINT)
    deadline = time.monotonic() + _GRACE_SECONDS
    for caller in callers:
        with suppress(subprocess.TimeoutExpired):
            caller._process.wait(deadline - time.monotonic())
        caller._signal(signal.SIGKILL)
        caller._process.wait()
