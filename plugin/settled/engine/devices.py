"""Finds the machine's GPUs without opening one, and hands each to one job at a time."""

import fcntl
import importlib.util
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

VISIBLE = "CUDA_VISIBLE_DEVICES"
INSTALL_HINT = "install settled's `cuda13` extra, or `cuda12` for a driver older than 580"


@dataclass(frozen=True)
class Device:
    selector: str  # what CUDA_VISIBLE_DEVICES must say to show it alone
    identity: str  # the same however it was selected


@cache
def _installed(search_path: str) -> list[str]:
    """Each GPU's UUID, in nvidia-smi's order."""
    try:
        listing = subprocess.run(
            ["nvidia-smi", "-L"], capture_output=True, text=True, timeout=60
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return re.findall(r"^GPU \d+:.*\(UUID: (\S+)\)", listing, re.MULTILINE)


def visible_devices() -> list[Device]:
    uuids = _installed(os.environ.get("PATH", ""))
    if VISIBLE not in os.environ:
        return [Device(uuid, uuid) for uuid in uuids]
    devices = []
    for selector in (part.strip() for part in os.environ[VISIBLE].split(",")):
        if selector.isdecimal():
            matches = uuids[int(selector) : int(selector) + 1]
        elif selector.startswith("MIG-"):
            matches = [selector] if uuids else []
        else:
            matches = [uuid for uuid in uuids if selector and uuid.startswith(selector)]
        if len(matches) != 1:
            break  # as CUDA does, at the first entry that names no device
        devices.append(Device(selector, matches[0]))
    return devices


def gpus_to_use(backend: str) -> list[Device]:
    """The devices that jobs should take turns on; none if they will run on the CPU."""
    if backend == "cpu" or importlib.util.find_spec("cupy") is None:
        return []
    return visible_devices()


def _try_lock(name: str) -> int | None:
    folder = Path(tempfile.gettempdir(), f"settled-gpus-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(folder / re.sub(r"[^\w.-]", "_", name), os.O_CREAT | os.O_RDWR, 0o600)
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return descriptor
    os.close(descriptor)
    return None


@contextmanager
def claim_device(
    devices: list[Device], jobs_per_gpu: int, give_up: Callable[[], bool]
) -> Iterator[tuple[Device, int] | None]:
    """Waits for a free device and share of it. The lock ends with its holder, however that dies."""
    while True:
        for share in range(jobs_per_gpu):
            for device in devices:
                if (lock := _try_lock(f"{device.identity}.{share}")) is not None:
                    try:
                        yield device, share
                    finally:
                        os.close(lock)
                    return
        if give_up():
            yield None
            return
        time.sleep(0.05)
