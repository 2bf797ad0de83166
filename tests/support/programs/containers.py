"""Cases for the finer points of containers, copies and iterators. `!` marks a refusal."""

PRELUDE = """
import copy, queue, types
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import asdict, dataclass, field, replace

ODD, LOW = {1, 3, 5}, frozenset([1, 2])
STOCK = Counter({1: 2, 2: 1})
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
