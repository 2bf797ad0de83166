"""Installs the modules of tests/plugins as another package would."""

import os
import shutil
from pathlib import Path

from settled.plugins import GROUP
from support import TESTS


def install_plugins(monkeypatch, **entry_points):
    """For this process and those that it starts. An entry point is `module:Class`."""
    folder = Path("site").absolute()
    shutil.copytree(TESTS / "plugins", folder, ignore=shutil.ignore_patterns("__pycache__"))
    (info := folder / "outside-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    lines = (f"{name} = {target}\n" for name, target in entry_points.items())
    (info / "entry_points.txt").write_text(f"[{GROUP}]\n{''.join(lines)}")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder
