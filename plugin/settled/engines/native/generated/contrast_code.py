"""The C++ that computes a sample's contrasts, and names their terms for the stop rule."""

from itertools import accumulate

from settled.engines.native.generated.cxx_text import block, constants, lookup
from settled.frontends.cpp.cxx_names import cxx_name
from settled.spec.declaration.shape import Shape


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
        *constants("int", contrast_count=len(contrasts), first_contrast=len(shape.components)),
        lookup("inline int first_term", starts),
        lookup("inline int term_component", (shape.first_component[name] for name, _ in terms)),
        lookup("inline double term_rounding", (rounding.hex() for _, rounding in terms)),
        block(
            "template <class Visit> SETTLED_INLINE void visit_contrasts("
            "const model::Outputs& out, const Instruction* weights, Visit&& visit)",
            visits,
        ),
    ]
