"""From a capsule and the kinds of its arguments to C++."""

import ast
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from settled.calls.installed import is_installed
from settled.calls.signature.handover import Handover
from settled.errors import SettledError

from .form import Block, Fault, Output, Parameter, Storage, Var, constant, local_storages, rewrite
from .meaning.builder import Builder, Ended, Lessons, Options, Restart
from .meaning.memory import constant_array, outside_array
from .meaning.outputs import write_outputs
from .meaning.sources import samples_seed
from .meaning.values import Generator, Value
from .meaning.widening import refuse_lost_effects
from .passes.exponents import mark_tame_exponents
from .passes.jumps import thread_jumps
from .passes.lifting import hoist_checks, lift
from .passes.overlay import overlay_arrays
from .passes.pruning import after_its_moves, prune
from .passes.ranges import use_ranges
from .passes.shortcuts import compare_words, divide_freely, returned_arrays, spread_constants
from .passes.splitting import split
from .passes.thresholds import Thresholds, find_thresholds
from .passes.ties import take_out_data
from .places import Place, Refusal, Refused, TypeEffect
from .reading.capsule import OBJECTS, Source
from .scalars import Type
from .syntax.calls import Caller
from .syntax.chains import fail_at_end
from .syntax.noting import NotingCaller
from .syntax.units import Unit
from .writing.program import write_chain, write_model
from .writing.statements import FieldName, Writer
from .writing.tilted import write_tilted

_MOST_RESTARTS = 500
_MOST_THREAD_BYTES = 256 << 10  # a GPU reserves this for each of its threads


@dataclass(frozen=True)
class Argument:
    """All that the code may depend on, of one parameter's value."""

    type: Type | None  # none for a string
    shape: tuple[int, ...] | None = None
    value: Any = None  # if it is compiled in; an array's as a flat tuple
    small: bool = False


@dataclass(frozen=True)
class Translation:
    code: str
    form: str
    outputs: dict[str, Output]
    event: dict[str, Type]
    faults: list[Fault]
    tally_places: dict[str, dict[Place, None]]
    corrections: frozenset[str]  # these two are explained in Builder
    type_effects: frozenset[TypeEffect]
    thresholds: Thresholds
    uses_arena: bool = False


def _given(b: Builder, name: str, argument: Argument) -> Value:
    type, shape, value = argument.type, argument.shape, argument.value
    if type is None:
        return str(value)
    if shape is not None:
        if value is not None:
            return constant_array(np.array(value, type.dtype).reshape(shape), type)
        return outside_array(Storage(type, math.prod(shape), name, read_only=True), shape)
    if value is not None:
        return constant(value, type)
    b.block.append(Parameter((), var := Var(type, frozenset([name]), narrow=argument.small), name))
    return var


def _walk(
    b: Builder,
    sources: list[Source],
    handover: Handover | None,
    arguments: Mapping[str, Argument],
    caller: Caller,
) -> dict[str, Output]:
    model = sources[0]
    b.call, b.place, b.model = caller, model.place(model.tree), model.tree
    given = {name: _given(b, name, argument) for name, argument in arguments.items()}
    function = Unit(b, sources).function(0)
    positional = [each.arg for each in model.tree.args.posonlyargs]
    first: list[Value] = []
    if handover:
        b.handed = samples_seed(b) if handover.kind == "seed" else Generator(handover.kind)
        first, given = handover.placed(b.handed, given)
    by_place = [(function.defaults | given).get(name) for name in positional[len(first) :]]
    by_name = {name: value for name, value in given.items() if name not in positional}
    try:
        with suppress(Ended):
            result = b.call(function, *first, *by_place, **by_name)
            returns = [node for node in ast.walk(model.tree) if isinstance(node, ast.Return)]
            b.place = model.place(max(returns, key=lambda node: node.lineno, default=model.tree))
            if not b.yielded:
                empty = [each for each in returns if ast.unparse(each) in ("return", "return None")]
                return write_outputs(b, result, model.place(empty[0]) if len(empty) == 1 else None)
            fail_at_end(b)
        if b.yielded:
            return b.yielded
        if fault := b.certain_fault:
            b.place = fault.place
            raise Refusal(f"every sample fails with {fault.text}.")
        raise Refusal("this function never returns.")
    except Refusal as refusal:
        raise refusal.at(b.place) from None


def _refuse_large_arrays(body: Block, model: Source) -> None:
    own = [storage for storage in local_storages(body) if not storage.shared]
    if (size := sum(storage.size for storage in own)) > _MOST_THREAD_BYTES:
        raise Refusal(
            f"the arrays of one sample take {size >> 10:,} KiB, and a thread may have "
            f"{_MOST_THREAD_BYTES >> 10}.",
            "Use a loop in place of long arrays.",
        ).at(model.place(model.tree))


def _improve(body: Block) -> Block:
    """Gives what it has lifted out."""
    thread_jumps(body)
    lifted = lift(body)
    hoist_checks(lifted, body)
    ranges = use_ranges(lifted, body)
    divide_freely(body, ranges)
    mark_tame_exponents(lifted, body, ranges)
    compare_words(lifted, body)
    prune(lifted, body)
    return lifted


def _write(b: Builder, outputs: dict[str, Output], field_name: FieldName) -> tuple[str, str]:
    """The code and its form."""
    body, chain, team = b.block, bool(b.yielded), b.lessons.team
    lifted = _improve(body)
    lengths = {name: each.length for name, each in outputs.items()}
    returned = {} if team or chain else returned_arrays(body, lengths)
    b.corrections |= overlay_arrays(body, returned)
    writer = Writer(field_name, returned=returned, in_team=team)
    if chain:
        return write_chain(writer, lifted, body), "team_chain" if team else "chain"
    parts = split(lifted, body) if b.options.split and not team else None
    form = "team" if team else "split" if parts else "sample"
    return write_model(writer, lifted, body, parts), form


def _with_least(
    walked: Callable[[list[Source]], tuple[Builder, dict[str, Output]]], sources: list[Source]
) -> tuple[Builder, dict[str, Output]]:
    """A model gets its classes and objects only if it needs them, as they enter its identity."""
    if not (inner := sources[0].inner_sources):
        return walked(sources)
    first = None
    try:
        b, outputs = walked(sources)
        if OBJECTS not in b.corrections:
            return b, outputs
    except SettledError as error:
        first = error
    try:
        b, outputs = walked(inner)
    except Refused as error:
        if first and is_installed(error.place.file):  # a line of a package tells the user little
            raise first from None
        raise
    b.corrections.add(OBJECTS)
    return b, outputs


def translate(
    sources: list[Source],
    handover: Handover | None,
    arguments: Mapping[str, Argument],
    options: Options,
    tallies: dict[str, int],
    field_name: FieldName,
    is_traced: bool = False,
    is_tilted: bool = False,
) -> Translation:
    """Raises NeedsValues if more arguments have to be compiled in.

    Code that `is_traced` runs only on the CPU, to be compared with CPython. Code that `is_tilted`
    is a probe for rare branches.
    """

    def walked(sources: list[Source]) -> tuple[Builder, dict[str, Output]]:
        lessons = Lessons()
        for _ in range(_MOST_RESTARTS):
            b = Builder(options, lessons)
            b.tallies = tallies
            with suppress(Restart):
                caller = NotingCaller(b) if is_traced else Caller(b)
                outputs = _walk(b, sources, handover, arguments, caller)
                refuse_lost_effects(b)
                return b, outputs
        raise Refusal("the lists' types do not settle.").at(b.place)

    b, outputs = _with_least(walked, sources)
    body = b.block
    b.corrections |= take_out_data(body)
    rewrite(body, after_its_moves)
    spread_constants(body)
    prune(body)
    thresholds = find_thresholds(body)
    if is_tilted:
        code, form = write_tilted(body, list(outputs), field_name), "sample"
    else:
        code, form = _write(b, outputs, field_name)
    if not (is_traced or is_tilted):
        _refuse_large_arrays(body, sources[0])
    noted = frozenset(b.corrections), frozenset(b.type_effects), thresholds
    return Translation(code, form, outputs, b.event, list(b.faults), b.tally_places, *noted)
