"""settled models"""

from settled.frontends.cpp.front_end import built_in_names
from settled.frontends.registry import front_end_of
from settled.results.text.text_table import TextTable
from settled.running.progress.terminal import print_table
from settled.spec.declaration.parts import Parameter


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
        description = front_end_of(name).describe(name)
        print(*description.lines, sep="\n")
        if rows := [_row(*item) for item in description.params.items()]:
            print_table(TextTable(["parameter", "type", "default", "limits", ""], rows, 0))
        print()
