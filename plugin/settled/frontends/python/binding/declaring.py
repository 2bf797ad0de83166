"""What model.yaml would say of a Python model, from its decorator and its translations."""

import inspect
from functools import partial, reduce
from types import FunctionType
from typing import Any

from settled.errors import SettledError, suggestion
from settled.frontends.python.keys import Keys
from settled.frontends.python.translator.scalars import Type, joined
from settled.frontends.python.translator.translation import Translation
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import PER_POINT

_DECLARED = {
    *("description", "derived", "burn_in", "min_samples", "strand", "numerics", "tallies"),
    *("sampler", "chains", "min_length"),
}
_FORMS: dict[str, dict[str, Any]] = {
    "sample": {"form": "sample"},
    "team": {"form": "team", "min_samples": 1024},
    "chain": {"form": "chain"},
    "team_chain": {"form": "chain", "by": "team"},
}


def with_declared(inferred: dict[str, Any], declared: dict[str, Any], place: str) -> dict[str, Any]:
    for name in declared.keys() - inferred.keys():
        raise SettledError(f"{place}: the model has no `{name}`. {suggestion(name, inferred)}")
    merged = dict(inferred)
    for name, given in declared.items():
        if not isinstance(given := {"type": given} if isinstance(given, str) else given, dict):
            raise SettledError(f"{place}.{name}: must be a type's name, or a dict.")
        merged[name] = inferred[name] | given
    return merged


def _joined_types(each: list[dict[str, Type]], real: Type, what: str) -> dict[str, str]:
    for other in each:
        if other.keys() != each[0].keys():
            raise SettledError(
                f"the model's {what} are {list(each[0])} at one point, and {list(other)} at "
                "another."
            )
    types = {n: reduce(partial(joined, real=real), (one[n] for one in each)) for n in each[0]}
    # Outputs and events have no narrow integers.
    return {n: "int32" if t.is_integer and t.size < 4 else t.dtype for n, t in types.items()}


def _fields(types: dict[str, str], declared: dict[str, Any], place: str) -> dict[str, Any]:
    """The outputs, or those of an event. The decorator may make floats of them."""
    fields = with_declared({name: {"type": own} for name, own in types.items()}, declared, place)
    for name, own in types.items():
        if (wanted := fields[name]["type"]) not in (own, "float32", "float64"):
            raise SettledError(
                f"{place}.{name}: the function gives {own}, and not {wanted}. Convert the "
                "value in the function, or leave the type out."
            )
    return fields


def _form(translations: list[Translation], wanted: str | None, place: str) -> dict[str, Any]:
    forms = {found.form.replace("split", "sample") for found in translations}
    if len(forms) > 1:
        what = "yield" if len({"chain" in form for form in forms}) > 1 else "use rng.parallel"
        raise SettledError(f"the model must {what} at every point, or at none.")
    form = _FORMS[forms.pop()]
    if wanted not in (None, form["form"]):
        raise SettledError(
            f"{place}: form: a model is a team if it uses rng.parallel, and a chain if it "
            "yields. Leave it out."
        )
    return form


def declaration_of(
    function: FunctionType,
    keys: Keys,
    params: dict[str, Any],
    translations: list[Translation],
    place: str,
) -> Declaration:
    real = Type(keys.precision, python=True)
    types = [{name: each.type for name, each in found.outputs.items()} for found in translations]
    outputs = _fields(_joined_types(types, real, "outputs"), keys.outputs, f"{place}: outputs")
    for name, output in outputs.items():
        is_array, *others = {bool(found.outputs[name].length) for found in translations}
        if others:
            raise SettledError(f"the output `{name}` must be an array at every point, or at none.")
        output["shape"] = [PER_POINT] * is_array
    events = [found.event for found in translations if found.event] or [{}]
    event = _fields(_joined_types(events, real, "event's fields"), keys.event, f"{place}: event")
    if not (outputs or event or keys.tallies):
        name = function.__name__.strip("<>")
        raise SettledError(f"`{name}` returns nothing. Return a number, or a dict of them.")
    content = {
        "description": (inspect.getdoc(function) or "").partition("\n")[0],
        **_form(translations, keys.form, place),
        "params": params,
        "outputs": outputs,
        "event": {name: each["type"] for name, each in event.items()},
        **{key: getattr(keys, key) for key in _DECLARED if getattr(keys, key) is not None},
    }
    return Declaration.parse(content, place)
