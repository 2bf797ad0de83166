"""Small files that say which tables and report are wanted, and which tables were made.

Snakemake's own triggers miss some changes of the config, and all of them without .snakemake/.
"""

import json
import uuid
from pathlib import Path

from settled.store.files import write_text
from settled.store.folders import Folders
from settled.versions import FORMAT


def key_in(path: Path) -> str | None:
    try:
        return str(json.loads(path.read_text())["key"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write_key(path: Path, key: str) -> None:
    """The content always changes, because Snakemake compares a small input's checksum."""
    write_text(path, json.dumps({"format": FORMAT, "key": key, "nonce": uuid.uuid4().hex}))


def tables_are_stale(folders: Folders) -> bool:
    """Whether a run has asked for other tables than those in the folder."""
    return key_in(folders.tables_request) not in (None, key_in(folders.tables_done))
