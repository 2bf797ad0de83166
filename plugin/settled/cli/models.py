"""settled models"""

from collections.abc import Iterable

from settled.modelling.declaration import Parameter
from settled.modelling.model import built_in_names, load_model
from settled.progress.terminal import print_table
from settled.report.text_table import TextTable


def _row(name: str, parameter: Parameter) -> list[str]:
    kind = " | ".join(parameter.choices) or parameter.type + ", static" * parameter.static
    limits = [
        f"{sign} {limit}"
        for sign, limit in (("≥", parameter.min), ("≤", parameter.max))
        if limit is not None
    ]
    default = "required" if parameter.default is None else str(parameter.default)
    return [name, kind, default, ", ".join(limits), parameter.description]


def list_models(only: str | None) -> None:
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
