"""The kernel's structs, as the host sees them. Every build checks them: see abi_check.py."""

import ctypes
from ctypes import c_char, c_double, c_int64, c_uint32, c_uint64
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from settled.frontends.cpp.cxx_names import cxx_name
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import MAX_TALLIES, MAX_TALLY_RANK, Parameter
from settled.stats.exact import DIGITS
from settled.stats.moments import AT_RUNG
from settled.stats.state import RUNG

NONE = 2**64 - 1
ANSWER_COUNT = 13  # of known_answers.hpp
MAX_RUNGS = 4 * 63 + 1
TAIL_SCRATCH_BYTES = 256 * 4 * 8
FIRST_ARENA_WORDS, ROOMY_ARENA_WORDS, LAST_ARENA_WORDS = (
    32 + extent + extent // 32 for extent in (2 << 10, 1 << 20, 32 << 20)
)  # as in heap.hpp
AMONG_ITEMS, AMONG_AXES = -1, -2  # in place of a Stray's axis

Mode = IntEnum("Mode", "draw redraw trace", start=0)
Status = IntEnum(
    "Status", "running max_samples enough_events enough_hits converged overshot different", start=0
)
Cause = IntEnum(
    "Cause",
    "none model output tally_index tally_weight max_steps max_updates task_number python "
    "tail_weight",
    start=0,
)
Op = IntEnum(
    "Op",
    "input constant mean coefficient add subtract multiply divide power sqrt exp log abs",
    start=0,
)


def _words(names: str, kind: Any = c_uint64) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class TallyShape(ctypes.Structure):
    _fields_ = [
        ("first_bin", c_uint64),
        ("extent", c_uint64 * MAX_TALLY_RANK),
        ("staged_extent", c_uint32 * MAX_TALLY_RANK),
    ]


class Mailbox(ctypes.Structure):
    _fields_ = [
        *_words("stop samples worst_target"),
        *_words("worst_excess worst_mean worst_half_width judged_samples judged_events", c_double),
        ("lagging_goal", c_uint64),
        ("lagging_hits", c_double),
        *_words("unmixed_rungs unmixed_component"),
    ]


class Span(ctypes.Structure):
    _fields_ = _words("begin end strand tiles")


class Stray(ctypes.Structure):
    _fields_ = [("array", c_uint64), *_words("axis index length", c_int64)]


class Progress(ctypes.Structure):
    _fields_ = [
        *_words("samples rungs probe_hash coarse_weights status stops_at first_fault first_lost"),
        ("_kernel_only", c_uint64 * 4),
        ("span", Span),
        ("_cursor", c_uint64 * 16),
        ("appended", c_uint64),
        ("_kernel_only_too", c_uint64 * 17),
        *_words("fault_order fault_cause fault_subject"),
        ("fault_value", c_double),
        ("fault_text", c_char * 208),
        ("abandoned", c_uint64),
        ("stray", Stray),
        *_words("fault_variant arenas arena_words wanted_arena_words"),
        ("_padding", c_uint64 * 7),
    ]


class Launch(ctypes.Structure):
    _fields_ = [
        *_words("mode key origin end pause probe_samples tally_from"),
        *_words("emit_from emit_to ordinal_from ordinal_to event_capacity earlier_events"),
        *_words("min_samples event_goal target_count hit_goal_count reading_count"),
        ("z", c_double),
        ("has_threshold", c_uint64),
        ("threshold", c_double),
        *_words("doubted_octaves yield_at_ended staged_bins staged_weighted_bins"),
        ("tallies", TallyShape * MAX_TALLIES),
        *_words("ended progress totals whole_tiles bins weighted_bins rungs"),
        *_words("targets program hit_goals tail_questions tail_bins tail_scratch readings"),
        *_words("traced events pool under_way mailbox sobol_table carried"),
    ]


class Sizes(ctypes.Structure):
    _fields_ = [
        *_words("threads shared shared_per_warp pool_per_warp pool_per_block pool_per_grid"),
        *_words("staged_weighted_bin most_chunks words_per_mark carried"),
    ]


TARGET = np.dtype(
    [(name, "u8") for name in ("first", "instructions", "output_first", "output_end")]
    + [(name, "f8") for name in ("rtol", "atol", "patience")]
)
INSTRUCTION = np.dtype([("op", "u8"), ("operand", "f8")])
HIT_GOAL = np.dtype([("component", "u8"), ("hits", "f8")])
TAIL_QUESTION = np.dtype([("table", "u8"), ("is_mean", "u8"), ("level", "f8")])
READING = np.dtype([("value", "f8"), ("half_width", "f8")])
BIN = np.dtype([("low", "u8"), ("high", "u8")])
EXTREMUM = np.dtype([("rank", "u8"), ("sample", "u8"), ("lock", "u8")])
COMPONENT_TOTALS = np.dtype(
    [
        ("shift", "f8"),
        ("nonzero", "u8"),
        ("negated_lowest", EXTREMUM),
        ("highest", EXTREMUM),
        ("power", "i8", (4, DIGITS)),
    ]
)


# C++ has no empty arrays, so each of these has at least one item.
@cache
def totals_dtype(components: int, pairs: int) -> np.dtype[Any]:
    sums = ("products", "i8", (max(pairs, 1), DIGITS))
    return np.dtype([("components", COMPONENT_TOTALS, (max(components, 1),)), sums])


@cache
def device_rung_dtype(components: int, pairs: int, replicate_columns: int) -> np.dtype[Any]:
    components, pairs = max(components, 1), max(pairs, 1)
    sums: list[Any] = [("components", AT_RUNG, (components,)), ("products", "f8", (pairs,))]
    if replicate_columns:
        sums.append(("replicates", "f8", (components, replicate_columns + 1)))
    return np.dtype([*RUNG.descr, *sums])


def _array_words(parameter: Parameter) -> str:
    return f"{5 + parameter.rank if parameter.rank > 1 else 5}u8"


def params_dtype(declaration: Declaration) -> np.dtype[Any]:
    """Its fields have their C++ names."""
    fields = [
        (cxx_name(name), _array_words(parameter) if parameter.is_array else parameter.item_type)
        for name, parameter in declaration.params.items()
        if not (parameter.static or parameter.is_text)
    ]
    return np.dtype(fields or [("_empty", "u1")], align=True)


@cache
def entry_dtype(params: np.dtype[Any], variants: int) -> np.dtype[Any]:
    return np.dtype([("launch", np.dtype(Launch)), ("params", params, (1 + variants,))], align=True)


def event_dtype(declaration: Declaration) -> np.dtype[Any]:
    return np.dtype([("sample", "u8"), *declaration.event.items()], align=True)
