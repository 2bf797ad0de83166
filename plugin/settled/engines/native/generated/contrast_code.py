"""The C++ that computes a sample's contrasts, and names their terms for the stop rule."""

from itertools import accumulate

from settled.engines.native.generated.cxx_text import block
from settled.frontends.cpp.cxx_names import cxx_name
from settled.spec.declaration.shape import Shape


def _lookup(signature: str, values: list[object]) -> str:
    cases = (f"if (number == {number}) return {value};" for number, value in enumerate(values))
    return block(f"inline {signature}(int number)", [*cases, "return 0;"])


def contrast_code(shape: Shape) -> list[str]:
    """The terms of all contrasts are numbered in one row, as their weights are."""
    contrasts = shape.contrasts.each
    terms = [term for each in contrasts for term in each.roundings.items()]
    starts = list(accumulate((len(each.roundings) for each in contrasts), initial=0))
    visits = []
    for number, contrast in enumerate(contrasts):
        value = "0.0"
        for term, name in enumerate(contrast.roundings, starts[number]):
            value = f"math::fma(weights[{term}].operand, double(out.{cxx_name(name)}), {value})"
        visits.append(f"visit({number}, {value});")
    return [
        f"constexpr int contrast_count = {len(contrasts)};",
        f"constexpr int first_contrast = {len(shape.components)};",
        _lookup("int first_term", [*starts]),
        _lookup("int term_component", [shape.first_component[name] for name, _ in terms]),
        _lookup("double term_rounding", [rounding.hex() for _, rounding in terms]),
        block(
            "template <class Visit> SETTLED_INLINE void visit_contrasts("
            "const model::Outputs& out, const Instruction* weights, Visit&& visit)",
            visits,
        ),
    ]
