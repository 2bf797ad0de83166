"""The files that a sweep reads, any of which another rule may make."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from settled.config.points_table import possible_cells, read_points_table
from settled.config.schema import Config
from settled.errors import SettledError
from settled.modelling.model import model_folder, read_declaration
from settled.modelling.python_file import python_file
from settled.modelling.sources import MAIN, included_by
from settled.plan.array_names import array_file
from settled.store.folders import Folders


def _strings_in(given: object) -> Iterator[str]:
    if isinstance(given, dict | list):
        for item in given.values() if isinstance(given, dict) else given:
            yield from _strings_in(item)
    elif isinstance(given, str | Path):
        yield str(given)


def _arrays_in(given: object) -> Iterator[Path]:
    return (file.path for file in map(array_file, _strings_in(given)) if file)


def _files_in(given: object) -> list[Path]:
    """Also any other string with a file's ending, which `prepare` may read."""
    named = (text for text in _strings_in(given) if re.search(r"\.[A-Za-z]\w*$", text))
    return [*_arrays_in(given), *(Path(text).expanduser() for text in named)]


def input_stages(config: Config) -> Iterator[list[Path]]:
    """Each stage has the files that earlier ones name. Ask for it once those are up to date."""
    tables = [Path(config.points).expanduser()] if isinstance(config.points, str) else []
    merged = [Folders(Path(name).expanduser()).output("manifest") for name in config.merge]
    values = [config.params, config.sweep, config.points]
    if file := python_file(config.model):
        yield list(dict.fromkeys([file[0], *tables, *merged, *_files_in(values)]))
        with suppress(SettledError):  # resolving the sweep will say what is wrong
            yield list(dict.fromkeys(_files_in([possible_cells(table) for table in tables])))
        return
    folder = model_folder(config.model)
    sources = [folder / MAIN]
    yield [folder / "model.yaml", *sources, *tables, *merged, *_arrays_in(values)]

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
