"""Variants: further runs of each sample, on the same draws and at changed parameters."""

import re
from collections.abc import Mapping
from typing import Any

from settled.errors import SettledError, require_known
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.expression import VALUE_NAME, parse_formula
from settled.spec.declaration.parts import Parameter
from settled.spec.text.scalars import NUMBER

MAX_VARIANTS = 16

Changes = Mapping[str, Any]  # by parameter: a value, or a formula's text


def is_formula(parameter: Parameter, given: object) -> bool:
    is_text = isinstance(given, str) and not re.fullmatch(NUMBER, given.strip())
    return is_text and parameter.is_number and parameter.type != "bool"


def check_changes(
    variants: Mapping[str, Changes], params: Mapping[str, Parameter], place: object
) -> None:
    numeric = [name for name, parameter in params.items() if parameter.is_number]
    for variant, changes in variants.items():
        for name, given in changes.items():
            where = f"{place}: variants.{variant}"
            require_known(name, params, f"{where}: the model has no parameter `{name}`.")
            if params[name].static:
                raise SettledError(
                    f"{where}: `{name}` is static, and a C++ model's variants cannot change a "
                    "static parameter. Sweep it, or take `static` off it."
                )
            if params[name].is_number and str(given).lstrip().startswith("+"):
                raise SettledError(
                    f"{where}.{name}: `{given}` could be a step or a value. For a step, write "
                    f"`{name} {given}`; for a value, leave the + out."
                )
            try:
                if is_formula(params[name], given):
                    parse_formula(given, [], numeric)
            except ValueError as error:
                raise SettledError(f"{where}.{name}: {error}") from None


def with_variants(declaration: Declaration, variants: Mapping[str, Changes]) -> dict[str, Any]:
    """The declaration's content, in which each variant has a copy of every output."""
    content = declaration.model_dump(exclude_defaults=True)
    own = content.get("outputs", {})
    if not own:
        raise SettledError("variants: the model has no outputs to compare.")
    outputs = dict(own)
    for variant in variants:
        for name, output in own.items():
            if (dotted := f"{variant}.{name}") in outputs:
                raise SettledError(f"variants.{variant}: the model has an output `{dotted}`.")
            outputs[dotted] = output
            if weight := output.get("histogram", {}).get("weight"):
                histogram = output["histogram"] | {"weight": f"{variant}.{weight}"}
                outputs[dotted] = output | {"histogram": histogram}
    # Spaces in a formula must not draw the sweep anew.
    spelt = {
        variant: {
            name: "".join(given.split()) if is_formula(declaration.params[name], given) else given
            for name, given in changes.items()
        }
        for variant, changes in variants.items()
    }
    return content | {"outputs": outputs, "variants": spelt}


def derived_for_each(derived: Mapping[str, str], variants: list[str]) -> dict[str, str]:
    """With a copy for each variant of those quantities that compare none."""
    found: dict[str, str] = {}
    comparing: set[str] = set()
    for name, text in derived.items():
        found[name] = text
        used = VALUE_NAME.findall(text)
        # A variant would change the known mean of a control.
        if "controlled(" in text or any("." in each or each in comparing for each in used):
            comparing.add(name)
            continue
        for variant in variants:
            found[f"{variant}.{name}"] = VALUE_NAME.sub(rf"{variant}.\g<0>", text)
    return found
