"""Hands each GPU to one job at a time. A claim ends with its holder, however that dies."""

import fcntl
import os
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from settled.engines.gpus.devices import Device
from settled.hashing import hash_json


def _take(name: str, held: ExitStack) -> bool:
    folder = Path(tempfile.gettempdir(), f"settled-gpus-{os.getuid()}")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        file = held.enter_context((folder / name.replace("/", "_")).open("ab"))
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    except BlockingIOError:
        return False
    except OSError:
        # No flock here, as on some Lustre mounts. A name that is bound in the kernel needs no file.
        with suppress(OSError):
            address = f"\0settled-{hash_json([str(folder), name])}"
            held.enter_context(socket.socket(socket.AF_UNIX)).bind(address)
            return True
        return False


@contextmanager
def claim_device(
    devices: list[Device], jobs_per_gpu: int, give_up: Callable[[], bool]
) -> Iterator[tuple[Device, int] | None]:
    """Waits for a free device and share of it."""
    while True:
        for share in range(jobs_per_gpu):
            for device in (each for each in devices if share < each.shares(jobs_per_gpu)):
                with ExitStack() as held:
                    if _take(f"{device.identity}.{share}", held):
                        yield device, share
                        return
        if give_up():
            yield None
            return
        time.sleep(0.05)
