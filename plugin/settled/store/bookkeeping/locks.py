"""Locks that end with their holder. The store is safe without them; they only save work."""

import errno
import fcntl
import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal

import psutil

from settled.errors import SettledError
from settled.notes import note
from settled.store.files import writing_to
from settled.store.folders import Folders

_HELD = (errno.EAGAIN, errno.EACCES)
_RUN_LOCK = "run.lock"
_PATIENCE_SECONDS = 0.3  # for another process that is only looking at the lock


def _holder(descriptor: int) -> tuple[str, int, float]:
    try:
        host, pid, born = json.loads(os.pread(descriptor, 1024, 0))
        return str(host), int(pid), float(born)
    except (ValueError, TypeError):
        return "", 0, 0.0


def _lives_here(host: str, pid: int, born: float) -> bool:
    try:
        process = psutil.Process(pid)
        same = host == socket.gethostname() and abs(process.create_time() - born) < 2
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _take(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except OSError as error:
        # Without working locks, go by the process that the file names.
        return error.errno not in _HELD and not _lives_here(*_holder(descriptor))
    return True


@contextmanager
def last_run(folders: Folders) -> Iterator[Literal["alive", "killed", "ended"]]:
    """How the folder's last run stands. It writes nothing, and no run starts meanwhile."""
    with ExitStack() as stack:
        try:
            descriptor = stack.enter_context((folders.store / _RUN_LOCK).open("rb")).fileno()
        except OSError as error:
            yield "ended" if isinstance(error, FileNotFoundError) else "alive"
        else:
            free = _take(descriptor, fcntl.LOCK_SH)
            yield ("killed" if _holder(descriptor)[1] else "ended") if free else "alive"


@contextmanager
def lock_folder(folders: Folders) -> Iterator[None]:
    """The lock's file names its holder, and is empty between runs."""
    with ExitStack() as stack:
        with writing_to(folders.store):
            folders.store.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folders.store / _RUN_LOCK, os.O_CREAT | os.O_RDWR, 0o666)
            stack.callback(os.close, descriptor)
            patience = time.monotonic() + _PATIENCE_SECONDS
            while not _take(descriptor, fcntl.LOCK_EX):
                if time.monotonic() > patience:
                    host, pid, _ = _holder(descriptor)
                    raise SettledError(
                        f"{folders.outdir} is in use by another run (process {pid} on {host}). "
                        "Wait for it, stop it, or choose another outdir."
                    )
                time.sleep(0.02)
            holder = json.dumps([socket.gethostname(), os.getpid(), psutil.Process().create_time()])
            os.pwrite(descriptor, holder.ljust(256).encode(), 0)
        try:
            yield
        finally:
            with suppress(OSError):
                os.ftruncate(descriptor, 0)
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child shares the descriptor


@contextmanager
def claim_job(folders: Folders, job: str, give_up: Callable[[], bool]) -> Iterator[None]:
    """Waits while another process runs the same job, as after a restart of a cluster's head."""
    with writing_to(folders.store):
        descriptor = os.open(folders.store / "jobs.lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        waited = False
        while not give_up():
            try:
                # A byte of one file for each job, because clusters limit inodes.
                fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, int(job[:15], 16))
                break
            except OSError as error:
                if error.errno not in _HELD:
                    break
            if not waited:
                note("info", f"another process is running job {job}; waiting for it.")
            waited = True
            time.sleep(0.1)
        yield
    finally:
        os.close(descriptor)
