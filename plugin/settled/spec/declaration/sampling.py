"""The ways of drawing and summing among which a model's shape and numerics version choose."""

from dataclasses import dataclass

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.forms import FORMS
from settled.spec.declaration.layout import Layout
from settled.spec.declaration.shape import Shape

# The sums of this many array components fit in registers. Part of numerics 2.
_MOST_NARROW_COMPONENTS = 8


@dataclass(frozen=True)
class Sampling:
    layout: Layout
    wide: tuple[str, ...]  # the array outputs, if they have too many components for registers
    sums_in_rounds: bool  # see rounds.hpp
    holds_batches: bool  # see held_outputs.hpp
    stream_per_sample: bool


def _takes_rounds_at_every_point(declaration: Declaration, numerics: int) -> bool:
    """Rounds change such a form's tiles, and a sweep has one layout."""
    lengths = [length for output in declaration.outputs.values() for length in output.shape]
    numbers = [length for length in lengths if isinstance(length, int)]
    may_be_wide = numbers != lengths or sum(numbers) > _MOST_NARROW_COMPONENTS
    free = declaration.kind.lanes_run_freely and not declaration.replicates
    return numerics >= 2 and may_be_wide and free


def layout_of(declaration: Declaration, numerics: int) -> Layout:
    rounds = _takes_rounds_at_every_point(declaration, numerics)
    layout = (FORMS["sample"] if rounds else declaration.kind).layout(declaration.strand)
    return layout.shared_among(declaration.replicates)


def sampling_of(declaration: Declaration, shape: Shape, numerics: int, common: bool) -> Sampling:
    """`common` is the config's common_random_numbers."""
    layout = layout_of(declaration, numerics)
    arrays = [component.name for component in shape.components if component.index is not None]
    wide = len(arrays) > _MOST_NARROW_COMPONENTS
    wide |= _takes_rounds_at_every_point(declaration, numerics)
    by_warps = wide and layout.tile_strands > 1 and not layout.replicates  # those mix strands
    return Sampling(
        layout,
        wide=tuple(dict.fromkeys(arrays)) if wide else (),
        sums_in_rounds=by_warps and numerics >= 2,
        holds_batches=by_warps and numerics == 1,
        stream_per_sample=common and numerics >= 2,
    )
