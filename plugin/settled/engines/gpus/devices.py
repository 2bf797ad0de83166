"""Finds the machine's GPUs without opening one."""

import importlib.util
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache

from settled.engines.gpus import cuda_order

VISIBLE = "CUDA_VISIBLE_DEVICES"
INSTALL_HINT = "install settled's `cuda13` extra, or `cuda12` for a V100 or a driver older than 580"
_CARD = re.compile(r"^GPU \d+: (.*) \(UUID: (\S+)\)((?:\n[ \t]+MIG .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Device:
    selector: str  # what CUDA_VISIBLE_DEVICES must say to show it alone
    identity: str  # the same however it was selected
    exclusive: bool = False  # only one process at a time can open it

    def shares(self, jobs_per_gpu: int) -> int:
        return 1 if self.exclusive else jobs_per_gpu


@dataclass(frozen=True)
class _Card:
    name: str
    uuid: str
    instances: tuple[str, ...]  # under MIG, in which the card itself runs nothing
    exclusive: bool

    @property
    def devices(self) -> list[Device]:
        return [Device(uuid, uuid, self.exclusive) for uuid in self.instances or [self.uuid]]


def _output_of(*command: str) -> str:
    unselected = {name: value for name, value in os.environ.items() if name != VISIBLE}
    try:
        return subprocess.run(
            command, capture_output=True, text=True, timeout=60, env=unselected
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


@cache
def _installed(search_path: str) -> tuple[_Card, ...]:
    """In nvidia-smi's order, which is the bus's."""
    with ThreadPoolExecutor(1) as thread:
        query = ["--query-gpu=uuid,compute_mode", "--format=csv,noheader"]
        modes = thread.submit(_output_of, "nvidia-smi", *query)
        listing = _output_of("nvidia-smi", "-L")
    return tuple(
        _Card(
            name,
            uuid,
            tuple(re.findall(r"UUID: (\S+)\)", parts)),
            f"{uuid}, Exclusive_Process" in modes.result(),
        )
        for name, uuid, parts in _CARD.findall(listing)
    )


@cache
def _numbered(cards: tuple[_Card, ...], order: str | None) -> list[_Card]:
    """CUDA puts the fastest first, by a guess of its own. Asking it is slow."""
    if order == "PCI_BUS_ID" or len({card.name for card in cards}) < 2:
        return list(cards)
    uuids = _output_of(sys.executable, "-I", cuda_order.__file__).split()
    return sorted(cards, key=lambda card: [*uuids, card.uuid].index(card.uuid))


def _selected(selector: str, cards: tuple[_Card, ...]) -> Device | None:
    if selector.startswith("MIG-"):
        instances = (device for card in cards for device in card.devices)
        known = (device for device in instances if device.identity.startswith(selector))
        # Old drivers name an instance by its card and place, and not by a UUID.
        return next(known, Device(selector, selector) if cards else None)
    if selector.isdecimal():
        numbered = _numbered(cards, os.environ.get("CUDA_DEVICE_ORDER"))
        matches = numbered[int(selector) : int(selector) + 1]
    else:
        matches = [card for card in cards if selector and card.uuid.startswith(selector)]
    return matches[0].devices[0] if len(matches) == 1 else None


def visible_devices() -> list[Device]:
    cards = _installed(os.environ.get("PATH", ""))
    if VISIBLE not in os.environ:
        return [device for card in cards for device in card.devices]
    devices = []
    for selector in (part.strip() for part in os.environ[VISIBLE].split(",")):
        if (device := _selected(selector, cards)) is None:
            break  # as CUDA does, at the first entry that names no device
        devices.append(replace(device, selector=selector))
    return devices


def gpus_to_use(backend: str) -> list[Device]:
    """The devices that jobs should take turns on; none if they will run on the CPU."""
    if backend == "cpu" or importlib.util.find_spec("cupy") is None:
        return []
    return visible_devices()
