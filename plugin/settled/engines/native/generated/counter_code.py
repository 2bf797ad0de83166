"""The C++ that shows a sample's outputs to the statistics of other packages."""

from collections.abc import Sequence

from settled.engines.native.generated.cxx_text import block
from settled.frontends.cpp.cxx_names import cxx_name
from settled.spec.declaration.shape import Shape
from settled.stats.counters import Counters

_ARGUMENTS = "const settled::Block& block, const vocabulary::model::Outputs& out"


def counter_code(counters: Sequence[Counters], shape: Shape) -> list[str]:
    """Each one's code has a namespace of its own, and its config key in the compiler's messages."""
    parts, calls = [], []
    for number, each in enumerate(counters):
        own = f"Counters(block, {each.stretch(shape).start}, {each.size})"
        arguments = ", ".join([own, *(f"out.{cxx_name(name)}" for name in each.outputs)])
        parts += [
            f"namespace vocabulary::plugin{number} {{\nusing settled::Counters;",
            f'#line 1 "{each.name}"\n{each.code}',
            f"SETTLED_INLINE void _observe({_ARGUMENTS}) {{ observe({arguments}); }}\n}}",
        ]
        calls.append(f"vocabulary::plugin{number}::_observe(block, out);")
    body = block(f"SETTLED_INLINE void observe({_ARGUMENTS})", calls)
    return [*parts, f"namespace settled::declared {{\n{body}}}\n"]
