"""Tells the files that a function needs from those that its libraries keep for themselves."""

import os
import re
import sys
import sysconfig
import threading
from pathlib import Path
from types import FrameType
from typing import Literal

from settled.calls.installed import is_installed

Asker = Literal["user", "library", "nobody"]

_GO_BETWEENS = (sysconfig.get_path("stdlib"), "<frozen", str(Path(__file__).parents[2]))
_IMPORTING = ("<frozen importlib", f"{_GO_BETWEENS[0]}/importlib/metadata")
_NO_DATA = re.compile(r"/(proc|sys|dev(?!/shm/))(/|$)")
_OF_LIBRARIES = re.compile(
    rf"/etc/|/usr/(share|lib)|{re.escape(sys.base_prefix)}/(share|lib|etc|ssl)/"
    rf"|{re.escape(os.path.expanduser('~'))}/\."
)


def is_library(file: str) -> bool:
    return is_installed(file) and ("-packages/" in file or not file.startswith(_GO_BETWEENS))


def asker_of(frame: FrameType | None) -> Asker:
    """What a library does while it is imported, or looks for others, is nobody's business."""
    found: Asker = "nobody"
    while frame:
        file, frame = frame.f_code.co_filename, frame.f_back
        if file.startswith(_IMPORTING):
            return "nobody"
        if not is_installed(file):
            return "user" if found == "nobody" else found
        if is_library(file) and not file.startswith(_GO_BETWEENS[-1]):
            found = "library"
    # The function has started any other thread, though it may have no frame there.
    return found if threading.current_thread() is threading.main_thread() else "library"


def matters(path: str, asker: Asker, working: str) -> bool:
    """The `working` folder may itself lie among the libraries' settings."""
    if asker == "nobody" or is_installed(f"{path}/") or _NO_DATA.match(path):
        return False
    if asker == "user":
        return True
    is_own = path.startswith(f"{working}/") and _OF_LIBRARIES.match(working)
    is_code = path.endswith(".py") or "/__pycache__" in path
    return not is_code and bool(is_own or not _OF_LIBRARIES.match(path))
