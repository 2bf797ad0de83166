"""Reads a Python function, as an object or from its file.

The translator is imported only by the methods that need it, since a C++ model's jobs do not.
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from settled.decorator import keys_of
from settled.frontends.front_end import Description, FrontEnd, Stored
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.frontends.python.model_file import function_file, name_of, original_of, summary_of
from settled.spec.config.schema import Config
from settled.spec.model import Model
from settled.spec.points.array_names import array_file, strings_in
from settled.spec.points.arrays import Arrays
from settled.spec.tables.rows import given_rows


def _files_in(given: object) -> Iterator[Path]:
    """Arrays, and any other string with a file's ending, which the user's code may read."""
    for text in strings_in(given):
        if file := array_file(text):
            yield file.path
        elif re.search(r"\.[A-Za-z]\w*$", text):
            yield Path(text).expanduser()


def _heading(function: Any) -> str:
    try:
        return f"{name_of(function)}{inspect.signature(function)}"
    except ValueError:  # it is written in C
        return f"{name_of(function)}(...)"


class PythonFrontEnd(FrontEnd):
    def takes(self, given: object) -> bool:
        return not isinstance(given, str) or bool(function_file(given))

    def load(self, given: object, config: Config, arrays: Arrays) -> Model:
        from settled.frontends.python.choice import model_of

        with original_of(given) as original:
            return model_of(original, config, arrays)

    def restore(self, stored: Stored, own: dict[str, Any]) -> Model:
        if stored.declaration.interpreted:
            return InterpretedModel.restored(stored, own)
        from settled.frontends.python.model import TranslatedModel

        return TranslatedModel.restored(stored, own)

    def inputs(self, config: Config) -> Iterator[list[Path]]:
        from settled.frontends.python.interpreted.signature import slots_of, table_columns

        file = function_file(config.model)
        assert file
        yield [file.path, *_files_in([config.params, config.sweep, config.points])]

        if isinstance(config.points, str):
            with original_of(config.model) as original:
                columns = table_columns(slots_of(original.given))
            yield list(_files_in(given_rows(config, columns).rows))

    def describe(self, name: str) -> Description:
        """Its signature only: the types and the outputs can depend on a config's values."""
        with original_of(name) as original:
            function = original.function
        lines = [_heading(function)]
        lines += summary_of(function).splitlines()
        if callable(prepare := (keys_of(function) or {}).get("prepare")):
            lines.append(f"prepare: {_heading(prepare)}")
        lines.append(
            "A config's values decide its types and outputs; try one with `settled check CONFIG`."
        )
        return Description(lines, {})
