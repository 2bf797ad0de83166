"""settled models"""

import inspect
from collections.abc import Iterable
from pathlib import Path

from settled.decorator import keys_of
from settled.errors import SettledError
from settled.frontends.python.model_file import function_in, imported, python_file
from settled.frontends.python.translator.reading.libraries import without_numba
from settled.results.text.text_table import TextTable
from settled.running.progress.terminal import print_table
from settled.spec.declaration.parts import Parameter
from settled.spec.model import built_in_names, load_model


def _row(name: str, parameter: Parameter) -> list[str]:
    kind = " | ".join(parameter.choices) or parameter.type + ", static" * parameter.static
    limits = [
        f"{sign} {limit}"
        for sign, limit in (("≥", parameter.min), ("≤", parameter.max))
        if limit is not None
    ]
    default = "required" if parameter.default is None else str(parameter.default)
    return [name, kind, default, ", ".join(limits), parameter.description]


def _show_function(path: Path, name: str) -> None:
    """Its signature only: the types and the outputs can depend on a config's values."""
    with imported(path) as module:
        function = function_in(module, path, name)
    if not inspect.isfunction(function := without_numba(function)):
        raise SettledError(f"model: `{name}` in {path} is not a function.")
    print(f"{function.__name__}{inspect.signature(function)}")
    if description := inspect.getdoc(function):
        print(description.partition("\n")[0])
    if inspect.isfunction(prepare := (keys_of(function) or {}).get("prepare")):
        print(f"prepare: {prepare.__name__}{inspect.signature(prepare)}")
    print("A config's values decide its types and outputs; try one with `settled check CONFIG`.")


def list_models(only: str | None) -> None:
    if only and (file := python_file(only)):
        _show_function(*file)
        return
    for name in [only] if only else built_in_names():
        declaration = load_model(name).declaration
        print(f"{name} (form: {declaration.form}): {declaration.description}")
        parts: dict[str, Iterable[str]] = {
            "outputs": declaration.outputs,
            "derived": declaration.derived,
            "event": declaration.event,
            "tallies": declaration.tallies,
        }
        print("; ".join(f"{title}: {', '.join(names)}" for title, names in parts.items() if names))
        if declaration.params:
            rows = [_row(*item) for item in declaration.params.items()]
            print_table(TextTable(["parameter", "type", "default", "limits", ""], rows, 0))
        print()
