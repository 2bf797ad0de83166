"""What the tests share."""

import os
from pathlib import Path

TESTS = Path(__file__).parents[1]
ROOT = TESTS.parent

os.environ.setdefault("SETTLED_ENGINE", "compiled")  # for the helpers that run as programs too
