"""What makes heap code fast gives CPython's results."""

import pytest

from settled.engines.native.compiling.program import Program
from support.programs.cases import differences, lines_of
from support.python_models import sweep_of, write_python

PRELUDE = """
GRID = {(i, j): i * j + 0.5 for i in range(-4, 6) for j in range(9) if (i + j) % 3}
POWERS = {(-3) ** n: n for n in range(30)} | {n: -n for n in range(40, 80)}
MOVES = {(kind, n): (n, kind) for kind in ("up", "down") for n in range(40)}
LISTS = {n: list(range(n % 5)) for n in range(100)}

class Meddler:
    def __init__(self, heap):
        self.heap = heap

    def __lt__(self, other):
        self.heap.append(self)
        return False

def depth(n, step, other):
    return 0 if n == 0 else step + depth(n - 1, step, other) + depth(n - 1, step, other + 1) * other
"""
LOOKED_UP = """
[GRID.get((a * i, c), -1) for a in range(-6, 7) for c in range(-1, 11)]
[POWERS.get(s * 3**n + d, 0) * i for s in (1, -1) for n in range(35) for d in range(i + 1)]
[(n * i in POWERS) for n in range(-30, 90)], 2**62 * (3 - 2 * i) in POWERS, POWERS[k[0] + 40]
MOVES["up" if u < 0.5 else "down", 13 * i][0], ("up" if u < 0.5 else "left", i) in MOVES
GRID[3, 3 * i]
"""
OTHERS = """
POWERS.get(9.0 * i, -1), GRID.get(i, -1), (i, i, i) in GRID, sum(LISTS[7 * i])
depth(3 + i, listed[0], listed[1]), depth(i, listed[0], 1.0)
q = [] ;; for n in range(300): q.append(n * u) ;; [q.pop(0) for _ in range(280)][::40], len(q)
q = [] ;; while len(q) < 9: q.append((u * len(q), len(q)))
    ;; for at in (0, i, -i, 20, -20, 5): q.insert(at, (1.5, at))
    ;; taken = [q.pop(at)[1] for at in (i, -i, 0, -1, 4)] ;; taken, [a + c for a, c in q]
q = [u, 2.0] ;; for at in (0, i, -i, 9, -9): q.insert(at, at * u) ;; q
h = [] ;; heapq.heappush(h, Meddler(h)) ;; heapq.heappush(h, Meddler(h)) ;; len(h)
h = [] ;; while len(h) < 40: heapq.heappush(h, (int(rng.integers(4)), "ab"[len(h) % 2], len(h)))
    ;; [heapq.heappop(h)[2] for _ in range(15)], [each[2] for each in h]
"""


@pytest.mark.slow
def test_they_mean_what_they_do_in_cpython():
    assert not differences(lines_of(LOOKED_UP + OTHERS), PRELUDE)


def test_no_sample_builds_a_constant_dict_of_numbers():
    code = "def model(rng):\n    i = rng.integers(3)\n"
    code += '    return GRID.get((i, 3), 0) + POWERS[i + 40] + MOVES["up", i][0]'
    sweep = sweep_of(write_python(PRELUDE + code) + ":model")
    assert not Program.at(sweep.experiment, sweep.points[0]).model.uses_arena
