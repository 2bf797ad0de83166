"""What a model returns, as its named outputs."""

import re

from ..form import Const, Output, SetOutput
from ..places import Place, Refusal, UnknownLength
from ..primitives import ops
from ..scalars import INT
from . import arrays, memory
from .arithmetic import present
from .builder import Builder, Edge, fitting
from .comparisons import equal
from .dicts import snapshot
from .instances import read_attribute
from .texts import examine
from .values import (
    Class,
    Complex,
    Either,
    Index,
    Items,
    Named,
    Record,
    Ref,
    Value,
    Word,
    bound,
    described,
    fields_of,
    is_number,
)


def _form(result: Value) -> object:
    """Results of two forms cannot give the same outputs. None if it may have any."""
    if isinstance(result, Record):
        return frozenset(result.entries)
    if isinstance(result, tuple) and not isinstance(result, Items):
        return len(result), fields_of(result)
    return "number" if is_number(result) else "array" if arrays.is_array_like(result) else None


def refuse_another_form(result: Value, earlier: list[Edge]) -> None:
    """At one of the model's own `return`s."""
    for each in earlier:
        if len({_form(result), _form(each.result)} - {None}) > 1:
            raise Refusal(
                f"this returns {described(result)}, and line {each.place.line} returns "
                f"{described(each.result)}. Every `return` must give the same outputs."
            )


def _named(b: Builder, result: Value) -> list[tuple[str, Value]]:
    match result := snapshot(b, result):
        case _ if arrays.is_long_tuple(result):
            raise Refusal("the function returns a tuple whose length only the run knows.")
        case Either():
            raise Refusal(f"the function returns {described(result)}, and must keep to one form.")
        case Ref(cls=Class(fields=names)) if names:
            return [(name, read_attribute(b, result, name)) for name in names]
        case None:
            return []
        case Record():
            return [(str(name), value) for name, value in result.entries.items()]
        case Named():
            return list(zip(result.fields, result, strict=True))
        case tuple() if not isinstance(result, Items):
            return [(f"value_{place}", value) for place, value in enumerate(result)]
    return [("value", result)]


def _real_parts(b: Builder, name: str, value: Value) -> dict[str, Value]:
    examine(b, value)
    if isinstance(value, Word):
        return {f"{name}={each}": equal(b, value, each) for each in sorted(value.options)}
    if isinstance(value, Complex):
        return {f"{name}_real": value.real, f"{name}_imag": value.imag}
    return {name: value}


def _write(b: Builder, name: str, value: Value) -> Output:
    if not re.fullmatch(r"[^/\\\x00-\x1f\x7f-\x9f]+", name):
        raise Refusal(f"an output's name cannot be {name!r}.")
    remedy = "to keep the model compiled, return 0 and a flag, and derive their ratio"
    fault = f"TypeError: the output `{name}` is None; {remedy}"
    value = present(b, value, fault)
    if not is_number(value) and not arrays.is_array_like(value):
        raise Refusal(f"a kernel's output `{name}` cannot be {described(value)}.")
    if is_number(value := arrays.number_or_array(b, value)):
        b.block.append(SetOutput((fitting(value),), (name,)))
        return Output(value.type, None)
    flat = arrays.flattened(b, value)
    (length,), most = flat.shape, bound(flat.shape[0])
    is_unknown = not b.known(length) and most >= b.options.max_length
    if not (most := b.output_lengths.get(name, 0 if is_unknown else most)):
        raise (UnknownLength if is_unknown else Refusal)(
            f"the output `{name}` must have one length, above zero, in every sample.",
            "Fill np.zeros(n) in place of a list that grows.",
        )
    text = f"ValueError: the output `{name}` has {{}} items, and must have {most} in every sample"
    b.insist(b.test(ops.EQUAL, length, Const(most, INT)), text, length)

    def write(index: Index) -> None:
        b.block.append(SetOutput((*index, memory.item(b, flat, index)), (name,)))

    memory.each_index(b, (Const(most, INT),), write)
    return Output(flat.type, most)


def write_outputs(b: Builder, result: Value, gave_none: Place | None = None) -> dict[str, Output]:
    with b.setting(place=gave_none or b.place):
        result = present(b, result, "TypeError: the function gave None in place of its outputs")
    outputs: dict[str, Output] = {}
    for whole, returned in _named(b, result):
        for name, value in _real_parts(b, whole, returned).items():
            if name in outputs:
                raise Refusal(f"two outputs are called `{name}`.")
            outputs[name] = _write(b, name, value)
    return outputs
