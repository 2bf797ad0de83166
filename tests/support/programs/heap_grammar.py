"""The parts of generated programs about objects and containers, which share all that they can.

`{kind}` is a value of that kind, `{kind_name}` a variable, and `{0}` the first part again. No list
is ever empty or long, and numbers stay small, so a sample raises only inside a `try`.
"""

from support.programs.grammar import by_kind, listed

PRELUDE = """\
import enum
import heapq
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

import settled

PRICES = {"arrive": 3, "leave": 5, "wait": 8}
clock = 0


class Phase(enum.Enum):
    IDLE, BUSY, DONE = 1, 2, 3


class Node:
    made, weight = 0, 1

    def __init__(self, value, items):
        self.value, self.items, self.next = value % 97, items, None

    @property
    def head(self):
        return self.items[0]

    @head.setter
    def head(self, value):
        self.items[0] = value % 97

    def step(self, by):
        self.value = (self.value + by) % 97
        return self.value

    def __add__(self, other):
        return Node(self.value + other.value, other.items)

    def __iadd__(self, by):
        self.step(by)
        return self

    def __lt__(self, other):
        return self.value < other.value

    def __getitem__(self, place):
        return self.items[place % len(self.items)]


class Leaf(Node):
    weight = 2

    def __init__(self, value, items):
        super().__init__(value + 1, items)
        self.steps = 0

    def step(self, by):
        self.steps += 1
        return super().step(2 * by) + self.steps


class Box:
    def __init__(self, held):
        self.held = held


@dataclass(order=True)
class Job:
    due: int
    log: list = field(default_factory=lambda: [0], compare=False)


class Late(Exception):
    pass


def see(rng, whole=0, real=0.0):
    rng.emit(whole=int(whole), real=float(real))


def tick(by):
    global clock
    clock = (clock + by) % 97
    return clock


def start():
    global clock
    clock = Node.made = 0


def push(items, item):
    if len(items) < 7:
        items.append(item)
    return len(items)


def poke(items, value):
    items[value % len(items)] = value % 89
    return value % 5


def at(items, place):
    return items[place % len(items)]


def first(one, other):
    return one


def late(items, value):
    items[0] = (items[0] + 1) % 97
    if value % 2:
        raise Late
    return value


def fold(items):
    total = 0
    for item in items:
        total = (31 * total + int(item) + 1) % 1000003
    return total


def stamp(items):
    "Changes what it has seen, so that another name for the same thing shows it."
    total = fold(items)
    items[0] += 1
    return total


def stamp_node(node):
    total = 0
    for _ in range(3):
        if node is not None:
            total = 3 * total + stamp(node.items) + 7 * node.step(1) + node.weight
            node = node.next
    return total


def chain(node, depth):
    while node is not None and depth > 0:
        yield node
        node, depth = node.next, depth - 1


def descend(items, depth):
    own, before = [depth, items[0]], items[-1]
    if depth > 0:
        poke(items, descend(own, depth - 1) + descend(items, depth - 2))
    return (fold(own) + before) % 97


def spread(array, depth):
    own = array + depth
    array[depth % 3] += 1
    return own if depth <= 0 else (spread(array, depth - 1) + own) % 97


def grow(value, depth):
    node = Node(value, [depth])
    if depth > 0:
        node.next = grow(value + 1, depth - 1)
    return node


def litter(rounds):
    "Makes garbage, so that the collector runs and dead blocks are used again."
    kept = Box([0])
    for turn in range(rounds):
        kept = Box([kept.held[-1] % 7 + 1] * (1 + turn % 19))
    return kept.held[0]


def counter(items):
    calls = 0

    def count(by):
        nonlocal calls
        calls += 1
        return poke(items, by) + calls

    return count


def either(choice, items):
    if choice % 4 == 0:
        return None
    if choice % 4 == 1:
        return items
    return choice % 97 if choice % 4 == 2 else ("wait", choice % 97)


def weigh(value):
    match value:
        case None:
            return 1
        case int():
            return value
        case list():
            return stamp(value) % 97
        case ("wait", count):
            return count + 2
        case Node(value=own):
            return own
    return 3
"""

# What makes each kind anew, without variables.
STARTS = by_kind(
    int="int(rng.integers(9)) ¦ int(rng.integers(50)) ¦ n ¦ 4",
    real="0.5 ¦ int(rng.integers(9)) / 4 ¦ 1",
    label='"wait" ¦ ("arrive", "leave", "wait")[rng.integers(3)]',
    phase="Phase.IDLE ¦ Phase(int(rng.integers(1, 4)))",
    ints="[1, 2] ¦ [{int}] ¦ [{int}, 5, {int}] ¦ ([0] * 3) ¦ list(range(1 + {int} % 4))",
    array="np.zeros(3, int) ¦ rng.integers(0, 9, 3) ¦ np.arange(3) ¦ np.array([{int}, 1, 2])",
    node="Node({int}, {ints}) ¦ Node({int}, {ints}) ¦ Leaf({int}, {ints})",
    maybe="None ¦ {node}",
    nodes="[{node}] ¦ [{node}, {node}] ¦ [Node(j, {ints}) for j in range(3)] ¦ ([{node}] * 2)",
    slots="([None] * 3) ¦ [None, {node}]",
    grid="[{ints}, {ints}] ¦ ([{ints}] * 2) ¦ [[j, 1] for j in range(3)]",
    arrays="[{array}, {array}] ¦ ([{array}] * 2)",
    job="Job({int}) ¦ Job({int}, {ints})",
    pair="({ints}, {array})",
    record='dict(count={int}, items={ints}) ¦ {"count": {int}, "items": {ints}}',
    table="{} ¦ {1: {int}, 2: 0} ¦ {j: j for j in {ints}} ¦ dict.fromkeys(range(7), 1)",
    index='{} ¦ {("wait", 0): {node}}',
    groups="defaultdict(list)",
    counts="Counter() ¦ Counter({ints})",
    seen="set() ¦ set({ints}) ¦ {1, {int}}",
    line="deque() ¦ deque({ints}) ¦ deque({ints}, maxlen=3)",
    agenda='[] ¦ [({int}, "wait", {node})]',
    mixed="either({int}, {ints}) ¦ None ¦ {int}",
    call="counter({ints}) ¦ {node}.step ¦ (lambda by: by + 1)",
    box="Box({array})",
)

# Other ways to come by one. Most give a second name to something that has one.
FOUND = by_kind(
    int="""
        ({int} + {int}) ¦ ({int} * 3 - {int}) ¦ at({ints}, {int}) ¦ {ints}[-1] ¦ len({ints})
        sum({ints}) ¦ poke({ints}, {int}) ¦ push({ints}, {int} % 97) ¦ descend({ints}, {int} % 4)
        {node}.value ¦ {node}.head ¦ {node}.step({int}) ¦ {node}[{int}] ¦ {node}.weight
        int({array}[{int} % 3]) ¦ int({array}.sum()) ¦ poke({array}, {int}) ¦ {job}.due
        {record}["count"] ¦ {table}.get({key}, 6) ¦ {table}.pop({key}, 2) ¦ len({table})
        {table}.setdefault({key}, {int} % 97) ¦ sum({table}.values()) ¦ {counts}[{key}]
        len({groups}[{key}]) ¦ len({seen}) ¦ sum({line}) ¦ weigh({mixed}) ¦ {call}({int} % 97)
        tick({int}) ¦ clock ¦ Node.made ¦ PRICES[{label}] ¦ {phase}.value ¦ int({bool})
        sum(each.step(1) for each in chain({maybe}, 3)) ¦ max(each.value for each in {nodes})
        litter(150) ¦ litter(400) ¦ int({real} * 4) ¦ (litter(30000) if rng.random() < 0.1 else 0)
    """,
    bool="""
        ({int} % 2 == 0) ¦ ({int} < {int}) ¦ (rng.random() < 0.5) ¦ ({node} is {maybe})
        ({node} < {node}) ¦ ({ints} is {ints}) ¦ ({ints} == {ints}) ¦ ({key} in {table})
        ({key} in {seen}) ¦ ({node} in {nodes}) ¦ isinstance({maybe}, Leaf) ¦ ({maybe} is None)
        ({label} == "wait") ¦ ({phase} is Phase.BUSY) ¦ ({job} < {job}) ¦ ({job} == {job})
        (not {line}) ¦ ({bool} and {bool}) ¦ (({label}, {key}) in {index}) ¦ ({mixed} is None)
    """,
    key="({int} % 5) ¦ ({int} % 23) ¦ 1",
    real="({real} + {int} % 3) ¦ ({int} % 8 / 4) ¦ Box({real}).held",
    label='"arrive" ¦ "leave" ¦ ({agenda_name}[0][1] if {0} else "wait")',
    phase="Phase.BUSY ¦ Phase(1 + {int} % 3) ¦ Box({phase}).held",
    ints="""
        {node}.items ¦ at({grid}, {int}) ¦ {grid}[0] ¦ {job}.log ¦ {pair}[0] ¦ {record}["items"]
        {ints}[:] ¦ {ints}[::-1] ¦ ({ints} + {ints})[:5] ¦ sorted({ints}) ¦ list({ints})
        [poke({ints_name}, j) + j for j in {ints_name}] ¦ {array}.tolist() ¦ Box({ints}).held
        ({groups}[{key}] or {ints}) ¦ ([1] + list({line}))[:5] ¦ max({grid}, key=len)
    """,
    array="""
        {pair}[1] ¦ {box}.held ¦ at({arrays}, {int}) ¦ {array}[::-1] ¦ {array}[:] ¦ {array}.copy()
        (({array} + {array}) % 97) ¦ spread({array}, {int} % 3) ¦ np.array(({ints} * 3)[:3])
    """,
    node="""
        at({nodes}, {int}) ¦ {nodes}[-1] ¦ ({node} + {node}) ¦ min({nodes}) ¦ grow({int}, {int} % 4)
        first({node}, {int}) ¦ {index}.setdefault(({label}, {key}), {node})
        next(chain({maybe}, 1), {node})
    """,
    maybe="{node}.next ¦ at({slots}, {int}) ¦ {index}.get(({label}, {key})) ¦ {node}",
    nodes="""
        sorted({nodes}) ¦ {nodes}[::-1] ¦ list(chain({node}, 3)) ¦ [{node}, *{index}.values()][:4]
    """,
    slots="[each.next for each in {nodes}]",
    grid="{grid}[:] ¦ [each.items for each in {nodes}] ¦ [row[:] for row in {grid}]",
    arrays="{arrays}[::-1] ¦ [{array} for _ in range(2)]",
    job="max({job}, {job}) ¦ Box({job}).held",
    pair="Box({pair}).held",
    record="dict({record}) ¦ {record}.copy() ¦ Box({record}).held",
    table="{table}.copy() ¦ dict({counts}) ¦ {b: a for a, b in {table}.items()}",
    index="dict({index})",
    groups="Box({groups}).held",
    counts="Counter({counts})",
    seen="set({table}) ¦ set({seen})",
    line="{line}.copy()",
    agenda="{agenda}[:]",
    mixed="{ints} ¦ {node} ¦ {label} ¦ Box({mixed}).held",
    call="(lambda by, own={ints}: poke(own, by)) ¦ Box({call}).held",
    box="first({box}, {int})",
)

# ` ;; ` is a line break.
STATEMENTS = listed("""
    {int_name} = {int} % 97 ¦ see(rng, {int}) ¦ see(rng, {int}, {real}) ¦ {node}.step({int})
    {node}.value = {int} % 97 ¦ {node}.value += {int} % 7 ¦ {node}.head = {int}
    {node}.head += {int} ¦ {node}.next = {maybe} ¦ {node}.items = {ints} ¦ {node_name} += {int}
    {node}.weight += 1 ¦ Node.made += 1 ¦ {node}.items, {node}.items = {ints}, {ints}
    {node_name}.next = {node_name} = {node} ¦ {job}.due += {int} % 7 ¦ {job}.log = {ints}
    push({ints}, {int} % 97) ¦ poke({ints}, {int}) ¦ {ints}[0] += {int} % 7 ¦ {ints}.sort()
    {ints}.reverse() ¦ if len({ints_name}) > 1: see(rng, {0}.pop(-({int} % 2)))
    if len({ints_name}) > 1: del {0}[0] ¦ {ints}[1:] = {ints}[:3] ¦ rng.shuffle({ints})
    if len({ints_name}) < 5: {0} += {ints}[:2] ¦ if len({ints_name}) < 7: {0}.insert(1, 8)
    {ints_name}, {ints_name} = {1}, {0} ¦ {ints_name}[0], {ints_name}[-1] = {1}[-1], {0}[0]
    push({nodes}, {node}) ¦ {nodes}[0] = {node} ¦ {nodes}.sort(key=lambda each: -each.head)
    if len({nodes_name}) > 1: {0}.remove({0}[-1]) ¦ {slots}[-1] = {maybe}
    push({grid}, {ints}) ¦ {grid}[0] = {ints} ¦ {grid}[-1][0] += {int} % 7 ¦ {grid}.reverse()
    {array}[{int} % 3] = {int} % 97 ¦ {array_name} += {array} % 5 ¦ {array}[:] = {array}
    {box}.held = {array} ¦ {box}.held += 1 ¦ {arrays}[-1] = {array} ¦ {arrays}[0] += 1
    {ints_name}, {array_name} = {pair} ¦ {record}["count"] += {int} % 7
    {record}["items"] = {ints} ¦ {record_name}["count"] = {int} % 97
    {table}[{key}] = {int} % 97 ¦ {table}.update({table}) ¦ {index}[{label}, {key}] = {node}
    for j in range(12): {table_name}[j] = j; {0}.pop(j - {key}, 0)
    {groups}[{key}].append({int} % 97) ¦ {groups}[{key}] = {ints} ¦ {counts}[{key}] += 1
    {counts}.update({ints}) ¦ {seen}.add({key}) ¦ {seen}.discard({key})
    {line}.append({int} % 97) ¦ {line}.appendleft({int} % 97) ¦ {line}.rotate(1)
    if {line_name}: see(rng, {0}.popleft())
    heapq.heappush({agenda}, ({int} % 5, {label}, {node}))
    if {agenda_name}: _, {label_name}, {node_name} = heapq.heappop({0})
    try: del {table}[{key}] ;; except KeyError: {statement}
    try: {int_name} = {ints}[{int} % 5] ;; except IndexError: {statement}
    try: {ints_name} = {ints}; late({ints}, {int}); {node_name} = {node} ;; except Late: {statement}
    try: see(rng, {node}.steps) ;; except AttributeError: {statement} ;; finally: {statement}
    match {phase}: ;;     case Phase.IDLE: {statement} ;;     case _: {statement}
    match {ints}: ;;     case [only]: see(rng, only) ;;     case [_, *_, last]: see(rng, last)
""")

LOOPS = listed("""
    for _ in range({int} % 4): ¦ for _ in range(2): ¦ for {int_name} in {ints}:
    for {node_name} in {nodes}: ¦ for {ints_name} in {grid}: ¦ for {array_name} in {arrays}:
    for {node_name} in chain({maybe}, 3): ¦ for {ints_name} in ({ints}, {ints}):
    for {int_name}, {node_name} in enumerate({nodes}): ¦ for {int_name} in list({table})[:3]:
    for {int_name}, {ints_name} in zip({ints}, {grid}): ¦ for {maybe_name} in {slots}:
    for {int_name} in reversed({ints}): ¦ for {record_name} in [{record}, {record}]:
""")

# A number that depends on all that can be reached from the variable `@`.
DUMPS = {
    "int": "@",
    "real": "@ * 4",
    "label": "PRICES[@]",
    "phase": "@.value",
    "ints": "stamp(@)",
    "array": "stamp(@)",
    "node": "stamp_node(@)",
    "maybe": "stamp_node(@)",
    "nodes": "fold(stamp_node(each) for each in @)",
    "slots": "fold(stamp_node(each) for each in @)",
    "grid": "fold(stamp(each) for each in @)",
    "arrays": "fold(stamp(each) for each in @)",
    "job": "@.due + stamp(@.log)",
    "pair": "stamp(@[0]) + 3 * stamp(@[1])",
    "record": '@["count"] + 3 * stamp(@["items"])',
    "table": "fold(100 * a + b for a, b in @.items())",
    "index": "fold(PRICES[a] + 9 * b + stamp_node(c) for (a, b), c in @.items())",
    "groups": "fold(a + fold(b) for a, b in @.items())",
    "counts": "fold(100 * a + b for a, b in @.items())",
    "seen": "len(@) + fold(j in @ for j in range(23))",
    "line": "fold(@)",
    "agenda": "fold(a + PRICES[b] + stamp_node(c) for a, b, c in @)",
    "mixed": "weigh(@)",
    "call": "@(1)",
    "box": "stamp(@.held)",
}
