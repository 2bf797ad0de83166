"""The typed form's statements as C++."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..form import (
    Allocate,
    Assign,
    Block,
    Check,
    Const,
    Draw,
    Effect,
    Emit,
    If,
    Jump,
    Label,
    Load,
    Loop,
    Move,
    Note,
    Operand,
    Parallel,
    Parameter,
    Region,
    Release,
    Statement,
    Storage,
    Store,
    Tally,
    Var,
    Yield,
    each_of,
    walk,
)
from ..passes.exponents import tame_condition
from ..passes.splitting import cost
from ..primitives import laws, ops
from ..primitives.operation import Passing
from ..scalars import DTYPES

FieldName = Callable[[str], str]  # in C++, of a parameter, an output, an event's field or a tally

TYPES = {x: f"{x}_t" for x in DTYPES} | {"bool": "bool", "float32": "float", "float64": "double"}
_MOST_UNROLLED_COST = 300


def is_narrow(x: Operand) -> bool:
    return x.narrow if isinstance(x, Var) else x.type.dtype == "int64" and abs(x.value) < 2**31


def type_of(x: Operand) -> str:
    return "int32_t" if is_narrow(x) else TYPES[x.type.dtype]


def literal(value: float, dtype: str) -> str:
    if dtype == "bool":
        return str(bool(value)).lower()
    if "int" in dtype:
        whole = int(value)
        return str(whole) if abs(whole) < 2**31 else f"{TYPES[dtype]}({whole % 2**64}ull)"
    if math.isfinite(value):
        return float(value).hex() + "f" * (dtype == "float32")
    special = "py::not_a_number" if math.isnan(value) else "-" * (value < 0) + "py::infinity"
    return f"{special}<{TYPES[dtype]}>"


def _types_passed(call: Assign) -> list[str | None]:
    passing, args = call.operation.passing, call.args
    if passing is Passing.AS_THEY_ARE:
        return [None] * len(args)
    if passing is Passing.AS_THE_RESULT:
        return [type_of(call.target)] * len(args)
    alike = args[1:] if passing is Passing.ALIKE_AFTER_CONDITION else args
    narrow = passing is not Passing.ALIKE_IN_FULL and all(map(is_narrow, (call.target, *alike)))
    common = "int32_t" if narrow else TYPES[alike[0].type.dtype]
    return [*[None] * (len(args) - len(alike)), *[common] * len(alike)]


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines)


@dataclass(frozen=True)
class Writer:
    field_name: FieldName
    homes: dict[Var | Storage, str] = field(default_factory=dict)  # such as `p.`
    elsewhere: dict[Label, str] = field(default_factory=dict)  # how to reach those of another part
    returned: dict[Storage, str] = field(default_factory=dict)  # with their outputs
    numbers: dict[object, int] = field(default_factory=dict)
    foreseen: tuple[Draw, ...] = ()  # normals that a CPU works out before the step
    copied: frozenset[Label] = frozenset()  # of a loop that is written twice
    yields: tuple[Statement, ...] = ()  # of a chain
    leave: str = "return;"
    race: int | None = None  # of the team's loop
    in_team: bool = False  # and outside its loops
    has_arena: bool = False

    def name(self, thing: Var | Storage | Label) -> str:
        number = self.numbers.setdefault(thing, len(self.numbers))
        return f"{type(thing).__name__.lower()}{number}{'_copy' * (thing in self.copied)}"

    def place(self, thing: Var | Storage) -> str:
        own = self.homes.get(thing, "") + self.name(thing)
        if isinstance(thing, Storage) and thing in self.returned:
            return f"py::place_of(s.out.{self.field_name(self.returned[thing])}, {own})"
        return own

    def value(self, x: Operand, type: str | None = None) -> str:
        text = literal(x.value, x.type.dtype) if isinstance(x, Const) else self.place(x)
        is_held_as_int = x in self.homes and x.type.is_bool
        typed = not (is_held_as_int if isinstance(x, Var) else x.type.is_integer)
        return text if typed and type in (None, type_of(x)) else f"{type or type_of(x)}({text})"

    def lines(self, block: Block) -> Iterator[str]:
        at = 0
        while at < len(block):
            match block[at : at + 3]:
                case [
                    Assign(operation=ops.EXP | ops.TAME_EXP) as exp,
                    Assign(operation=ops.EXP_STAYS_FINITE),
                    Check() as check,
                ]:
                    given = f"s, {self.value(exp.args[0])}, {check.fault}"
                    tame = "tame" if exp.operation is ops.TAME_EXP else "false"
                    yield f"{self.place(exp.target)} = py::checked_exp<{tame}>({given});"
                    at += 3
                case _:
                    yield from self._statement(block[at])
                    at += 1

    def _arguments(self, args: Iterable[Operand]) -> str:
        return ", ".join(map(self.value, args))

    def _operation(self, call: Assign) -> str:
        given = map(self.value, call.args, _types_passed(call))
        return call.operation.cxx.format(*given, type=type_of(call.target))

    def _item(self, access: Load | Store) -> str:
        if isinstance(region := access.storage, Region):
            number = self.numbers.setdefault(region, len(self.numbers))
            word = f"word<{number}, {TYPES[region.type.dtype]}>"
            return f"arena.{word}({self.value(access.args[0])}).value"
        return f"{self.place(access.storage)}[{self.value(access.args[0])}]"

    def _method(self, draw: Draw) -> str:
        typed = f"<{type_of(draw.target)}>" * draw.law.is_template
        return f"{draw.law.name}{typed}({self._arguments(draw.args)})"

    def _draw(self, draw: Draw) -> str:
        if draw.law is laws.INDEX:
            return "whole.index"
        if draw in self.foreseen:
            return f"py::next_normal<Foreseen>(s, arrays.normals[{self.foreseen.index(draw)}])"
        return f"s.{self._method(draw)}"

    def _effect(self, effect: Effect) -> str:
        names, args = [*map(self.field_name, effect.names)], effect.args
        match effect:
            case Note():
                return f"py::note(element, {self.value(args[0])});"
            case Yield():
                number = 1 + self.yields.index(effect)
                return f"resume = {number}; goto suspend; resume{number}:;"
            case Tally():
                return f"s.tally.{names[0]}.add({self._arguments(args)});"
            case Emit():
                fields = (f"event.{n} = {self.value(x)};" for n, x in zip(names, args, strict=True))
                return f"{{ Event event{{}}; {' '.join(fields)} s.emit(event); }}"
        index = "".join(f"[{self.value(x)}]" for x in args[:-1])
        return f"s.out.{names[0]}{index} = {self.value(args[-1])};"

    def _loop(self, loop: Loop) -> Iterator[str]:
        # Only such a loop is copied or unrolled. A chain resumes at one place.
        innermost = not any(isinstance(s, Loop | Parallel | Yield) for s in walk(loop.body))
        if innermost and (condition := tame_condition(loop.body)):
            own = frozenset(each_of(Label, loop.body))
            yield f"if ({self.value(condition)}) {{"
            yield "    constexpr bool tame = true;"
            yield from indented(replace(self, copied=own)._rounds(loop, innermost))
            yield "}"
        yield from self._rounds(loop, innermost)

    def _rounds(self, loop: Loop, innermost: bool) -> Iterator[str]:
        if loop.trips and innermost and cost(loop.body) * 4 <= _MOST_UNROLLED_COST:
            few = isinstance(loop.trips, Const) and loop.trips.value <= 16
            yield from () if few else ("SETTLED_UNROLLED_BY_FOUR",)
        yield "for (;;) {"
        if loop.trips is None:  # a NaN after a fault could keep it going
            yield f"    if (py::{'team_' * self.in_team}has_failed(s)) {self.leave}"
        yield from indented(self.lines(loop.body))
        yield "}"

    def _parallel(self, loop: Parallel) -> Iterator[str]:
        count, *term = loop.args
        opening = f"({self.value(count, 'int')}, [&](int element, Element& s)"
        yield "SETTLED_WATCHING(++w.loop;)"
        if not loop.draws:
            yield "s.spare_next_streams();"
        if loop.reduction:
            kind, result = loop.reduction
            yield f"{self.place(result)} = s.{kind}{opening} -> {type_of(result)} {{"
        else:
            yield f"s.for_each{opening} {{"
        leave = "return 0;" if term else "return;"
        inner = replace(self, leave=leave, in_team=False, race=loop.race)
        yield f"    {self.place(loop.index)} = element;"
        yield from indented(inner.lines(loop.body))
        yield from (f"    return {self.value(x)};" for x in term)
        yield "});"

    def _statement(self, statement: Statement) -> Iterator[str]:
        args, is_watched = statement.args, self.race is not None
        if is_watched and isinstance(statement, Load | Store) and statement.storage.shared:
            watch = f"w.{self.name(statement.storage)}_watch[{self.value(args[0])}]"
            given = f"s, w.loop, element, {int(isinstance(statement, Store))}, {self.race}"
            yield f"SETTLED_WATCHING({watch}.visit({given});)"
        match statement:
            case Assign():
                yield f"{self.place(statement.target)} = {self._operation(statement)};"
            case Parameter():
                yield f"{self.place(statement.target)} = given.{self.field_name(statement.name)};"
            case Load():
                item = self._item(statement)  # before the target, as names are numbered in turn
                yield f"{self.place(statement.target)} = {item};"
            case Draw():
                yield f"{self.place(statement.target)} = {self._draw(statement)};"
            case Store():
                item, value = self._item(statement), self.value(args[1])
                together = self.in_team and statement.storage.shared
                yield f"py::store_together({item}, {value});" if together else f"{item} = {value};"
            case Allocate():
                given = f"{statement.fault}, {self.value(args[0], 'int64_t')}"
                given += f", {literal(statement.holds_addresses, 'bool')}"
                given += "".join(f", {self.value(root, 'int64_t')}" for root in args[1:])
                target = self.place(statement.target)
                yield f"if (!({target} = arena.allocate(s, {given}))) {self.leave}"
            case Move() | Release():
                action = "copy" if isinstance(statement, Move) else "release"
                yield f"arena.{action}({self._arguments(args)});"
            case Effect():
                yield self._effect(statement)
            case Check((holds, shown)):
                check = f"py::check(s, {self.value(holds)}, {statement.fault}, {self.value(shown)})"
                yield f"if (!{check}) {self.leave}" if statement.leaves else f"{check};"
            case If():
                yield f"if ({self.value(args[0])}) {{"
                yield from indented(self.lines(statement.then))
                if statement.otherwise:
                    yield from ("} else {", *indented(self.lines(statement.otherwise)))
                yield "}"
            case Loop():
                yield from self._loop(statement)
            case Parallel():
                yield from self._parallel(statement)
            case Label():
                yield f"{self.name(statement)}:;"
            case Jump():
                yield self.elsewhere.get(statement.label, f"goto {self.name(statement.label)};")
