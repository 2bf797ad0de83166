"""What generated programs are made of. `{kind}` stands for an expression of that kind.

`{int_name}` is a variable, `{int_read}` may also be a loop's, `{inner_int}` may read a
comprehension's `item`, and `{0}` repeats the template's first part. A template after `?` often
fails, so most programs have few of those.
"""

import numpy as np

PRELUDE = """\
import functools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

import settled

PRIMES = np.array([2, 3, 5, 7, 11])
LEVELS = [0.5, -1.25, 3.0]
ARMS = (4, -9, 0, 2**31, 17, 1, 2, 3, 5, 8)


class Point(NamedTuple):
    count: int
    weight: float = 1.5


class Step(NamedTuple):
    along: int
    across: int = 1

    def __add__(self, other):
        return Step(self.along + other.across, self.across - other.along)

    def __rmul__(self, times):
        return Step(self.across * times, self.along)

    def __lt__(self, other):
        return self.across < other.across

    def __bool__(self):
        return bool(self.along > 0)


@dataclass(order=True)
class Task:
    due: int
    size: int = field(compare=False)


def capped(function):
    @functools.wraps(function)
    def wrapper(*given, **named):
        return min(function(*given, **named), 4)

    return wrapper


capped_abs, capped_max = capped(abs), capped(capped(max))


def twice(items):
    return sum(item % 7 for item in items) + 50 * sum(1 for _ in items)


def see(rng, whole=0, real=0.0):
    rng.emit(whole=int(whole), real=float(real))


def rough(x):
    return float(np.floor(np.clip(x, -1e6, 1e6) * 64 + 0.318) / 64)


def tame(x):
    return np.floor(np.clip(x, -1e3, 1e3) * 8) / 8


def bump(items, by=1):
    items[by % len(items)] ^= by
    return items
"""

ARGUMENTS = "rng, n, wide, w, flag, table"
PARAMS = {"n": 3, "wide": 2**31 + 5, "w": 0.75, "flag": True, "table": np.array([3, -1, 4, 0, 2])}
SIZED = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "uint64")


def listed(text):
    return [each.strip() for line in text.strip().split("\n") for each in line.split(" ¦ ")]


def by_kind(**kinds):
    return {kind: listed(text) for kind, text in kinds.items()}


WORDS = by_kind(
    digit="0 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦ 7 ¦ (-1) ¦ (-2) ¦ (-6) ¦ 31 ¦ 33 ¦ 100",
    modulus="2 ¦ 3 ¦ 7 ¦ 64 ¦ (-3) ¦ (-8) ¦ 1000003 ¦ 2**31 ¦ (2**31 + 1) ¦ 2**32 ¦ (2**61 - 1)",
    edge="""
        2**15 ¦ 46341 ¦ 2**30 ¦ (2**31 - 1) ¦ 2**31 ¦ (-(2**31)) ¦ (-(2**30)) ¦ 2**32 ¦ 2**31
        2**30 ¦ ?3037000500 ¦ ?2**53 ¦ ?(2**61 - 1) ¦ ?(-(2**61)) ¦ ?2**62 ¦ ?(2**63 - 1)
        ?(-(2**63) + 1)
    """,
    decimal="0.5 ¦ 0.1 ¦ (-2.75) ¦ 3.0 ¦ 1e-3 ¦ 1.0 ¦ 1e9 ¦ ?0.0 ¦ ?(-0.0) ¦ ?1e300 ¦ ?math.inf",
    order="< ¦ <= ¦ > ¦ >= ¦ == ¦ != ¦ < ¦ >",
    ring="+ ¦ - ¦ *",
    bits="& ¦ | ¦ ^",
    division="// ¦ %",
    extreme="min ¦ max",
    place="0 ¦ 1 ¦ 2 ¦ -1 ¦ -3",
    stride="1 ¦ 2 ¦ -1 ¦ -2 ¦ 3",
    three=":3 ¦ 1:4 ¦ 2: ¦ ::2 ¦ -3: ¦ 3:0:-1 ¦ ::-2 ¦ [4, 0, -2]",
    part=":3 ¦ 1:4 ¦ ::2 ¦ 3:0:-1",
    line="1 ¦ :, 1 ¦ 1, ::-1",
    alike="np.ascontiguousarray ¦ np.asarray ¦ np.array ¦ np.ravel ¦ np.flip ¦ np.atleast_1d",
    coin="(rng.random() < 0.5) ¦ (rng.random() < 0.8) ¦ (rng.normal() > 0.5)",
    die="int(rng.integers(6)) ¦ int(rng.integers(-4, 5)) ¦ rng.poisson(2.0) ¦ (rng.index % 7)",
    bit="int(rng.integers(2)) ¦ (rng.index % 2)",
)

LEAVES = by_kind(
    int="{int_name} ¦ {int_name} ¦ {int_name} ¦ {int_read} ¦ {int_read} ¦ {digit} ¦ {die} ¦ n",
    small="{digit} ¦ {die} ¦ ({int_read} % 9 - 4)",
    index="{place} ¦ ({int_read} % 3) ¦ ({int_read} % 6 - 3) ¦ ?{die} ¦ ?{int_read}",
    nonzero="{modulus} ¦ ({int_read} | 1) ¦ ({die} + 5) ¦ ?{int_read} ¦ ?{die}",
    float="{float_name} ¦ {float_name} ¦ {decimal} ¦ rng.random() ¦ rng.normal() ¦ w",
    positive="(abs({float_name}) + 0.5) ¦ rng.random() ¦ 2.5 ¦ ?{float_name} ¦ ?float({die})",
    bool="{bool_name} ¦ {coin} ¦ ({int_read} {order} {digit}) ¦ ({int_read} {order} {edge}) ¦ flag",
    sized="{sized_name} ¦ SIZED({die} % 100)",
    single="{single_name} ¦ np.float32(rng.random())",
    ints="{ints_name} ¦ {ints_name} ¦ PRIMES ¦ table ¦ rng.integers(-9, 9, size=5)",
    floats="{floats_name} ¦ {floats_name} ¦ rng.normal(size=5)",
    mask="({ints_name} {order} {digit}) ¦ (rng.random(5) < 0.5)",
    grid="{grid_name}",
    span="{ints_name}[{die}:]",
    step="Step({small}) ¦ Step({small}, {small})",
    list="{list_name}",
    pair="{pair_name} ¦ ({int_read}, {float_name})",
)

BRANCHES = by_kind(
    int="""
        ({int} + {int}) ¦ ({int} - {int}) ¦ ({int} * {small}) ¦ ?({int} * {int})
        ({int} {bits} {int}) ¦ ({int} {ring} {digit}) ¦ ({edge} - {bit}) ¦ ({edge} - {bit})
        (-{int}) ¦ (~{int}) ¦ (+{int}) ¦ ({int} {division} {nonzero}) ¦ ({int} {division} {nonzero})
        ({int} % {modulus}) ¦ wide ¦ ({int} >> ({int} % 70)) ¦ ({small} << ({die} % 4 + 28))
        ?({int} << ({die} * 12)) ¦ ({small} ** ({die} % 7)) ¦ ?({int} ** ({die} % 5))
        ?({small} ** ({die} % 5 + 29)) ¦ abs({int}) ¦ {extreme}({int}, {int})
        {extreme}({int}, {edge} - {bit}, {int}) ¦ ({int} & 255) ¦ ({int} if {bool} else {int})
        ({int} or {int}) ¦ ({int} and {int}) ¦ int({bool}) ¦ ({int} + {bool}) ¦ int(rough({float}))
        ?int({float}) ¦ round(rough({float})) ¦ math.floor(rough({float})) ¦ ?math.ceil({float})
        divmod({int}, {nonzero})[{bit}] ¦ pow(int({int}), int({int} % 50), int({nonzero}))
        int({sized} >> 1) ¦ int({sized} % 100) ¦ {ints}[{index}] ¦ {ints}[{index}]
        {ints}.{extreme}() ¦ {ints}.argmax() ¦ {mask}.sum() ¦ ({ints} % 1000).sum()
        (({ints} % 99) @ PRIMES) ¦ len({span}) ¦ ({span} & 63).sum() ¦ ?{span}[{index}]
        ?{span}.{extreme}() ¦ {grid}[{index}, {index}] ¦ {grid}[{index}][{index}] ¦ len({list})
        sum({list}) ¦ ?{list}[{index}] ¦ {extreme}({list}, default={int}) ¦ {list}.count({small})
        {pair}[0] ¦ {dict_name}["count"] ¦ Point({int}).count ¦ ARMS[{index}]
        ({int}, {int}, {int})[{index}] ¦ [{int}, {int}, {int}][{index}] ¦ {call}
        ({optional_name} if {0} is not None else {int}) ¦ ({optional_name} or {int}) ¦ {call}
        ?({unsure_name} + 1) ¦ ?(0+{unbound_name}) ¦ sum({inner_int} for item in {items})
        {step}.along ¦ {step}[1] ¦ capped_abs({int}) ¦ capped_max({int}, {int}) ¦ twice({items})
        twice(reversed(({int}, {int}))) ¦ {extreme}(Task({small}, 1), Task({small}, 2)).size
        sum({inner_small} for item in {items} if {inner_bool}) ¦ (lambda x, y=2: x - y)({int})
    """,
    step="""
        ({step} + {step}) ¦ (int({small}) * {step}) ¦ {extreme}({step}, {step}) ¦ ({step} or {step})
        ({step} if {bool} else {step})
    """,
    small="({int} % 9 - 4) ¦ ({int} & 7) ¦ max(min({int}, 40), -40)",
    index="({int} % 3) ¦ (-1 - {int} % 3) ¦ min(abs({small}), 2)",
    nonzero="({int} | 1) ¦ ({int} or 3) ¦ ?{int}",
    float="""
        ({float} {ring} {float}) ¦ ({float} {ring} {float}) ¦ ({float} {ring} {int}) ¦ (-{float})
        ({float} / {positive}) ¦ ({float} {division} {positive}) ¦ ({float} {division} -{positive})
        ({small} / ({small} or 7)) ¦ ?({small} / {small}) ¦ abs({float}) ¦ float({int})
        {extreme}({float}, {float}) ¦ ({float} if {bool} else {float}) ¦ ({float} * {bool})
        math.sqrt({positive}) ¦ np.sqrt({positive}) ¦ rough(math.log({positive}))
        np.floor({float}) ¦ rough(math.exp(rough({float}) % 9)) ¦ ?rough(math.exp({float}))
        rough(math.sin({float})) ¦ rough(float({positive}) ** {small})
        rough(float({positive}) ** (rough({float}) % 3)) ¦ rough(2 ** -int({small} % 5))
        math.copysign({float}, {decimal}) ¦ float({single}) ¦ ({mixed_name} + 0.5)
        {floats}[{index}] ¦ tame({floats}).sum() ¦ rough(tame({floats}).mean())
        rough(tame({floats}).std()) ¦ (tame({floats}).{extreme}() + 0.0) ¦ LEVELS[{index}]
        {pair}[1] ¦ {dict_name}["weight"] ¦ Point(weight={float}, count={int})[1] ¦ ({float} or 2.0)
        rng.uniform(-2, 3) ¦ rng.exponential(2.0) ¦ rng.normal(rough({float}) % 2, 2)
    """,
    positive="(abs({float}) + 0.25) ¦ ?{float}",
    bool="""
        ({int} {order} {int}) ¦ ({int} {order} {int}) ¦ ({float} {order} {float}) ¦ (not {bool})
        ({small} {order} {float}) ¦ ({int} {order} {int} {order} {int}) ¦ ({bool} {bits} {bool})
        ({float} {order} rng.random() {order} {float}) ¦ ({bool} and {bool}) ¦ ({bool} or {bool})
        ({bool} and {coin} or {bool}) ¦ bool({int}) ¦ (not {float}) ¦ ({sized} {order} {int})
        ({int} in (1, 2, {int})) ¦ ({small} not in {list}) ¦ {mask}.any() ¦ {mask}.all()
        bool({list}) ¦ ({optional_name} is None) ¦ ({optional_name} == {small}) ¦ ({pair} == {pair})
        ({step} > {step}) ¦ (not {step}) ¦ (Task({small}, 1) {order} Task({small}, {int}))
        {mask}[{index}] ¦ any({inner_bool} for item in {items})
        all({inner_bool} for item in {items}) ¦ math.isnan({float}) ¦ ({mixed_name} {order} {small})
        ({word_name} == "up")
    """,
    sized="""
        ({sized} {ring} {sized}) ¦ ({sized} {bits} {sized}) ¦ ({sized} * 101 + 77) ¦ (~{sized})
        (-{sized}) ¦ ({sized} << ({die} % 8 * 9)) ¦ ({sized} >> ({die} % 8 * 9)) ¦ ({sized} ** 5)
        ({sized} {division} ({sized} | 1)) ¦ ?({sized} {division} {sized}) ¦ ?({sized} + int({int}))
        ?SIZED(int({int})) ¦ ({sized} if {bool} else {sized}) ¦ {extreme}({sized}, {sized})
        abs({sized}) ¦ {ints}.astype(SIZED)[{index}] ¦ ({ints}.astype(SIZED) * {sized})[{index}]
    """,
    single="""
        ({single} {ring} {single}) ¦ ({single} {ring} {decimal}) ¦ np.float32({float})
        ({single} / 3) ¦ ({single} * int({small})) ¦ np.sqrt(abs({single}))
    """,
    ints="""
        ({ints} + {ints}) ¦ ({ints} - {int}) ¦ ({small} * {ints}) ¦ ({ints} {bits} {ints})
        (-{ints}) ¦ ({ints} {division} {nonzero}) ¦ ?({int} {division} {ints}) ¦ {ints}[::-1]
        {ints}[{ints} % 5] ¦ ?{ints}[{ints}] ¦ np.where({mask}, {ints}, {int}) ¦ np.sort({ints})
        np.cumsum({ints} % 77) ¦ np.array([{int}, {int}, 3, {int}, -1]) ¦ np.full(5, {int})
        np.arange(5) ¦ abs({ints}) ¦ np.array([{inner_int} for item in range(5)]) ¦ {grid}[{index}]
        np.maximum({ints}, {int}) ¦ ({grid} % 50).sum(axis=0) ¦ rng.permutation(5)
        {path_name}[-1] ¦ np.array({rows_name}[{index}])
        ({mask} * {int}) ¦ np.roll({ints}, {small})
    """,
    floats="""
        ({floats} {ring} {floats}) ¦ ({floats} {ring} {float}) ¦ ({ints} * {float})
        ({ints} % 9 / 4) ¦ ({floats} / {positive}) ¦ ?({float} / {ints}) ¦ np.sqrt(abs({floats}))
        ?np.sqrt({floats}) ¦ np.where({mask}, {floats}, {float})
        np.where({ints_name} != 0, 1.5 / {0}, 0.0) ¦ np.where({ints_name} != 0, 7 // {0}, 0.5)
        {floats}[::-1] ¦ np.zeros(5) ¦ rng.random(5) ¦ {floats}[{ints} % 5 - 5]
        np.cumsum(tame({floats}) + 0.0) ¦ np.array([{float}, 1, 2, {small}, 4])
    """,
    mask="""
        ({ints} {order} {ints}) ¦ ({floats} {order} {float}) ¦ ({mask} {bits} {mask}) ¦ (~{mask})
    """,
    grid="""
        ({grid} + {ints}) ¦ ({grid} {bits} {grid}) ¦ {grid}[::-1] ¦ {grid}[:, ::-1]
        {grid}[[2, 0, 0]] ¦ ({ints}[{three}][:, None] - {ints}) ¦ np.array([{ints}, {ints}, {ints}])
        {grid}.T.copy().T ¦ {grid}.T.reshape(3, 5)
    """,
    span="""
        {ints}[{small}:{small}] ¦ {ints}[{small}::{stride}] ¦ {ints}[:{int}:{stride}]
        {ints}[{mask}] ¦ {span}[1:] ¦ {span}[::-1] ¦ ({span} + {small}) ¦ {grid}[:, {index}]
        {grid}[{grid} > {small}] ¦ np.arange({die}) ¦ {grid}[1:, {small}:].ravel()
        rng.integers(9, size={die} % 4)
    """,
    list="""
        [{inner_int} for item in {items}] ¦ [{inner_int} for item in {items} if {inner_bool}]
        {list}[{small}:{small}] ¦ {list}[::-1] ¦ ({list} + [{int}])[:9] ¦ sorted({list})
        list({span}) ¦ [{int}, {int}] ¦ ([{int}] * ({die} % 4)) ¦ {list}.copy()
    """,
    pair="{pairs_name}[0] ¦ ({int}, {float}) ¦ ({pair} if {bool} else {pair})",
)
LEAVES["items"] = listed("range({die}) ¦ range(3) ¦ range(n) ¦ (4, -1, 6) ¦ {ints_name}")
BRANCHES["items"] = listed("""
    range({small} % 6) ¦ range({die}, {die}, {stride}) ¦ range({die}, 5) ¦ {span} ¦ {ints} ¦ ARMS
    range({die}, {die}, {die} or 1) ¦ range(2**31 - 3, 2**31 + {die}) ¦ {list}[:5] ¦ ({int}, {int})
    reversed(range({die})) ¦ range(-(2**31) + 2, -(2**31) - 3, -2)
""")

# What an ill-typed program has in place of a part.
MISFITS = listed("""
    None ¦ "up" ¦ rng ¦ np ¦ math.sin ¦ see ¦ (lambda: 1) ¦ ... ¦ () ¦ [] ¦ dict() ¦ (2**70) ¦ Point
    (10**400) ¦ (-(2**63)) ¦ math.nan ¦ range(4) ¦ (x for x in ARMS) ¦ zip(ARMS, ARMS) ¦ rng.tally
    rng.normal ¦ np.float32 ¦ table.dtype ¦ np.zeros(0) ¦ np.zeros((2, 2, 2)) ¦ np.array(3) ¦ True
    [[1, 2], [3]] ¦ [[1, 2], [3, 4]] ¦ [(1, 2.0)] ¦ ["a", "b"] ¦ [None, 1] ¦ LEVELS ¦ Point(1) ¦ 0
    rng.parallel(3) ¦ [table, table] ¦ (table, 1) ¦ {dict_name} ¦ {optional_name} ¦ {word_name}
    (table if {coin} else None) ¦ ({list} if {coin} else None) ¦ ({pair} if {coin} else None)
    {int} ¦ {float} ¦ {bool} ¦ {sized} ¦ {single} ¦ {ints} ¦ {floats} ¦ {mask} ¦ {grid} ¦ {span}
    {list} ¦ {pair} ¦ {int} ¦ {float} ¦ {bool} ¦ {ints} ¦ {list} ¦ np.True_ ¦ f"{{int_name}}"
""")

# How a variable of each kind starts.
STARTS = by_kind(
    int="@ = {die} ¦ @ = {die} ¦ @ = {digit} ¦ @ = {edge} - {bit} ¦ @ = rng.integers(-99, 99)",
    float="@ = rng.normal() ¦ @ = {decimal} ¦ @ = rng.random() * 9",
    bool="@ = {coin} ¦ @ = False",
    sized="@ = SIZED({die} % 100) * SIZED(113) ¦ @ = ~SIZED(0)",
    single="@ = np.float32(rng.normal())",
    mixed="@ = 0 ¦ @ = {die}",
    word='@ = "up"',
    optional="@ = None ¦ @ = {die}",
    unsure="@ = {die} if {coin} else None",
    unbound="if {coin}: @ = {die}",
    ints="@ = rng.integers(-9, 9, size=5) ¦ @ = np.arange(5) ¦ @ = table.copy()",
    floats="@ = rng.normal(size=5) ¦ @ = np.ones(5)",
    grid="@ = rng.integers(-9, 9, size=(3, 5))",
    rows="@ = [[0] * 5 for _ in range(3)] ¦ @ = [[{die}, 1, 2, 3, 4] for _ in range(6)]",
    path="@ = [rng.integers(9, size=5)]",
    pairs="@ = [({die}, 0.5)]",
    list="@ = [{die}] ¦ @ = [1, {die}, 3] ¦ @ = [0] * 6",
    pair="@ = ({die}, 0.5)",
    dict="@ = dict(count={die}, weight=0.5)",
)

STATEMENTS = listed("""
    {int_name} = {int} ¦ {int_name} = {int} ¦ {int_name} = {int} ¦ {int_name} += {small}
    {int_name} += 1 ¦ {int_name} -= {int} ¦ {int_name} *= {small} ¦ {int_name} {bits}= {int}
    {int_name} {division}= {nonzero} ¦ {int_name} = {int_name} = {int} ¦ {int_name} = {int_read}
    {int_name}, {int_name} = {1}, {0} ¦ {int_name}, {int_name} = {1}, {0} + {1}
    {int_name}, {int_name}, {int_name} = {1}, {2}, {0} ¦ {int_name}, {float_name} = {pair}
    {int_name}, *_, {int_name} = {ints} ¦ ({int_name}, _), {bool_name} = {pair}, {bool}
    {float_name} = {float} ¦ {float_name} {ring}= {float} ¦ {float_name} /= {positive}
    {bool_name} = {bool} ¦ {bool_name} {bits}= {bool} ¦ {sized_name} = {sized}
    {single_name} = {single} ¦ {sized_name} {ring}= {sized} ¦ {mixed_name} = {small}
    {mixed_name} += rough({float}) ¦ {mixed_name} = rough({float}) ¦ {mixed_name} += 1
    {word_name} = "down" if {bool} else "up" ¦ {optional_name} = {int} ¦ {optional_name} = None
    {optional_name} = {int_read} ¦ {unsure_name} = {int} if {coin} else None
    {unbound_name} = {int} ¦ {pair_name} = {pair} ¦ {dict_name}["count"] += {small}
    {dict_name}["weight"] = {float} ¦ {dict_name} = dict(weight={float}, count={int})
    see(rng, ({int_name} := {int}) - {int}) ¦ {ints_name} = {ints} + 0 ¦ {ints_name} = {ints}.copy()
    {ints_name}[{index}] = {int} ¦ {ints_name}[{index}] += {small} ¦ {ints_name} += {ints}
    {ints_name} {bits}= {int} ¦ {ints_name}[{three}] = {ints}[{three}]
    {ints_name}[{three}] -= {0}[{three}] ¦ {ints_name}[:] = {ints} ¦ {ints_name}[{mask}] = {int}
    {ints_name}[{mask}] += 1 ¦ {ints_name}[{ints} % 5] = {ints}
    {ints_name}[{small}:{small}] = {int} ¦ {ints_name}[{ints} % 5] += {small}
    bump({ints_name}, {small}) ¦ {ints_name}[{index}], {0}[{index}] = {0}[{index}], {0}[{index}]
    rng.shuffle({ints_name}) ¦ {ints_name}, {ints_name} = {1}, {0}
    {ints_name}, {ints_name} = {1} + 1, {0} - {1}
    view = {ints_name}[{three}]; view[{index}] = {int}; see(rng, view[0] ^ {0}[2])
    view = {alike}({ints_name}[{part}]); view[{index}] = {int}; see(rng, view[0] ^ {1}[2])
    grid = {grid}.copy(); view = {alike}(grid[{line}]); view ^= 1; see(rng, grid[1, 1] - view[1])
    pairs = zip(({int}, 2), (3, {int})); see(rng, len(list(pairs))); see(rng, len(list(pairs)))
    later = [{small}, 2]; made = np.array(later); later.append(0.5); see(rng, made[0], later[-1])
    view = {ints_name}; view += 1 ¦ ?{ints_name} = {ints_name} ¦ ?{ints_name} = {grid_name}[{index}]
    {ints_name}[{index}] = rough({float}) ¦ {ints_name}[:], {ints_name}[:] = {1}, {0} * 2
    {floats_name} = {floats} * 1 ¦ {floats_name} {ring}= {floats} ¦ {floats_name}[{index}] = {int}
    {floats_name}[{mask}] = {float} ¦ {floats_name}[{index}] *= {float}
    {floats_name} -= {0}[{index}] ¦ {grid_name}[{index}, {index}] = {int}
    {grid_name}[{index}] = {ints} ¦ {grid_name} ^= {grid}
    {grid_name}[:, {index}] += {ints}[{three}] ¦ {grid_name} = {grid} + 0
    {grid_name} -= {0}[{index}] ¦ {grid_name}[0], {0}[1] = {0}[1], {0}[0]
    {grid_name}[[0, 2]] = {0}[[2, 0]] ¦ {list_name}.append({int}) ¦ {list_name}.append({int})
    {list_name} = list({list}) ¦ if {list_name}: {int_name} = {0}.pop() ¦ ?{list_name}.pop({index})
    {list_name} += [{int}, {int}] ¦ if len({list_name}) > 2: {0}[{index}] = {int}
    ?{list_name}[{index}] += 1 ¦ {list_name}.sort() ¦ {list_name}.insert({small}, {int})
    {list_name}.reverse() ¦ {list_name}, {list_name} = {1}, {0} ¦ see(rng, {int})
    see(rng, {int}, {float}) ¦ see(rng, {bool}) ¦ see(rng, {int_read})
    ?assert {bool} or {coin}, "unlucky" ¦ ?if {bool} and {coin}: raise KeyError("unlucky")
    {rows_name}[{index}][{index}] = {int} ¦ {rows_name}[{index}][{index}] += {small}
    row = {rows_name}[{index}]; row[{index}] = {int} ¦ {path_name}.append({ints} + 0)
    {path_name}.append({ints_name}.copy()) ¦ {ints_name} = {0} + 1; {path_name}.append({0}.copy())
    {pairs_name}.append({pair}) ¦ {int_name}, {float_name} = {pairs_name}[-1]
""")

# How a variable of each kind is shown at the end.
SHOWN = {
    **dict.fromkeys(("int", "bool"), "see(rng, @)"),
    **dict.fromkeys(("float", "single"), "see(rng, 0, @)"),
    **dict.fromkeys(("optional", "unsure"), "see(rng, -77 if @ is None else @)"),
    **dict.fromkeys(("ints", "list"), "for each in @: see(rng, each)"),
    "mixed": "see(rng, 0, @ + 0.5)",
    "sized": "see(rng, @ >> 1, @ & 1)",
    "word": 'see(rng, @ == "up")',
    "unbound": "pass",
    "floats": "for each in @: see(rng, 0, each)",
    "grid": "for each in @.ravel(): see(rng, each)",
    **dict.fromkeys(("rows", "path"), "for each in @: see(rng, each[1] ^ each[-1])"),
    "pairs": "for each in @: see(rng, *each)",
    "pair": "see(rng, *@)",
    "dict": 'see(rng, @["count"], @["weight"])',
}
