"""Sizes with heavy tails, so that ever later samples need ever more memory."""

import settled


@settled.model(
    outputs={"u": {"histogram": {"min": 0, "max": 1, "bins": 4, "weight": "length"}}},
    tallies={"visits": {"shape": [2]}},
)
def hoard(rng, scale: float = 1, most: int = 60_000):
    u = rng.random()
    rng.tally.visits.add(0, 1.0)
    if u < 0.02:
        rng.emit(u=u)
    items = []
    while len(items) * u < scale and len(items) < most:
        items.append(len(items))
    rng.tally.visits.add(1, 1.0)
    n = len(items)
    return {"u": u, "length": n, "rare": u < 0.02, "intact": sum(items) == n * (n - 1) // 2}


class Node:
    def __init__(self, value, left, right):
        self.value, self.left, self.right = value, left, right


def grown(rng, depth):
    if depth == 0 or rng.random() < 0.5:
        return None
    return Node(rng.random(), grown(rng, depth - 1), grown(rng, depth - 1))


def size(tree):
    return 0 if tree is None else 1 + size(tree.left) + size(tree.right)


def forest(rng):
    """Critical trees, of which some are kept while the others become garbage."""
    kept, nodes = [], 0
    while rng.random() < 0.9:
        tree = grown(rng, 60)
        if rng.random() < 0.5:
            kept.append(tree)
            nodes += size(tree)
    return {"nodes": nodes, "intact": nodes == sum(size(tree) for tree in kept)}


def glutton(rng, at: int = 40):
    items = [rng.random()]
    while rng.index == at and len(items) < 2**24:
        items = items + items
    return items[-1]


def excursion(rng):
    """Its one loop is split into steps."""
    path = [1]
    while path[-1] > 0 and len(path) < 40_000:
        path.append(path[-1] + (1 if rng.random() < 0.5 else -1))
    return {"middle": path[len(path) // 2], "intact": path[0] == 1}


def jumper(rng):
    items = [1 + rng.normal()]
    jumps = rng.random() < 1e-6
    while jumps and len(items) < 5_000 + items[0]:
        items.append(20.0)
    return sum(items)
