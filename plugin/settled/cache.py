"""What is slow to make, such as compiled code, kept by content."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

CHECKSUM_BYTES = 32


@cache
def _usable_folder(preferred: Path) -> Path:
    for folder in (preferred, Path(tempfile.gettempdir(), f"settled-cache-{os.getuid()}")):
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Code is loaded from here, so another user's folder in /tmp will not do.
            if folder == preferred or folder.lstat().st_uid == os.getuid():
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    folder = Path(tempfile.mkdtemp(prefix="settled-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def cache_folder() -> Path:
    preferred = os.environ.get("SETTLED_CACHE_DIR") or platformdirs.user_cache_dir("settled")
    return _usable_folder(Path(preferred))


def cached(name: str, build: Callable[[], bytes]) -> Path:
    """A file with build()'s bytes and then their checksum. Any number of processes may race."""
    path = cache_folder() / name
    if path.is_file():
        content = path.read_bytes()
        if hashlib.sha256(content[:-CHECKSUM_BYTES]).digest() == content[-CHECKSUM_BYTES:]:
            return path
    content = build()
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, name)
        draft.write_bytes(content + hashlib.sha256(content).digest())
        draft.replace(path)
    return path
