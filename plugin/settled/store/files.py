"""Files that appear whole or not at all."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from settled.errors import NodeFault

DRAFT_PREFIX = ".draft-"


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turns a failure of the disk into a message."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        reason = os.strerror(error.errno) if error.errno else error
        fix = "Free some space" if full else "Check the folder"
        raise NodeFault(
            f"cannot write to {folder}: {'the disk is full: ' * full}{reason}. {fix} and run the "
            "same command again; committed work is intact."
        ) from None


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A private file name in the folder; the file is removed unless it has been renamed."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{DRAFT_PREFIX}{uuid.uuid4().hex}"
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with drafting(path.parent) as draft:
        draft.write_text(text, "utf-8")
        draft.replace(path)


def signature(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
