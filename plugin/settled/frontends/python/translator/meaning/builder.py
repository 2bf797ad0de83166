"""Appends statements to the typed form, and holds what the walk knows at that place."""

import ast
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, Protocol

from ..form import (
    Allocate,
    Assign,
    Block,
    Check,
    Const,
    Fault,
    Jump,
    Operand,
    Output,
    Storage,
    Var,
    constant,
    folded,
)
from ..places import Place, Refusal, Refused, TypeEffect, Unsupported
from ..primitives import ops
from ..primitives.operation import Operation
from ..scalars import BOOL, DOUBLE, INT, Type
from .pools import Heap
from .values import Facts, ItemForm, Ref, Site, Value, Word, is_number

Variables = dict[tuple[int, str], Value]  # by scope and name
Effects = frozenset[tuple[Place | Site, str]]

# Its value is the Facts of iterators. Nothing is known of an iterator that it lacks.
ITERATORS = (-2, "an iterator")
ZERO, ONE, MINUS_ONE = Const(0, INT), Const(1, INT), Const(-1, INT)
TRUE, FALSE = Const(True, BOOL), Const(False, BOOL)
ANY_LENGTH = 2**31 - 1  # the bound of a length that has no other
OUT_OF_MEMORY = "MemoryError: a sample needs more than 64 MiB"
_MOST_STATEMENTS = 1_000_000  # with those of the attempts at a loop that were dropped


class Ended(Exception):
    """The walk has met a jump or a certain fault, so what follows cannot be reached."""


class Restart(Exception):
    """The walk has learnt something that it needed earlier. See Lessons."""

    def __init__(self, lists: frozenset[Site] = frozenset()) -> None:
        self.lists = lists

    def stays_inside(self, call: Site) -> bool:
        return bool(self.lists) and all(site[: len(call)] == call != site for site in self.lists)


class NeedsValues(Exception):
    """These parameters decide a size, so their values must be compiled in."""

    def __init__(self, names: frozenset[str]) -> None:
        self.names = names


@dataclass(frozen=True)
class ListLesson:
    form: ItemForm | None = None
    growth: tuple[tuple[Site, int | None], ...] = ()  # what each append may add; None for any


@dataclass
class Lessons:
    """What one walk leaves to the next."""

    heap: Heap = field(default_factory=Heap)
    lists: dict[Site, ListLesson] = field(default_factory=dict)  # those that change
    team: bool = False
    catches: bool = False  # it has a `try`
    effects: dict[tuple[Place, str], None] = field(default_factory=dict)  # of types, in any walk
    first_types: dict[Site, Type] = field(default_factory=dict)  # of the arrays that get names
    unordered: set[Storage] = field(default_factory=set)  # NumPy may not lay these out by rows
    corrections: set[str] = field(default_factory=set)  # that made a walk start again
    changed_in_calls: frozenset[Storage] = frozenset()  # the regions that any subroutine changes
    kept: dict[object, Any] = field(default_factory=dict)  # values that are the same in every walk


@dataclass(frozen=True)
class Options:
    precision: str = "float64"
    checked: bool = True
    max_length: int = 1024
    split: bool = True


@dataclass(frozen=True)
class Level:
    """A loop or a branch that the walk is inside."""

    trips: Operand | None = None  # of a counted loop
    steady: tuple[Value, ...] = ()  # the values of the variables that a loop does not assign


@dataclass(frozen=True)
class Edge:
    """A path that has jumped to a Join."""

    jump: Jump
    variables: Variables
    result: Value
    place: Place


Classes = frozenset[object]  # of exceptions: Python's own, or the user's


def kind_of(exception: type[BaseException], is_certain: bool = True) -> Classes:
    """For a check, if CPython certainly raises this very exception where it fails."""
    return frozenset(exception.__mro__ if is_certain else ())


@dataclass(frozen=True)
class Raised:
    classes: Classes  # all that it is an instance of
    fault: Fault  # if nothing catches it


class Catcher(Protocol):
    """The innermost `try`. See catching.py."""

    def awaits(self, classes: Classes) -> bool: ...
    def take(self, holds: Operand, raised: Raised, shown: Operand) -> None: ...


class Calling(Protocol):
    """How a meaning calls a function, whether the user's or the library's."""

    def __call__(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value: ...


class Builder:
    call: Calling
    place: Place
    model: ast.AST  # its function's

    def __init__(self, options: Options, lessons: Lessons) -> None:
        self.options, self.lessons = options, lessons
        self.real = Type(options.precision, python=True)
        self.heap, self.unordered = lessons.heap, lessons.unordered
        self.tallies: dict[str, int] = {}  # the declared ones, with their ranks
        self.begin()

    def begin(self) -> None:
        """A new walk."""
        self.block: Block = []
        self.prologue: Block = []  # makes what the whole sample shares
        self.made: dict[object, object] = {}  # by the prologue, and the subroutines
        self.refusals: tuple[Refused, ...] = ()  # of paths that the walk has given up for now
        self.unfinished: tuple[tuple[Ref, tuple[int, str]], ...] = ()  # see instances.py
        self.in_prologue = self.in_recursion = self.is_hashing = False
        self.output_lengths: dict[str, int] = {}  # that have been measured
        self.most_spelt_out = 1024  # items of a sequence
        self.variables: Variables = {ITERATORS: frozenset()}
        self.operands: tuple[Value, ...] = ()  # that unfinished expressions have evaluated
        self.changing: set[tuple[int, str]] = set()  # those that the next loop assigns
        self.open_joins: list[list[Edge]] = []  # the edges that each has so far
        self.levels: list[Level] = []
        self.site: Site = ()
        self.callers: tuple[Place, ...] | None = None  # of the function that is making a call
        self.faults: dict[Fault, int] = {}
        self.certain_fault: Fault | None = None  # the last that fails whenever it is reached
        self.corrections = {*self.lessons.corrections}  # what an earlier release could get wrong
        self.type_effects: set[TypeEffect] = set()
        self.standing_effects: Effects = frozenset()  # see widening.py
        self.widened: dict[Storage, Type] = {}  # with the type that Python gives it
        self.own_types: dict[Operand, frozenset[Type]] = {}  # in Python, of a slot's number
        self.words: dict[str, int] = {}
        self.event: dict[str, Type] = {}
        self.yielded: dict[str, Output] = {}  # a chain's outputs
        self.tally_places: dict[str, dict[Place, None]] = {}
        self.parted: dict[Storage, str] = {}  # a write to one of these needs that correction
        self.quiet = False  # about what NumPy only warns of, as under np.errstate
        self.catcher: Catcher | None = None
        self.handling: Value = None  # the exception that a bare `raise` means
        self.in_library = False
        self.in_element = False
        self.handed: Value = None  # the generator or the seed that the model is given
        self.new_scope = count().__next__
        self._emitted = 0

    @cached_property
    def is_chain(self) -> bool:
        return any(isinstance(node, ast.Yield) for node in ast.walk(self.model))

    @property
    def has_heap(self) -> bool:
        return self.heap.is_allowed and not (self.lessons.team or self.is_chain)

    @property
    def makes_on_heap(self) -> bool:
        """Whether the list, dict or array that is made here must lie there."""
        return self.has_heap and self.site in self.heap.sites

    @property
    def room(self) -> int:
        """For a length that nothing else bounds."""
        return ANY_LENGTH if self.has_heap else self.options.max_length

    def move_to_heap(self, sites: frozenset[Site]) -> None:
        """Starts again with what is made there on the heap. Returns if that cannot help."""
        if self.has_heap and (new := sites - self.heap.sites - {()}):
            self.heap.sites |= new
            raise Restart(new)

    def share_on_heap(self, sites: frozenset[Site]) -> None:
        """As `move_to_heap`, for a change to what may also be in use under another name."""
        if self.has_heap and sites - self.heap.sites - {()}:
            self.lessons.corrections.add("a change under another name")
        self.move_to_heap(sites)

    def allocate(self, words: Operand, holds_addresses: bool) -> Var:
        if not self.has_heap:
            raise Refusal(
                "a team or a chain cannot have objects, or dicts with keys that only the run knows."
            )
        self.heap.is_used = True
        made = Allocate((fitting(words),), Var(INT), self.fault(OUT_OF_MEMORY), holds_addresses)
        self.block.append(made)
        return made.target

    def fault(self, text: str) -> int:
        return self.faults.setdefault(Fault(self.place, text), len(self.faults))

    @property
    def iterators(self) -> Facts:
        known = self.variables[ITERATORS]
        assert isinstance(known, frozenset)
        return known

    @contextmanager
    def setting(self, **changes: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(before)

    def afresh(self) -> AbstractContextManager[None]:
        """For code that runs apart from the place that the walk has come to."""
        variables = {ITERATORS: frozenset[object]()}
        return self.setting(
            variables=variables,
            operands=(),
            changing=set(),
            open_joins=[],
            unfinished=(),
            catcher=None,
            handling=None,
        )

    def depends_on_type(self, effect: str) -> None:
        """Here the same number in another type could give another result."""
        nodes = (node for node in self.site if isinstance(node, ast.expr | ast.stmt))
        path = tuple((node.lineno, node.col_offset) for node in nodes)
        self.type_effects.add(TypeEffect(self.place, path, effect))

    def needs_its_type(self, effect: str) -> None:
        """Here a wider type would give another result."""
        self.lessons.effects[self.place, effect] = None
        self.standing_effects |= {(self.place, effect)}

    def number(self, value: bool | int | float) -> Const:
        kind = BOOL if isinstance(value, bool) else INT if isinstance(value, int) else self.real
        return constant(value, kind)

    def code_of(self, text: str | Word) -> Operand:
        if isinstance(text, Word):
            return text.code
        return Const(self.words.setdefault(text, len(self.words)), INT)

    def op(self, operation: Operation, *args: Operand, type: Type | None = None) -> Operand:
        """The result has the type of the last argument, unless one is given."""
        assert all(map(is_number, args))
        type = type or args[-1].type
        constants = [arg for arg in args if isinstance(arg, Const)]
        if len(constants) == len(args) and (result := folded(operation, constants, type)):
            return result
        if (shortcut := _shortcut(operation, args)) and shortcut.type == type:
            return shortcut
        self._emitted += 1
        self.heap.work += self.heap.is_used
        if self.heap.work > _MOST_STATEMENTS:
            raise Unsupported("the model would take too long to translate.")
        if self._emitted > _MOST_STATEMENTS:
            raise Refusal("the model is too large once its calls are expanded.")
        target = Var(type, params_of(*args), _guess(operation, args))
        self.block.append(Assign(tuple(map(fitting, args)), target, operation))
        return target

    def test(self, operation: Operation, *args: Operand) -> Operand:
        return self.op(operation, *args, type=BOOL)

    def both(self, a: Operand, b: Operand) -> Operand:
        return self.test(ops.BIT_AND, a, b)

    def either(self, a: Operand, b: Operand) -> Operand:
        return self.test(ops.BIT_OR, a, b)

    def bounded(self, length: Operand, most: int) -> Operand:
        """The same number, as an array's length."""
        if isinstance(length, Const):
            return length
        target = Var(INT, length.params, most)
        self.block.append(Assign((length,), target, ops.COPY))
        return target

    @property
    def is_checked(self) -> bool:
        """A `try` relies on its checks."""
        return self.options.checked or bool(self.catcher)

    def is_at(self, *kinds: type[ast.AST]) -> bool:
        """Whether the user's own code asks for the present operation, by a node of such a kind."""
        return not self.in_library and bool(self.site) and isinstance(self.site[-1], kinds)

    def insist(
        self,
        holds: Operand,
        text: str,
        value: Operand = ZERO,
        leaves: bool = True,
        raises: Classes = frozenset(),
    ) -> None:
        """Fails the sample unless the condition holds, or a `try` awaits what it `raises`."""
        if isinstance(holds, Const) and holds.value:
            return
        if isinstance(value, Const):
            clamped = max(-(2**1023), min(value.value, 2**1023))
            value = constant(value.value if value.type.is_float else clamped, DOUBLE)
        if self.catcher and self.catcher.awaits(raises):
            self.catcher.take(holds, Raised(raises, Fault(self.place, text)), value)
            return
        fault = self.fault(text)
        if isinstance(holds, Const):
            self.certain_fault = Fault(self.place, text)
        self.block.append(Check((holds, value), fault, leaves))

    def check(
        self, holds: Operand, text: str, value: Operand = ZERO, raises: Classes = frozenset()
    ) -> None:
        if self.is_checked:
            self.insist(holds, text, value, raises=raises)

    def check_float(
        self, holds: Operand, text: str, value: Operand = ZERO, raises: Classes = frozenset()
    ) -> None:
        if self.is_checked and not self.quiet:
            self.insist(holds, text, value, leaves=False, raises=raises)

    def known(self, value: Operand) -> Const | None:
        """Its value before the run, if compiling parameters in can give that."""
        if isinstance(value, Var) and value.params:
            raise NeedsValues(value.params)
        return value if isinstance(value, Const) else None


def fitting(operand: Operand) -> Operand:
    if isinstance(operand, Const) and operand.type.is_integer:
        low, high = operand.type.limits
        if not low <= operand.value <= high:
            raise Refusal("this integer needs more than 64 bits.", "Use a float.")
    return operand


def params_of(*args: Operand) -> frozenset[str] | None:
    found = [arg.params for arg in args if isinstance(arg, Var)]
    return None if None in found else frozenset[str]().union(*filter(None, found))


def _shortcut(operation: Operation, args: tuple[Operand, ...]) -> Operand | None:
    if operation is ops.SELECT and isinstance(args[0], Const):
        return args[1] if args[0].value else args[2]
    if len(args) != 2 or args[0].type.is_float:
        return None
    for given, other in (args, args[::-1]):
        if isinstance(given, Const):
            if given.value == operation.neutral:
                return other
            if given.type.is_bool and operation in (ops.BIT_AND, ops.BIT_OR):
                return other if given.value == (operation is ops.BIT_AND) else given
    return None


def _guess(operation: Operation, args: tuple[Operand, ...]) -> int | None:
    if not args[-1].type.is_integer:
        return None
    mosts = [arg.value if isinstance(arg, Const) else arg.most for arg in args]
    known = [int(most) for most in mosts if most is not None]
    if operation is ops.LESSER and known:
        return min(known)
    if operation is ops.SUBTRACT and mosts[0] is not None:
        return known[0] - (known[1] if isinstance(args[1], Const) else 0)
    if operation in (ops.FLOOR_DIVIDE, ops.CAST) and mosts[0] is not None:
        return known[0]
    if operation in (ops.ADD, ops.GREATER) and len(known) == len(args):
        return sum(known) if operation is ops.ADD else max(known)
    return None
