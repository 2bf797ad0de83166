"""The golden sweeps."""

from pathlib import Path

import yaml

from support import TESTS
from support.files import model

GOLDEN = yaml.safe_load((TESTS / "golden.yaml").read_text())
GOLDEN_2 = yaml.safe_load((TESTS / "golden_2.yaml").read_text())
for entry in GOLDEN.values():
    entry["config"]["numerics"] = 1
for name, entry in GOLDEN_2.items():
    entry["config"] = (entry.get("config") or GOLDEN[name]["config"]) | {"numerics": 2}
EVERY_GOLDEN = GOLDEN | {f"{name}_2": entry for name, entry in GOLDEN_2.items()}
for entry in EVERY_GOLDEN.values():
    if Path(path := model(entry["config"]["model"])).is_dir() or ".py:" in path:
        entry["config"]["model"] = path
