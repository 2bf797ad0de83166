"""Cases for the finer points of containers, copies and iterators. `!` marks a refusal."""

PRELUDE = """
import copy, queue, types
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass

ODD, LOW = {1, 3, 5}, frozenset([1, 2])
STOCK = Counter({1: 2, 2: 1})
START = {"cash": [1, 2], "age": 30}
Point = collections.namedtuple("Point", "x y")

class Agent:
    __slots__ = ("wealth", "friends", "mood")

    def __init__(self, wealth):
        self.wealth, self.friends = wealth, []

@dataclass
class Plan:
    rate: float
    years: int = 2

class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if self.n == 0:
            raise StopIteration
        self.n -= 1
        return self.n

class Unequal:
    def __eq__(self, other):
        return False

class Squares:
    def __getitem__(self, n):
        return [0, 1, 4][n]

class Clock:
    def __init__(self):
        self.events, self.order, self.total = [], itertools.count(), 0

    def at(self, t, action, *given):
        heapq.heappush(self.events, (t, next(self.order), action, given))

    def arrive(self, n):
        if n:
            self.at(n, self.leave, n, Agent(n / 2))
            self.at(n, self.arrive, n - 1)

    def leave(self, n, who):
        self.total = 2 * self.total + n * who.wealth

@functools.cache
def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)

@functools.lru_cache(maxsize=9)
def noise(n):
    return random.random() * n

def arrivals(rng, rate):
    t = 0
    while True:
        t += rng.exponential(rate)
        yield t

def phases(n):
    yield -1
    for j in range(n):
        if j == 1:
            continue
        if j % 2:
            yield from [j, j]
        else:
            yield 10 * j
"""

SETS = """
a, b = set(k), {i, 4} ;; sorted(a | b), sorted(a & b), sorted(a - b), sorted(a ^ b)
a = b = set(k) ;; a |= {7} ;; a -= {i} ;; a ^= {3, 8} ;; a &= {2, 3, 7, 8} ;; sorted(b)
a = set(k) ;; sorted(a.union([9], [i]).difference([2]).intersection(range(9), ODD))
a = set(k)
    ;; a == {1, 2, 3}, a != ODD, a <= ODD, a > {i}, a.issubset([1, 2]), a.isdisjoint([i]), a == [1]
a = b = LOW ;; a |= {i + 1} ;; len(a), len(b), isinstance(a, set)
edges = {frozenset((j, i)) for j in k} ;; len(edges), frozenset([2, 1]) in edges, LOW in edges
d = {j: u for j in k} ;; sorted(d.keys() - {i}), d.keys() == ODD, {1: 0, 2: 0}.keys() == {i, 1}
a = set(k)
    ;; min(a), max(j * u for j in a), sum(a), sum(1 for j in a if j in ODD), any(j > 2 for j in a)
a = set(k) ;; len(list(a)), sorted([j % 2 for j in a]), len({n for j in a for n in (j - 1, j + 1)})
a, b, n = set(k), set(), 0 ;; for j in a: ;; \tif j in ODD: continue ;; \tb.add(j // 2) ;; \tn += j
    ;; sorted(b), n
! sum(j * u for j in set(k))
! max(set(k), key=lambda j: j % 2)
! {j for j in set(k) if rng.random() < u}
! list(set(k))[0]
! seen = [] ;; any(seen.append(j) for j in set(k)), seen
! b = set() ;; for j in set(k): ;; \tif len(b) < 2: b.add(j) ;; len(b)
! b = set() ;; for j in set(k): b.add(j); b.discard(j + 1) ;; len(b)
! last = 0 ;; for j in set(k): last = j ;; last
! n = 0 ;; for j in set(k): n += j * n + 1 ;; n
! total = 0 ;; for j in set(k): total += j * u ;; total
"""

DICTS = """
d = {j: 1 for j in k} ;; d == {1: 1, 2: 1, 3: 1}, d != dict(d), {"a": i} == {"a": 1}, d == 1
d = {j: u for j in k} ;; e = d | {1: 2} ;; d |= {5: i}
    ;; list(e.values()), list(reversed(d)), list({0: 0, **d, 2: 7}.values())
d = {j: j * u for j in k} ;; last = d.popitem() ;; d[9] = 1 ;; last, list(d)
d = OrderedDict((j, u) for j in range(i + 2)) ;; d.move_to_end(1) ;; d.popitem(last=False), list(d)
c = Counter(k) ;; e = c.copy() ;; e.subtract([1, 1])
    ;; c.total(), list(e.elements()), list((c - STOCK).values()), list(c + e), c == e, STOCK[i + 1]
c = Counter((j, i) for j in k)
    ;; list(dict(c).values()), isinstance(c, Counter), isinstance(c, defaultdict)
d = {"a": u} ;; try: found = d["b"] ;; except KeyError: found = -1 ;; found
d = {j: u for j in k} ;; try: found = d[i] ;; except KeyError: found = -1 ;; found
calls = [(max, (u, i)), (abs, (-u,))] ;; calls.reverse() ;; f, given = calls[i - 1] ;; f(*given)
OrderedDict(a=u, b=1) == OrderedDict(b=1, a=u)
"""

OBJECTS = """
grid = [[u, 1], [2, 3]] ;; a, b = copy.copy(grid), copy.deepcopy(grid) ;; grid[0][0] = 9
    ;; a[0], b[0]
grid = copy.deepcopy([[0] * 2] * 2 + [[1, 1]]) ;; grid[0][0] = i ;; np.array(grid)
s = copy.deepcopy(START) ;; s["cash"].append(i) ;; s["age"] += 1
    ;; s["cash"], s["age"], START["cash"]
a = Agent(x.copy()) ;; b, c = copy.copy(a), copy.deepcopy(a) ;; a.wealth[0] = 5
    ;; a.friends.append(u) ;; b.wealth, c.wealth, len(b.friends), len(c.friends)
d = {j: [u] for j in k} ;; e = copy.deepcopy(d) ;; d[k[0]].append(1) ;; e[k[0]], list(e)
dataclasses.replace(Plan(u), years=i).years, dataclasses.asdict(Plan(u))["rate"]
Point(u, 1)._replace(y=i), Point(u, i)._asdict()["y"]
a = Agent(u) ;; if i > 1: setattr(a, "mood", 3)
    ;; hasattr(a, "mood"), getattr(a, "mood", -1), getattr(a, "wealth")
callable(Agent(u)), callable(phases), hasattr(x, "__len__")
Pair = collections.namedtuple("Pair", "a, b") ;; Pair(u, b=i).b
s = types.SimpleNamespace(n=0, log=[]) ;; s.n += i ;; s.log.append(u) ;; s.n, s.log
crowd = [Agent(v) for v in x] ;; rng.choice(crowd, p=[0.1, 0.2, 0.3, 0.4]).wealth = 7
    ;; [a.wealth for a in rng.choice(crowd, 2, replace=False)], rng.permutation(crowd)[0].wealth
! a = Agent(1) ;; a.friends.append(a) ;; copy.deepcopy(a).wealth
! a = Agent(1) ;; d = vars(a) ;; a.wealth = 2 ;; d["wealth"]
! rng.choice([Agent(1), Agent(2)], 3) == 1
! isinstance(deque([u]), list)
"""

SEQUENCES = """
t = tuple(sorted(j for j in k if j > 1)) ;; seen = {(2, 3): 1, t: 2}
    ;; len(seen), len(t + (1,)), t == (2, 2), sum(t[1:])
first, *rest, last = [u, *[1, 2]] + [j for j in k if j > 1] ;; first, rest, last
q = deque([1, 2], maxlen=2) ;; r = q.copy() ;; r.append(i) ;; list(q), list(r)
q = deque()
    ;; while len(q) < 9000 * u: q.appendleft([len(q)]); q.append([-1]); q.appendleft([i]); q.pop()
    ;; len(q), q[1][0], q[-1][0], sum(a for a, in q)
rows = m.tolist() ;; rows[0].append(u) ;; rows[0], rows[1]
q = queue.PriorityQueue() ;; for v in x: q.put((v, i)) ;; q.get(), q.qsize(), q.empty()
q, r = queue.Queue(), queue.LifoQueue() ;; for v in x: q.put(v); r.put(v) ;; q.get(), r.get()
times = arrivals(rng, u) ;; first = next(times) ;; [next(times) - first for _ in range(i + 1)]
steps = phases(i + 3) ;; first = next(steps), next(steps) ;; *first, list(steps), next(steps, 99)
a = Agent(itertools.count(i)) ;; turns = itertools.cycle([u, 2])
    ;; [next(a.wealth) + next(turns) for _ in range(5)]
cards = iter(list(k)) ;; next(cards), next(cards), sum(cards)
c = [] ;; for v in x: bisect.insort(c, Agent(v), key=lambda a: -a.wealth) ;; c[0].wealth
c = Clock() ;; c.at(0, c.arrive, i + 1)
    ;; while c.events: *_, f, given = heapq.heappop(c.events); f(*given) ;; c.total
sum(Squares()), ways(60 + i)
c = [Unequal() for _ in range(i + 9)] ;; c.index(c[i]), c.count(c[0]), c[1] in c, c == c[:]
! noise(i)
c = Countdown(i + 1) ;; next(c), list(c), next(c, -1)
"""
