"""Locks that end with their holder. The store is safe without them; they only save work."""

import errno
import fcntl
import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from settled.errors import SettledError
from settled.notes import note
from settled.store.files import writing_to
from settled.store.folders import Folders

_HELD = (errno.EAGAIN, errno.EACCES)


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


def lock_folder(folders: Folders) -> int:
    """Claims a results folder until the returned descriptor is closed, or this process ends."""
    with writing_to(folders.store):
        folders.store.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folders.store / "run.lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        in_use = False
    except OSError as error:
        # Without working locks, go by the process that the file names.
        in_use = error.errno in _HELD or _lives_here(*_holder(descriptor))
    if in_use:
        host, pid, _ = _holder(descriptor)
        os.close(descriptor)
        raise SettledError(
            f"{folders.outdir} is in use by another run (process {pid} on {host}). Wait for "
            "it, stop it, or choose another outdir."
        )
    with writing_to(folders.store):
        holder = json.dumps([socket.gethostname(), os.getpid(), psutil.Process().create_time()])
        os.pwrite(descriptor, holder.ljust(256).encode(), 0)
    return descriptor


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
