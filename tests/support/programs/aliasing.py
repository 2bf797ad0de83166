"""Cases in which a value has a second name, or changes while it is in use. `!` marks a refusal."""

from support.programs import heap

PRELUDE = f"""{heap.PRELUDE}
class Copying:
    def __init__(self):
        self.cells, self.writes = np.zeros(4), 0

    def __getitem__(self, key):
        return self.cells[key].copy()

    def __setitem__(self, key, value):
        self.cells[key] = value
        self.writes += 1

def bump(items, depth):
    items[0] += 1
    return bump(items, depth - 1) if depth > 0 else 0

def first(one, other):
    return one

def total(items):
    return sum(items)

def litter(rounds):
    kept = Body(0)
    for turn in range(rounds):
        kept = Body(kept.x).move(-1)
        kept.partner = np.full(1 + turn % 40, -7.0)
    return kept.x + kept.path[0] + kept.partner[0]

def nested(depth):
    own, row = [depth, depth + 1], np.arange(depth + 2.0)[::-1]
    return litter(300) + (nested(depth - 1) if depth else 0) + own[1] + row[0]
"""

CASES = """
g = Copying() ;; g[0:2] += u ;; g.cells, g.writes
a = [1, 2, 3] ;; a[0:1] += [i] ;; a
d = {"a": np.ones(2)} ;; def f(): d["a"] = np.zeros(2); return 1 ;; d["a"] += f() ;; d["a"]
d = {"a": 1} ;; def f(): d["a"] = i + 5 ;; first(d, f())["a"]
d = {"a": 1} ;; def f(): d["a"] = i + 5; return "a" ;; d[f()]
a, b = np.zeros(2), np.ones(2) ;; def f(): a[0] = 5 ;; first(a if u < 0.5 else b, f())
a, b = [0, 1], [2, 3] ;; def f(): a[0] = 5 ;; first(a if u < 0.5 else b, f())
g = [[j, 1] for j in range(6)] ;; h = sorted(g) ;; h[i][0] = 7 ;; g[i]
g = [[j, 1] for j in range(6)] ;; h = g + g ;; h[i][0] = 7 ;; h[i + 6]
g = [[j, 1] for j in range(6)] ;; h = [g[0] for _ in range(6)] ;; h[i][0] = 7 ;; h[0]
a, h = np.zeros(2), [] ;; h.append(a) ;; h.append(a) ;; h[i - 1][0] = 7 ;; h[0], h[1]
g = [[j, 1] for j in range(6)] ;; h = [g[i], g[1]] ;; h.append([0, 0]) ;; h[0][0] = 7 ;; h[1]
d, s = {"a": 1, "b": 2}, 0 ;; for _, v in d.items(): d["b"] = 5 + i; s += v ;; s
d, s = {"a": 1, "b": 2}, 0 ;; for n, v in enumerate(d.values()): d["b"] = 5 + i; s += v ;; s
d = {"a": 1} ;; g = lambda own=d: own["a"] ;; d["a"] = u ;; g()
a = [1, 2] ;; g = lambda own=a: own[0] ;; if u < 0.5: a = [3, 4] ;; a[0] = 9 ;; g()
d = {"a": 1, "b": 2} if u < 0.5 else {"b": 3, "a": 4} ;; list(d.values()), list(dict(d).values())
a = [1, 2, 3, i] ;; for v in reversed(a): a.remove(v) if v > 1 else 0 ;; a
flags = [Body(True), Body(2)] ;; flags[i - 1].x + 1, Body(True).x + i
d = {1: 1, 2: 2} if u < 0.5 else {2: 3, 1: 4} ;; [key for key in d]
# Each of these is all that keeps a block alive, while megabytes of garbage come and go.
first(Body([u, i]).x, litter(20000))
first(Body(x.copy()).x[::-1][1:], litter(20000))
f = [Body(u).move, Heavy(u).move][i - 1] ;; litter(20000) ;; f(1).path
f = counter(i) ;; litter(20000) ;; f(), f()
v = [u, i] if u < 0.4 else Body(u) if u < 0.7 else None ;; Body(v) ;; litter(20000)
    ;; v[1] if isinstance(v, list) else v.x if v else 0
d = {j: [j, u] for j in range(30)} ;; [litter(300) + v[0] + v[1] for v in d.values()]
q = deque(Body(v) for v in x) ;; q.popleft() ;; litter(20000) ;; [b.x for b in q]
nested(20 + i)
d = deque([1, 2], maxlen=2) ;; e = d.copy() ;; e.appendleft(i) ;; list(e), list(d + d)
b = Body([1, 2.5]) ;; isinstance(b.x[i - 1], (int, float)), b.x.copy()
a, s = [1, 2], 0 ;; for v, f in zip(a, (abs, float)): a[1] = 5 + i; s += f(v) ;; s
s = 0 ;; for v, b in zip(x, (Body(1), Body(2))): x[1] = u; s += v * b.x ;; s
a, g = [j for j in k if j > 1], [[1], [2, 3]] ;; for v, row in zip(a, g): row[0] += v ;; g[0], g[1]
total(total(v * j for j in k) for v in x)
! b = Body([1, 2.5]) ;; isinstance(b.x[i - 1], int)
! b = Body([1, 2.5]) ;; type(b.x[i - 1]) is float
! b = Body(np.ones(2)) ;; bump(b.x, 1) ;; b.x * 2 + bump(b.x, i)
"""
