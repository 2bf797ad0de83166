"""A process that calls the user's function, as the one that started it sees it."""

import mmap
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing import Pipe

from settled.calls.messages import Draw, Drawn, Load
from settled.errors import SettledError

_NO_SAMPLE = -1
# The cores go to other callers, and a sum's rounding must not depend on their number.
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
}


class Crash(SettledError):
    """The process has ended in the middle of a sample."""

    def __init__(self, sample: int, cause: str) -> None:
        super().__init__(f"sample {sample} crashed the interpreter with {cause}.")
        self.sample, self.cause = sample, cause


class Caller:
    def __init__(self) -> None:
        """Its imports go on while the function is made ready."""
        self._connection, theirs = Pipe()
        with theirs, tempfile.TemporaryFile() as shared:
            shared.truncate(8)
            self._under_way = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")
            self._under_way[0] = _NO_SAMPLE
            passed = theirs.fileno(), shared.fileno()
            numbers = map(str, (os.getpid(), *passed))
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "settled.calls.serving", *numbers],
                stdin=subprocess.DEVNULL,
                pass_fds=passed,
                env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0"},
                process_group=0,  # so that the programs that it starts end with it
            )

    def fileno(self) -> int:
        """Readable once answer() need not wait."""
        return self._connection.fileno()

    @property
    def sample(self) -> int:
        """The latest that it has begun."""
        return self._under_way[0]

    def ask(self, message: Load | Draw) -> None:
        self._under_way[0] = _NO_SAMPLE
        with suppress(ConnectionError):  # answer() says why
            self._connection.send(message)

    def answer(self) -> Drawn:
        try:
            found: Drawn | str = self._connection.recv()
        except (EOFError, ConnectionError):
            code = self._process.wait()
            cause = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit status {code}"
            if self.sample != _NO_SAMPLE:
                raise Crash(self.sample, cause) from None
            found = f"it ended with {cause}."
        if isinstance(found, str):
            raise SettledError(f"the function could not be loaded in a new process:\n{found}")
        return found

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._connection.close()
