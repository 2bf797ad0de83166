"""The files that a sweep reads, any of which another rule may make."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from settled.config.points_table import read_points_table
from settled.config.schema import Config
from settled.errors import SettledError
from settled.modelling.model import model_folder, read_declaration
from settled.modelling.python_file import python_file
from settled.modelling.sources import MAIN, included_by
from settled.plan.array_names import array_file
from settled.store.folders import Folders


def _arrays_in(given: object) -> Iterator[Path]:
    if isinstance(given, dict | list):
        for item in given.values() if isinstance(given, dict) else given:
            yield from _arrays_in(item)
    elif isinstance(given, str | Path) and (file := array_file(str(given))):
        yield file.path


def _files_named(given: object) -> Iterator[Path]:
    """The strings that `prepare` may take for files."""
    if isinstance(given, dict | list):
        for item in given.values() if isinstance(given, dict) else given:
            yield from _files_named(item)
    elif isinstance(given, str | Path) and re.search(r"\.[A-Za-z]{2,8}$", str(given).strip()):
        yield Path(str(given).strip()).expanduser()


def input_stages(config: Config) -> Iterator[list[Path]]:
    """Each stage has the files that earlier ones name. Ask for it once those are up to date."""
    folder = model_folder(config.model)
    tables = [Path(config.points).expanduser()] if isinstance(config.points, str) else []
    merged = [Folders(Path(name).expanduser()).output("manifest") for name in config.merge]
    sources = [folder / MAIN]
    arrays = _arrays_in([config.params, config.sweep, config.points])
    if file := python_file(config.model):
        yield [
            file[0],
            *tables,
            *merged,
            *arrays,
            *_files_named([config.params, config.sweep, config.points]),
        ]
        with suppress(OSError):  # resolving the sweep will say what is wrong
            cells = [
                re.split(r"[,;|\t\r\n\"]", table.read_text(errors="replace")) for table in tables
            ]
            yield [*_arrays_in(cells), *_files_named(cells)]
        return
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
