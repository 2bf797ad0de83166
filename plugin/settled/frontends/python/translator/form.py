"""The typed form: scalar operations, flat arrays, an arena, loops, forward jumps and calls."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from .places import Place
from .primitives.laws import Law
from .primitives.operation import Operation
from .scalars import Type


@dataclass(frozen=True, eq=False)
class Const:
    value: float  # or an int or a bool, as its type is
    type: Type

    @property
    def integer(self) -> int:
        return int(self.value)


@dataclass(eq=False)
class Var:
    """Assigned once, unless paths merge in it."""

    type: Type
    params: frozenset[str] | None = None  # if it depends on nothing but these parameters
    most: int | None = None  # a guess, for sizing arrays; of an array's length, a bound
    narrow: bool = False  # a 64-bit integer that always fits in 32
    is_bounded: bool = False  # it is certainly between zero and `most`


Operand = Const | Var


def constant(value: float, type: Type) -> Const:
    """Rounded or wrapped as the kernel would hold it. A Python integer keeps all its digits."""
    if type.dtype == "float64":
        return Const(float(value), type)
    if type.is_float:
        with np.errstate(all="ignore"):
            return Const(float(np.dtype(type.dtype).type(value)), type)
    if type.is_bool:
        return Const(bool(value), type)
    low, high = type.limits
    return Const(int(value) if type.python else (int(value) - low) % (high - low + 1) + low, type)


def folded(operation: Operation, args: list[Const], type: Type) -> Const | None:
    values = [np.dtype(a.type.dtype).type(a.value) if a.type.is_float else a.value for a in args]
    with np.errstate(all="ignore"):
        result = operation.fold(values, args[0].type, type)
    return None if result is None else constant(result, type)


@dataclass(eq=False)
class Storage:
    type: Type
    capacity: int
    parameter: str | None = None
    content: NDArray[Any] | None = None  # of a constant
    read_only: bool = False
    shared: bool = False  # by a team's threads
    version: int = 0  # counts the statements that write to it
    twins: set["Storage"] = field(default_factory=set)  # copies of what is one object in Python
    counter: "Storage | None" = None  # a list's length, which is first set where the list is made
    sites: frozenset[tuple[object, ...]] = frozenset()  # where the arrays that it holds are made

    @property
    def is_local(self) -> bool:
        return self.parameter is None and self.content is None

    @property
    def size(self) -> int:
        return self.capacity * self.type.size


@dataclass(eq=False)
class Region(Storage):
    """Words of the sample's arena that have one purpose. An offset into it is an address."""

    capacity: int = 0


@dataclass(frozen=True)
class Output:
    type: Type
    length: int | None  # of an array


@dataclass(frozen=True)
class Fault:
    place: Place
    text: str  # with {} for the check's value


@dataclass(eq=False)
class Statement:
    args: tuple[Operand, ...]

    def blocks(self) -> tuple[list["Statement"], ...]:
        return ()

    def targets(self) -> tuple[Var, ...]:
        return ()


Block = list[Statement]
S = TypeVar("S", bound=Statement)


@dataclass(eq=False)
class Definition(Statement):
    target: Var

    def targets(self) -> tuple[Var, ...]:
        return (self.target,)


@dataclass(eq=False)
class Assign(Definition):
    """Has no effect and is defined for all arguments, so it can be moved."""

    operation: Operation


@dataclass(eq=False)
class Parameter(Definition):
    name: str


@dataclass(eq=False)
class Load(Definition):
    storage: Storage


@dataclass(eq=False)
class Draw(Definition):
    law: Law


@dataclass(eq=False)
class Store(Statement):
    storage: Storage


@dataclass(eq=False)
class Allocate(Definition):
    """Gives the address of so many words of the arena, or ends the sample.

    passes/roots.py adds more arguments: the addresses that are still needed.
    """

    fault: int
    holds_addresses: bool


@dataclass(eq=False)
class Effect(Statement):
    names: tuple[str, ...] = ()


class SetOutput(Effect):
    """Its arguments are the index, if the output is an array, and the value."""


class Emit(Effect):
    """An event, with a name for each argument."""


class Tally(Effect):
    """Its arguments are the indices and the weight."""


class Yield(Effect):
    """Ends a chain's step."""


class Note(Effect):
    """Puts a number on a replay's tape."""


class Move(Effect):
    """Copies words of the arena. Its arguments are where to, where from, and how many."""


class Release(Effect):
    """Gives a call's frame back to the arena. Its arguments are the address and the size."""


class Datum(Effect):
    """Marks an item of the data of a statistic, for passes/ties.py."""


@dataclass(eq=False)
class Check(Statement):
    """Its arguments are a condition and a value for the message."""

    fault: int
    leaves: bool  # what follows relies on it; after any other, a failed sample can run on


@dataclass(eq=False)
class If(Statement):
    then: Block
    otherwise: Block

    def blocks(self) -> tuple[Block, ...]:
        return self.then, self.otherwise

    @property
    def exit(self) -> "Jump | None":
        """If all that it does is to assign and then jump, on one of its ways."""
        if bool(self.then) == bool(self.otherwise):
            return None
        *moves, last = self.then or self.otherwise
        is_plain = all(isinstance(each, Assign) for each in moves)
        return last if is_plain and isinstance(last, Jump) else None


@dataclass(eq=False)
class Loop(Statement):
    """Repeats until a jump leaves it."""

    body: Block
    trips: Operand | None  # the most, if it is counted

    def blocks(self) -> tuple[Block, ...]:
        return (self.body,)


@dataclass(eq=False)
class Label(Statement):
    pass


@dataclass(eq=False)
class Jump(Statement):
    label: Label
    moves: Block  # run first

    def blocks(self) -> tuple[Block, ...]:
        return (self.moves,)


@dataclass(eq=False)
class Parallel(Statement):
    """A team's loop. Its arguments are the count, and the term if it reduces."""

    index: Var
    body: Block
    draws: bool  # so it takes the next of the team's streams
    reduction: tuple[Literal["sum", "min", "max"], Var] | None = None
    race: int | None = None  # the fault, in a debug build, if two elements meet at an item

    def blocks(self) -> tuple[Block, ...]:
        return (self.body,)

    def targets(self) -> tuple[Var, ...]:
        return (self.index, self.reduction[1]) if self.reduction else (self.index,)


@dataclass(eq=False)
class Subroutine(Statement):
    """Runs only when it is called. Each path through it ends in a Return."""

    parameters: list[Var]
    body: Block

    def blocks(self) -> tuple[Block, ...]:
        return (self.body,)

    def targets(self) -> tuple[Var, ...]:
        return tuple(self.parameters)


@dataclass(eq=False)
class Call(Statement):
    subroutine: Subroutine
    results: tuple[Var, ...]
    fault: int  # if its frame has no room

    def targets(self) -> tuple[Var, ...]:
        return self.results


class Return(Statement):
    pass


def walk(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks():
            yield from walk(inner)


def variables(block: Block) -> dict[Var, None]:
    """In the order of their first mention."""
    return dict.fromkeys(
        operand
        for statement in walk(block)
        for operand in (*statement.targets(), *statement.args)
        if isinstance(operand, Var)
    )


def each_of(kind: type[S], block: Block) -> Iterator[S]:
    return (statement for statement in walk(block) if isinstance(statement, kind))


def rewrite(block: Block, replacement: Callable[[Statement], Block]) -> None:
    """Replaces each statement in turn, after those inside it."""
    rewritten: Block = []
    for statement in block:
        for inner in statement.blocks():
            rewrite(inner, replacement)
        rewritten += replacement(statement)
    block[:] = rewritten


def assignments_in(block: Block) -> Counter[Var]:
    return Counter(target for statement in walk(block) for target in statement.targets())


def storages(block: Block) -> list[Storage]:
    return list(dict.fromkeys(s.storage for s in walk(block) if isinstance(s, Load | Store)))


def local_storages(block: Block) -> list[Storage]:
    """Those whose room is reserved before the run."""
    return [each for each in storages(block) if each.is_local and not isinstance(each, Region)]


def uses_arena(block: Block) -> bool:
    accesses = (isinstance(each, Region) for each in storages(block))
    return any(accesses) or any(isinstance(s, Allocate | Call | Move) for s in walk(block))
