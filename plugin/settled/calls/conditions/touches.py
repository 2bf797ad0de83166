"""What a function does with files during one block of samples."""

import os
import re
import time
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import NamedTuple

_stat = os.stat  # before it is watched
_UUID = r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}"


class Signature(NamedTuple):
    size: int
    inode: int
    changed: float  # no tool can set this time back


def signature_of(path: str) -> Signature | None:
    try:
        status = _stat(path)
    except (OSError, ValueError):
        return None
    is_file = status.st_mode >> 12 == 0o10
    return Signature(status.st_size, status.st_ino, status.st_ctime) if is_file else FOLDER


FOLDER = Signature(-1, 0, 0.0)  # or anything else that has no content


class Use(Flag):
    NAMED = auto()  # by a text, which may mean something else
    LOOKED_FOR = auto()
    READ = auto()
    HANDED = auto()  # to a program or to C code, which may read it or write it
    WRITTEN = auto()
    APPENDED = auto()
    MOVED = auto()  # made, renamed or removed


@dataclass
class Touch:
    is_relative: bool
    before: Signature | None
    uses: Use = Use(0)  # noqa: RUF009


@dataclass
class Touches:
    """Paths are absolute."""

    started: float = field(default_factory=time.time)
    files: dict[str, Touch] = field(default_factory=dict)
    listings: dict[tuple[str, str], bool] = field(default_factory=dict)  # is each relative?
    programs: set[str] = field(default_factory=set)
    has_binaries: bool = False  # the user's own, loaded into the process
    variables: set[str] = field(default_factory=set)
    asked_variables: set[str] = field(default_factory=set)  # one by one, by the user's own code


class PrivatePaths:
    """Those that no other process would use: temporary ones, and new ones with a unique name."""

    def __init__(self) -> None:
        self._temporary: set[str] = set()
        self._unique = re.compile(rf"{_UUID}|(?<!\d){os.getpid()}(?!\d)")

    def add(self, path: str) -> None:
        self._temporary.add(path)

    def looks_unique(self, path: str, working: str) -> bool:
        """The name of the `working` folder tells nothing."""
        return bool(self._unique.search(path.removeprefix(os.path.commonpath([path, working]))))

    def has(self, path: str) -> bool:
        while path and path not in self._temporary:
            path = path.rpartition("/")[0]
        return bool(path)

    def forget_removed(self) -> None:
        self._temporary = {path for path in self._temporary if signature_of(path)}
