"""Cases for what lies on the heap: objects, containers, recursion, globals. `!` marks a refusal."""

PRELUDE = """
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

class Body:
    kind = "body"
    charge = 0

    def __init__(self, x, mass=1):
        self.x, self.mass, self.path, self.partner = x, mass, [], None

    def move(self, step):
        self.x += step
        self.path.append(self.x)
        return self

    @property
    def moment(self):
        return self.x * self.mass

    @moment.setter
    def moment(self, value):
        self.x = value / self.mass

    @classmethod
    def at_rest(cls):
        return cls(0.0)

    @staticmethod
    def twice(x):
        return 2 * x

class Heavy(Body):
    kind = "heavy"

    def __init__(self, x):
        super().__init__(x, mass=10)
        self.moves = 0

    def move(self, step):
        self.moves += 1
        return super().move(step / 10)

class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(self.x + other.x, self.y + other.y)

    def __radd__(self, other):
        return Vector(self.x + other, self.y + other)

    def __neg__(self):
        return Vector(-self.x, -self.y)

    def __eq__(self, other):
        return (self.x, self.y) == (other.x, other.y)

    def __hash__(self):
        return hash((self.x, self.y))

    def __lt__(self, other):
        return self.x < other.x

class Deck:
    def __init__(self, n):
        self.cards = list(range(n))

    def __len__(self):
        return len(self.cards)

    def __getitem__(self, place):
        return self.cards[place]

    def __iter__(self):
        return iter(self.cards)

    def __call__(self):
        return self.cards.pop()

class Tree:
    def __init__(self, key):
        self.key, self.left, self.right = key, None, None

    def insert(self, key):
        if key < self.key:
            self.left = self.left.insert(key) if self.left else Tree(key)
        else:
            self.right = self.right.insert(key) if self.right else Tree(key)
        return self

    def height(self):
        return 1 + max(side.height() if side else 0 for side in (self.left, self.right))

class Ticket:
    issued = 0

    def __init__(self):
        Ticket.issued += 1
        self.number = Ticket.issued

@dataclass
class Job:
    due: float
    done: bool = False

    def slack(self, now):
        return self.due - now

@dataclass(order=True)
class Event:
    time: float
    log: list = field(default_factory=list, compare=False)

ORIGIN, FAR = Body(0.5), Body(9.5)
VALUES = {"A": 11, "K": 10, "7": 7}
ROUTES = [[1, 2], [3], [4, 5, 6]]
GRAPH = {node: [node + 1, 2 * node][: node % 3] for node in range(80)}
SHARED = []
LINKS = [[j / 2 for j in range(n % 4)] for n in range(600)]
BODIES = [Body(n) for n in range(400)]
LARGE = {3 * n: n for n in range(30_000)}
clock = 0.0

def tick(step):
    global clock
    clock += step

def reset():
    global clock
    clock = 0.0

def push(items, item):
    items.append(item)

def count_in(counts, key):
    counts[key] = counts.get(key, 0) + 1

def offspring(rng, depth):
    if depth == 0:
        return 1
    return 1 + sum(offspring(rng, depth - 1) for _ in range(rng.poisson(1.5)))

def is_even(n):
    return True if n == 0 else is_odd(n - 1)

def is_odd(n):
    return False if n == 0 else is_even(n - 1)

def quicksort(items):
    if len(items) < 2:
        return items
    low = [x for x in items[1:] if x < items[0]]
    return quicksort(low) + [items[0]] + quicksort([x for x in items[1:] if x >= items[0]])

def halves(x, depth):
    own = np.array([x, 2 * x])
    return own if depth == 0 else halves(x / 2, depth - 1) + own

def found(x):
    if x < 0.3:
        return None
    return (x, 2) if x < 0.6 else False

def counter(start):
    def step():
        nonlocal start
        start += 1
        return start
    return step
"""

OBJECTS = """
b = Body(u) ;; b.move(1).move(u) ;; b.x, b.path, b.moment
a = Body(u) ;; b = a ;; b.x = 5 ;; a.x, a is b, a is Body(u), a == b, a != b
b = Body(u, 4) ;; b.moment = 2 ;; b.x, Body.at_rest().x, b.twice(u), Body.twice(3)
crowd = [Heavy(v) if v > 0 else Body(v) for v in x] ;; moved = [b.move(1).x for b in crowd]
    ;; moved, [b.kind == "heavy" for b in crowd]
crowd = [Heavy(u), Body(u)]
    ;; [isinstance(b, Heavy) for b in crowd], isinstance(crowd[i - 1], (Body, int))
crowd = [Heavy(u), Body(u)] ;; crowd[i - 1].moves
a, b = Body(1), Body(2) ;; a.partner = b if u < 0.5 else None ;; b.x = u
    ;; a.partner.x if a.partner else -1
a, b = Body(1), Body(2) ;; a.charge += i ;; a.charge, b.charge, Body.charge
b = Body(1) ;; if u < 0.5: b.late = u ;; b.late
a = Body(1) ;; b = Body(2) ;; b.path = a.path ;; a.move(u) ;; b.move(3) ;; a.path
v = sum([Vector(u, 1), Vector(2, i)]) + -Vector(1, 1) ;; v.x, v.y, v == Vector(u + 1, i)
seen = {Vector(j, 1) for j in k} ;; len(seen), Vector(2, 1) in seen
[v.y for v in sorted([Vector(v, n) for n, v in enumerate(x)])], max(Vector(u, 1), Vector(0.5, 2)).y
d = Deck(5) ;; rng.shuffle(d.cards) ;; d(), len(d), d[i], sum(d), bool(d), 3 in d
jobs = [Job(v) for v in x] ;; first = jobs[0] ;; first.done = True
    ;; [j.done for j in jobs], first.slack(u), first == jobs[0]
Job(u).slack(1)
events = [Event(v) for v in x] ;; heapq.heapify(events) ;; events[0].log.append(i)
    ;; e = heapq.heappop(events) ;; e.time, e.log
crowd = [Body(v) for v in x] ;; crowd.remove(min(crowd, key=lambda b: b.x))
    ;; [b.x for b in crowd], crowd[i].x
b = Body(np.zeros(2)) ;; alias = b.x ;; b.move(x[:2]) ;; b.x = b.x + 1 ;; alias, b.x, b.path[0]
b = Body(np.array([1, 2])) ;; b.x = b.x / i if u < 0.5 else b.x ;; b.x[0] = 2.5 ;; b.x
b = Body(m.copy()) ;; b.x[1] = u ;; b.x.T.sum(axis=1), b.x.ravel()
b = Body(rng, data) ;; b.x.normal() + b.mass[1]
b = Body(1) ;; b.partner = ORIGIN if u < 0.5 else FAR ;; b.partner.moment, b.partner is ORIGIN
calls = [Body(u).move, Heavy(u).move, lambda step: Body(step + i)]
    ;; [call(1).x for call in calls], calls[i](2).x
Ticket.issued = 0 ;; [Ticket().number for _ in range(i + 1)]
match Event(u) if i == 1 else None: ;; \tcase Event(time, []): z = time ;; \tcase _: z = 0 ;; z
! Ticket().number
! ORIGIN.move(u).x
"""

LISTS = """
items = [] ;; while len(items) < 3000 * u: push(items, u)
    ;; len(items), sum(items), np.mean(items), np.median(items)
grid = [[] for _ in range(4)] ;; for j in k: grid[j].append(u * j)
    ;; [len(row) for row in grid], [sum(row) for row in grid]
grid = [[0] * 2] * 3 ;; grid[i][0] = 7 ;; np.array(grid)
grid = [[u, 1], [2, 3]] ;; row = grid[0] ;; grid[0] = grid[1] ;; grid[0][0] = 9
    ;; row, np.array(grid)
slots = [None] * 4 ;; for j in k: slots[j] = u
    ;; [s is None for s in slots], [s or 0 for s in slots]
line = deque() ;; for v in x: line.append(Body(v))
    ;; line.popleft().x, line.pop().x, len(line), line[0].x
last = deque(maxlen=2) ;; for v in x: last.append(v) ;; last.rotate(1) ;; list(last)
last = deque(x[:2], maxlen=i + 1) ;; last.appendleft(u) ;; last.extendleft([5]) ;; list(last)
last = deque(maxlen=i - 1) ;; last.appendleft(u) ;; list(last), len(last)
last = deque(x[:2], maxlen=i + 1) ;; last.insert(1, u) ;; list(last)
last = deque(x, 3).copy() ;; last.append(u) ;; list(last)
last = deque(x, 3) ;; list(last + deque([u])), list(last * 2), list(last) + [u]
items = list(range(6)) ;; del items[i] ;; del items[2:4] ;; items[:1] = [7, 8] ;; items
heap = []
    ;; for v in x: heapq.heappush(heap, (v, "arrival", Body(v)) if v > 0 else (v, "end", None))
    ;; t, what, b = heapq.heappop(heap) ;; t, b.x if what == "arrival" else -1
heap = [(1, Body(1)), (i, Body(2))] ;; heapq.heapify(heap) ;; heap[0][1].x
a = [j for j in k if j > 1] ;; a == [2, 3], a == [], a < [3], a + a == a * 2
route = ROUTES[rng.integers(3)] ;; len(route), route[-1], sum(ROUTES[i])
mixed = [u, "a", None, (1, 2)] ;; mixed.reverse() ;; mixed[i] is None, mixed[i] == "a", mixed[0][1]
a = np.zeros(3) ;; rows = [a, a] ;; rows[i - 1][0] = u ;; a, rows[1]
n = int(2000 * u) ;; draws = rng.random(n) ;; len(draws), draws.sum(), np.sort(draws)[5]
a = np.array([]) ;; while len(a) < 20 * u: a = np.append(a, u) ;; a
n = int(9 * u) + 2 ;; g = np.arange(n * n).reshape(n, n) * 1.0 ;; g[1] = 0
    ;; g.T[0], g.diagonal(), (g @ g).sum()
big = np.zeros(100_000) ;; big[k] = u ;; big.sum()
history = [] ;; while len(history) < 1e5 * u: history.append(Vector(u, u)) ;; len(history)
SHARED.append(u) ;; 0
links = LINKS[int(600 * u)] ;; len(links), sum(links)
! LINKS[i].append(1.0) ;; 0
! BODIES[i].x
! len(LARGE if u < 0.5 else VALUES)
rows = [] ;; while len(rows) < 4 * u: rows.append((len(rows), Body(u)))
    ;; places, bodies = zip(*rows) ;; np.mean(places), places == (0, 1), bodies[-1].x
at = [] ;; while len(at) < 2: at.append(i - 1) ;; m[tuple(at)]
! deque([u]) == [u]
! SHARED.append(u) ;; len(SHARED)
! route = random.choice(ROUTES) ;; route.append(1) ;; 0
"""

DICTS = """
counts = {} ;; for j in k: count_in(counts, j) ;; list(counts), list(counts.values()), 2 in counts
d = {j: j * u for j in range(40)} ;; for j in range(0, 40, i + 1): del d[j] ;; d[100] = 1
    ;; list(d), sum(d.values()), d.get(6, -1)
d = {} ;; for j in range(200): d[j] = j ;; d.pop(j - 3, None) if u < 0.5 else 0
    ;; len(d), next(iter(d))
d = {1: u} ;; d[i]
d = {(j, "a"): Body(j) for j in k} ;; d[k[0], "a"].move(u)
    ;; [b.x for (j, _), b in d.items()], (2.0, "a") in d
stats = {"wins": 0, "time": 0.0} ;; alias = stats ;; alias["wins"] += i ;; stats["time"] = u
    ;; x[stats["wins"]], list(stats.values())
people = [{"id": n, "at": v} for n, v in enumerate(x)] ;; people[i]["left"] = u
    ;; [k[p["id"]] for p in people], [p.get("left", 0) for p in people]
counts = {"S": 0, "I": 0} ;; for v in x: counts["S" if v > 0 else "I"] += 1
    ;; counts["S"], [n for _, n in counts.items()]
card = ("A", "K", "Q")[rng.integers(3)] ;; VALUES.get(card, 0), card in VALUES, VALUES[card]
c = Counter(k) ;; c[9] += 2 ;; c[7], len(c), [n for _, n in c.most_common(2)], max(c, key=c.get)
groups = defaultdict(list) ;; for j, v in zip(k, x): groups[j].append(v)
    ;; [len(g) for g in groups.values()], len(groups[8]), len(groups)
totals = defaultdict(float) ;; for j in k: totals[j % 2] += u ;; totals[0], totals[1]
d = dict.fromkeys(k, 0) ;; e = d.copy() ;; e.setdefault(5, 2) ;; e.update({1: 4})
    ;; list(e.values()), len(d)
seen = set() ;; for j in range(50): seen.add((j * i) % 17) ;; seen.discard(3)
    ;; len(seen), 3 in seen, 4 in seen
a, b = Body(1), Body(1) ;; d = {a: 1, b: 2} ;; d[a] += i ;; d[a], d[b], Body(1) in d
sum(GRAPH[int(70 * u)]), len(GRAPH)
d = {j: 0 for j in k} ;; for key in d: d[key + 10] = 1 ;; 0
d = {j: u for j in k} ;; try: z = d[2] ;; except KeyError: z = -1 ;; z
! [j for j in set(k)]
! VALUES["Q"] = 1 ;; 0
"""

CONTROL = """
offspring(rng, 4)
is_even(int(50 * u))
quicksort([v for v in rng.normal(size=12)])
t = Tree(0.0) ;; for v in rng.normal(size=15): t.insert(v) ;; t.height()
halves(u, i + 1)
seen, total = [False] * 80, 0 ;; def visit(node): ;; \tnonlocal total
    ;; \tseen[node], total = True, total + node
    ;; \t[visit(n) for n in GRAPH[node] if n < 80 and not seen[n]] ;; visit(i) ;; total, sum(seen)
r = found(u) ;; r[0] * r[1] if r else -1 if r is None else -2
total = 0 ;; for _ in range(i - 1): total = total + x ;; np.sum(total)
a, b = counter(i), counter(10) ;; a(), a(), b(), a()
reset() ;; for v in x: tick(v) ;; clock
! tick(u) ;; clock
"""
