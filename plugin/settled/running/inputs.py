"""The files that a sweep reads, any of which another rule may make."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from settled.errors import SettledError
from settled.frontends.cpp.sources import MAIN, included_by
from settled.frontends.python.model_file import function_in, imported, python_file
from settled.spec.config.schema import Config
from settled.spec.model import model_folder, read_declaration
from settled.spec.points.array_names import array_file
from settled.spec.points.arrays import Arrays
from settled.spec.tables.rows import given_rows
from settled.store.folders import Folders


def _strings_in(given: object) -> Iterator[str]:
    if isinstance(given, dict | list):
        for item in given.values() if isinstance(given, dict) else given:
            yield from _strings_in(item)
    elif isinstance(given, str | Path):
        yield str(given)


def _arrays_in(given: object) -> Iterator[Path]:
    return (file.path for file in map(array_file, _strings_in(given)) if file)


def _files_in(given: object) -> Iterator[Path]:
    """Also any other string with a file's ending, which `prepare` may read."""
    for text in _strings_in(given):
        if file := array_file(text):
            yield file.path
        elif re.search(r"\.[A-Za-z]\w*$", text):
            yield Path(text).expanduser()


def _python_rows(config: Config, path: Path, function: str) -> object:
    from settled.frontends.python.binding import Binding  # a C++ model does without the translator

    with imported(path) as module:
        columns = Binding(function_in(module, path, function), config, Arrays()).table_columns()
    return given_rows(config, columns).rows


def input_stages(config: Config) -> Iterator[list[Path]]:
    """Each stage has the files that earlier ones name. Ask for it once those are up to date."""
    tables = [Path(config.points).expanduser()] if isinstance(config.points, str) else []
    merged = [Folders(Path(name).expanduser()).output("manifest") for name in config.merge]
    values = [config.params, config.sweep, config.points]
    if file := python_file(config.model):
        yield list(dict.fromkeys([file[0], *tables, *merged, *_files_in(values)]))
        with suppress(SettledError):  # resolving the sweep will say what is wrong
            if tables:
                yield list(dict.fromkeys(_files_in(_python_rows(config, *file))))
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
        rows = given_rows(config, params).rows if tables and takes_arrays else {}
        yield list(_arrays_in([defaults, rows]))
        seen = set(sources)
        while sources := sorted({path for file in sources for path in included_by(file)} - seen):
            seen.update(sources)
            yield sources
