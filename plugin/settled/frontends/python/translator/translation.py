"""From a capsule and the kinds of its arguments to C++."""

import ast
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, cast

import numpy as np

from settled.calls.installed import is_installed
from settled.calls.signature.handover import Handover
from settled.errors import SettledError

from .form import (
    Block,
    Fault,
    Output,
    Parameter,
    Storage,
    Var,
    constant,
    local_storages,
    rewrite,
    uses_arena,
)
from .meaning.builder import Builder, Ended, Lessons, Options, Restart
from .meaning.memory import MOST_THREAD_BYTES, constant_array, outside_array
from .meaning.outputs import write_outputs
from .meaning.pools import Heap
from .meaning.sources import samples_seed
from .meaning.values import Generator, Library, Site, Value
from .passes.exponents import mark_tame_exponents
from .passes.frames import lower_calls
from .passes.jumps import thread_jumps
from .passes.lifting import hoist_checks, lift
from .passes.overlay import overlay_arrays
from .passes.pruning import after_its_moves, prune, with_subroutines
from .passes.ranges import use_ranges
from .passes.roots import note_roots
from .passes.shortcuts import compare_words, divide_freely, returned_arrays, spread_constants
from .passes.splitting import split
from .passes.thresholds import Thresholds, find_thresholds
from .passes.ties import take_out_data
from .places import Place, Refusal, Refused, TypeEffect
from .reading.capsule import OBJECTS, Source
from .reading.names import reassigned_attributes
from .scalars import Type
from .syntax.calls import Caller
from .syntax.chains import fail_at_end
from .syntax.noting import NotingCaller
from .syntax.units import Unit
from .walks import first_that_compiles, walk_until_settled
from .writing.program import write_chain, write_model
from .writing.statements import FieldName, Writer
from .writing.tilted import write_tilted

OUTPUT_LENGTHS = "the outputs' lengths"  # among the arguments, with pairs as its value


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
            array = constant_array(np.array(value, type.dtype).reshape(shape), type)
        else:
            array = outside_array(Storage(type, math.prod(shape), name, read_only=True), shape)
        return cast(Value, b.lessons.kept.setdefault(name, array))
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
    given = {n: _given(b, n, x) for n, x in arguments.items() if n != OUTPUT_LENGTHS}
    if OUTPUT_LENGTHS in arguments:
        b.output_lengths = dict(arguments[OUTPUT_LENGTHS].value)
    function = (unit := b.lessons.kept.setdefault(Unit, Unit(b, sources))).function(0)
    given |= {name: unit.value(each) for name, each in model.given.items()}
    positional = [each.arg for each in model.tree.args.posonlyargs]
    first: list[Value] = []
    if handover:
        b.handed = samples_seed(b) if handover.kind == "seed" else Generator(handover.kind)
        first, given = handover.placed(b.handed, given)
    try:
        for name in model.copied:
            given[name] = b.call(Library("toolkit.private_copy"), given[name], name)
        by_place = [(function.defaults | given).get(name) for name in positional[len(first) :]]
        by_name = {name: value for name, value in given.items() if name not in positional}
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


def _largest(arrays: list[Storage]) -> frozenset[Site]:
    """Where those are made without which the others would fit in a thread."""
    ordered = sorted(arrays, key=lambda storage: storage.size)
    totals = accumulate(storage.size for storage in ordered)
    too_many = (
        x.sites for x, total in zip(ordered, totals, strict=True) if total > MOST_THREAD_BYTES
    )
    return frozenset[Site]().union(*too_many)


def _own_bytes(body: Block) -> int:
    return sum(storage.size for storage in local_storages(body) if not storage.shared)


def _refuse_large_arrays(body: Block, model: Source) -> None:
    if (size := _own_bytes(body)) > MOST_THREAD_BYTES:
        raise Refusal(
            f"the arrays of one sample take {size >> 10:,} KiB, and a thread may have "
            f"{MOST_THREAD_BYTES >> 10}.",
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
    needs = note_roots(body)
    writer = Writer(field_name, returned=returned, in_team=team, has_arena=uses_arena(body))
    if chain:
        return write_chain(writer, lifted, body), "team_chain" if team else "chain"
    parts = split(lifted, body) if b.options.split and not team else None
    lower_calls(body, needs)
    form = "team" if team else "split" if parts else "sample"
    return write_model(writer, lifted, body, parts), form


def _finished(
    b: Builder, outputs: dict[str, Output], field_name: FieldName, is_tilted: bool
) -> Translation:
    body = b.block = with_subroutines([*b.prologue, *b.block])
    b.corrections |= take_out_data(body)
    rewrite(body, after_its_moves)
    spread_constants(body)
    prune(body)
    thresholds, arrays = find_thresholds(body), local_storages(body)
    if is_tilted:
        code, form = write_tilted(body, list(outputs), field_name), "sample"
    else:
        code, form = _write(b, outputs, field_name)
    if _own_bytes(body) > MOST_THREAD_BYTES:
        b.move_to_heap(_largest(arrays))
    noted = frozenset(b.corrections), frozenset(b.type_effects), thresholds, uses_arena(body)
    return Translation(code, form, outputs, b.event, list(b.faults), b.tally_places, *noted)


def _with_least(
    translated: Callable[[list[Source]], Translation], sources: list[Source]
) -> Translation:
    """A model gets its classes and objects only if it needs them, as they enter its identity."""
    if not (inner := sources[0].inner_sources):
        return translated(sources)
    first = None
    try:
        if OBJECTS not in (found := translated(sources)).corrections:
            return found
    except SettledError as error:
        first = error
    try:
        return _corrected(translated(inner), frozenset([OBJECTS]))
    except Refused as error:
        if first and is_installed(error.place.file):  # a line of a package tells the user little
            raise first from None
        raise


def _corrected(found: Translation, corrections: frozenset[str]) -> Translation:
    return replace(found, corrections=found.corrections | corrections)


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

    def attempt(sources: list[Source], heap: Heap) -> Translation:
        def walk(b: Builder) -> dict[str, Output]:
            return _walk(
                b, sources, handover, arguments, (NotingCaller if is_traced else Caller)(b)
            )

        heap.reassigned = reassigned_attributes(source.tree for source in sources)
        b = Builder(options, Lessons(heap))
        b.tallies = tallies
        while True:
            with suppress(Restart):
                found = _finished(b, walk_until_settled(b, walk), field_name, is_tilted)
                if not (is_traced or is_tilted):
                    _refuse_large_arrays(b.block, sources[0])
                return found

    def translated(own: list[Source]) -> Translation:
        found = first_that_compiles(partial(attempt, own))
        is_first = own is sources and not own[0].is_whole
        if found.uses_arena and is_first and not (is_traced or is_tilted):
            with suppress(Refused):  # as earlier releases did it, whose work may need a correction
                return _corrected(found, attempt(own, Heap(is_allowed=False)).corrections)
        return found

    return _with_least(translated, sources)
