"""Generates abi_check.hpp, with which a model compiles only if host and kernel lay out alike."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from settled.engines.native import abi, sobol_points
from settled.frontends.cpp.cxx_names import cxx_name
from settled.spec.declaration import tail_bins
from settled.spec.declaration.declaration import SOBOL_REPLICATES, Declaration
from settled.spec.declaration.expression import MAX_CONTROLS, MAX_DEPTH
from settled.spec.declaration.mixing import CANCELLED, FEWEST_AUTOCORRELATION_TIMES
from settled.spec.declaration.parts import MAX_TALLIES, MAX_TALLY_RANK
from settled.spec.declaration.shape import ALWAYS_STAGED_BINS, Shape
from settled.stats.estimates.with_contrasts import FEWEST_CARRIERS, FEWEST_STRADDLES, LEAST_GAIN
from settled.stats.exact import DIGITS

_PADDING = re.compile(r"_[a-z]")


def _layout(struct: str, dtype: np.dtype[Any]) -> Iterator[str]:
    yield f"sizeof({struct}) == {dtype.itemsize}"
    for name, (kind, offset, *_) in (dtype.fields or {}).items():
        if not _PADDING.match(name):
            yield f"SETTLED_OFFSET({struct}, {name}) == {offset}"
            yield f"sizeof({struct}::{name}) == {kind.itemsize}"


def _facts(declaration: Declaration, shape: Shape) -> Iterator[str]:
    counts = shape.counts
    rung = abi.device_rung_dtype(*counts, declaration.replicate_columns)
    event = abi.event_dtype(declaration)
    structs = abi.TallyShape, abi.Mailbox, abi.Span, abi.Stray, abi.Progress, abi.Launch, abi.Sizes
    dtypes = {struct.__name__: np.dtype(struct) for struct in structs} | {
        "Target": abi.TARGET,
        "Instruction": abi.INSTRUCTION,
        "HitGoal": abi.HIT_GOAL,
        "TailQuestion": abi.TAIL_QUESTION,
        "Reading": abi.READING,
        "Bin": abi.BIN,
        "Extremum": abi.EXTREMUM,
        "ComponentTotals": abi.COMPONENT_TOTALS,
        "Totals": abi.totals_dtype(*counts),
        "Rung": rung,
        "RungComponent": rung["components"].base,
        "Entry": abi.entry_dtype(abi.params_dtype(declaration), len(declaration.variants)),
        "model::Params": abi.params_dtype(declaration),
    }
    for struct, dtype in dtypes.items():
        yield from _layout(struct, dtype)
    for name, (_, offset, *_) in list((event.fields or {}).items())[1:]:
        yield f"SETTLED_OFFSET(EventRecord, event.{cxx_name(name)}) == {offset}"
    yield f"!declared::has_event || sizeof(EventRecord) == {event.itemsize}"
    for enum in (abi.Mode, abi.Status, abi.Cause, abi.Op):
        yield from (f"u64({enum.__name__}::{member.name}) == {member.value}" for member in enum)
    yield f"max_tallies == {MAX_TALLIES} && max_tally_rank == {MAX_TALLY_RANK}"
    yield f"Stray::among_items == {abi.AMONG_ITEMS} && Stray::among_axes == {abi.AMONG_AXES}"
    yield f"8 * tail_slices * tail_slice_sums == {abi.TAIL_SCRATCH_BYTES}"
    yield f"tail_side_slots == {tail_bins.SIDE_SLOTS} && tail_octaves == {tail_bins.OCTAVES}"
    yield f"tail_weight_words == {tail_bins.WEIGHT_WORDS}"
    yield f"tail_unit_bits == {tail_bins.UNIT_BITS}"
    yield f"sobol_dimensions == {sobol_points.DIMENSIONS} && sobol_replicates == {SOBOL_REPLICATES}"
    yield f"sobol_index_bytes == {sobol_points.INDEX_BYTES} && max_controls == {MAX_CONTROLS}"
    yield f"fewest_autocorrelation_times == {FEWEST_AUTOCORRELATION_TIMES}"
    yield f"cancelled == {CANCELLED}"
    yield f"fewest_straddles == {FEWEST_STRADDLES} && least_gain == {LEAST_GAIN}"
    yield f"fewest_carriers == {FEWEST_CARRIERS}"
    yield f"known_answer_count == {abi.ANSWER_COUNT}"
    yield f"always_staged_bins == {ALWAYS_STAGED_BINS}"
    yield f"max_stack_depth == {MAX_DEPTH} && ExactSum::digit_count == {DIGITS}"


def generate_abi_check(declaration: Declaration, shape: Shape) -> str:
    asserts = (
        f'static_assert({fact}, "the host expects {fact}");' for fact in _facts(declaration, shape)
    )
    return "\n".join(["namespace settled {", *asserts, "}\n"])
