"""Keeps callers from using one scratch file at the same time.

A block that may write holds the locks in shared mode. If it turns out to need a file to itself, it
is drawn again with exclusive locks, and so are all later blocks.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from settled.errors import SettledError


class Turns:
    def __init__(self, lock_file: str) -> None:
        """The working folder's lock holds on this machine, and the file's on a whole cluster."""
        self._places = {os.getcwd(): os.O_RDONLY}
        self._places |= {lock_file: os.O_RDWR | os.O_CREAT} if lock_file else {}
        self._held: ExitStack | None = None
        self.over = ""  # the file for whose sake it takes turns

    @contextmanager
    def block(self) -> Iterator[None]:
        try:
            if self.over:
                self._take_turn()
            yield
        finally:
            if self._held:
                self._held.close()
            self._held = None

    def before_writing(self) -> None:
        with suppress(OSError):  # then no other caller has a turn either
            self._lock(fcntl.LOCK_SH)

    def _take_turn(self) -> None:
        try:
            self._lock(fcntl.LOCK_EX)
        except OSError as error:
            raise SettledError(
                f"the function writes {self.over}, and this file system has no locks with which "
                f"samples could take turns ({error}). Use tempfile.TemporaryDirectory() for it."
            ) from None

    def _lock(self, mode: int) -> None:
        if self._held is None:
            self._held = ExitStack()
            for place, flags in self._places.items():
                descriptor = os.open(place, flags, 0o666)
                self._held.callback(os.close, descriptor)
                fcntl.flock(descriptor, mode)
                self._held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # a fork shares it
