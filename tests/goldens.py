"""The golden sweeps."""

from pathlib import Path

import yaml

from support import TESTS, model

GOLDEN = yaml.safe_load((TESTS / "golden.yaml").read_text())
for entry in GOLDEN.values():
    if Path(folder := model(entry["config"]["model"])).is_dir():
        entry["config"]["model"] = folder
