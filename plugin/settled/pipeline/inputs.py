"""The files that a sweep reads, any of which another rule may make."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from settled.config.points_table import read_points_table
from settled.config.schema import Config
from settled.errors import SettledError
from settled.modelling.model import model_folder, read_declaration
from settled.modelling.sources import MAIN, included_by
from settled.plan.array_names import array_file
from settled.store.folders import Folders


def _arrays_in(given: object) -> Iterator[Path]:
    if isinstance(given, dict | list):
        for item in given.values() if isinstance(given, dict) else given:
            yield from _arrays_in(item)
    elif isinstance(given, str | Path) and (file := array_file(str(given))):
        yield file.path


def input_stages(config: Config) -> Iterator[list[Path]]:
    """Each stage has the files that earlier ones name. Ask for it once those are up to date."""
    folder = model_folder(config.model)
    tables = [Path(config.points).expanduser()] if isinstance(config.points, str) else []
    merged = [Folders(Path(name).expanduser()).output("manifest") for name in config.merge]
    sources = [folder / MAIN]
    arrays = _arrays_in([config.params, config.sweep, config.points])
    yield [folder / "model.yaml", *sources, *tables, *merged, *arrays]

    with suppress(SettledError):  # resolving the sweep will say what is wrong
        params = read_declaration(folder).params
        defaults = [
            p.default for name, p in params.items() if name not in {*config.params, *config.sweep}
        ]
        takes_arrays = any(parameter.is_array for parameter in params.values())
        rows = [read_points_table(table, params) for table in tables if takes_arrays]
        yield list(_arrays_in([defaults, rows]))
        seen = set(sources)
        while sources := sorted({path for file in sources for path in included_by(file)} - seen):
            seen.update(sources)
            yield sources
