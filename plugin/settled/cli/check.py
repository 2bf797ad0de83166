"""settled check"""

import json
from pathlib import Path
from pkgutil import resolve_name

from settled.errors import Remedy, counted
from settled.running.remedies import with_remedies
from settled.running.resolving import sweep_from_config

# By engine. Each is imported on demand, as CPython needs neither a compiler nor a GPU.
_CHECKS = {
    "compiled": "settled.cli.check_compiled:check_compiled",
    "python": "settled.cli.check_cpython:check_cpython",
}


def check_config(config: Path, overrides: list[str]) -> None:
    def attempt(remedy: Remedy) -> None:
        more = [f"{key}={json.dumps(value)}" for key, value in remedy.items()]
        sweep = sweep_from_config(config, [*overrides, *more])
        print(
            f"config: valid; {counted(len(sweep.points), 'point')}, "
            f"{counted(len(sweep.chunks), 'chunk')}, "
            f"{len(sweep.jobs()):,} jobs"
        )
        resolve_name(_CHECKS[sweep.model.engine])(sweep)

    with_remedies(attempt)
