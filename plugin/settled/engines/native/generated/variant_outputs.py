"""The C++ that keeps the variants' outputs, which lie in one struct with the model's own."""

from collections.abc import Iterable, Iterator

from settled.engines.native.generated.cxx_text import block
from settled.frontends.cpp.cxx_names import cxx_name
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape


def _items(
    declaration: Declaration, shape: Shape, names: Iterable[str]
) -> Iterator[tuple[str, str, str]]:
    """Each name, with the loop over its items and the subscript of one."""
    for name in names:
        if declaration.outputs[name].shape:
            yield name, f"for (int _i = 0; _i < {shape.length_of(name)}; ++_i) ", "[_i]"
        else:
            yield name, "", ""


def own_assignment(declaration: Declaration, shape: Shape) -> list[str]:
    """So that a model's `s.out = {...}` leaves alone what earlier runs of the sample gave."""
    if not declaration.variants:
        return []
    copies = (
        f"{loop}{cxx_name(name)}{item} = _from.{cxx_name(name)}{item};"
        for name, loop, item in _items(declaration, shape, declaration.own_outputs)
    )
    opening = "SETTLED_INLINE Outputs& operator=(const Outputs& _from)"
    return [block(opening, [*copies, "return *this;"])]


def clearing(declaration: Declaration, shape: Shape) -> str:
    zeros = (
        f"{loop}out.{cxx_name(name)}{item} = 0;"
        for name, loop, item in _items(declaration, shape, declaration.outputs)
    )
    return block(
        "SETTLED_INLINE void clear_outputs(model::Outputs& out)",
        zeros if declaration.variants else ["out = {};"],
    )


def setting_aside(declaration: Declaration, shape: Shape) -> str:
    def moves(variant: str) -> Iterable[str]:
        for name, loop, item in _items(declaration, shape, declaration.own_outputs):
            own, aside = (f"out.{cxx_name(each)}{item}" for each in (name, f"{variant}.{name}"))
            yield f"{loop}{aside} = {own}, {own} = 0;"

    return block(
        "SETTLED_INLINE void set_outputs_aside(int variant, model::Outputs& out)",
        (
            block(f"if (variant == {number})", moves(variant))
            for number, variant in enumerate(declaration.variants, 1)
        ),
    )
