"""Blobs whose names end with their checksum, so that damage shows."""

import shutil
from contextlib import suppress
from pathlib import Path

from settled.errors import NodeFault
from settled.hashing import hash_file
from settled.store.blobs.blobs import Blobs

CHECKSUM_DIGITS = 20
DAMAGED_SUFFIX = ".damaged"


def publish(blobs: Blobs, stem: str, draft: Path) -> str:
    """Gives the Parquet file's name."""
    name = f"{stem}-{hash_file(draft)[:CHECKSUM_DIGITS]}.parquet"
    blobs.create(name, draft)
    return name


def is_intact(path: Path) -> bool:
    return path.stem.endswith("-" + hash_file(path)[:CHECKSUM_DIGITS])


def set_aside(blobs: Blobs, name: str) -> None:
    """If the store can be written."""
    with suppress(NodeFault), blobs.draft(name.rpartition("/")[0] + "/") as draft:
        shutil.copyfile(blobs.read(name), draft)
        blobs.create(name.removesuffix(".parquet") + DAMAGED_SUFFIX, draft)
        blobs.delete(name)
