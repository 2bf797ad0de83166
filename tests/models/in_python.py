"""The golden models in Python. Their digests are pinned, so they must not change."""

import math

import numpy as np

import settled

MOVES = np.array([[0, 1], [1, 0], [0, -1], [-1, 0]])


@settled.model(outputs={"time": {"histogram": {"min": 0, "max": 1, "bins": 8}}})
def passage(rng, barrier: float = 1.0, steps: int = 20):
    position = 0.0
    for step in range(steps):
        position += rng.normal(0, math.sqrt(1 / steps))
        if position >= barrier:
            return {"reached": True, "time": step / steps}
    return {"reached": False, "time": 1.0}


@settled.model(precision="float32")
def growth(rng, volatility: float = 0.1, steps: int = 12):
    price, total = 1.0, 0.0
    for _ in range(steps):
        price *= math.exp(volatility * rng.normal()) + 0.01 * rng.random()
        total += price + rng.normal(0, 0.1)
    return total / steps


@settled.model(precision="float32", tallies={"depths": {"shape": [4]}})
def scattering(rng, albedo: float = 0.8):
    z, cosine, collisions = 0.0, 1.0, 0
    while True:
        z += rng.exponential() * cosine
        if z < 0 or z > 3 or rng.random() > albedo:
            break
        collisions += 1
        t = 0.4375 / (0.25 + 1.5 * rng.random())
        turn = (1.5625 - t * t) / 1.5
        sines = math.sqrt(abs((1 - turn * turn) * (1 - cosine * cosine)))
        cosine = cosine * turn + sines * math.cos(math.pi * rng.random())
    rng.tally.depths.add(min(max(int(z), 0), 3), 1.0)
    return {"reflected": z < 0, "collisions": collisions}


def lattice(rng, size: int = 4):
    visits, place, trail = np.zeros((size, size), int), np.array([0, 0]), []
    while visits[place[0], place[1]] < 2:
        visits[place[0], place[1]] += 1
        place = (place + MOVES[rng.integers(4)]) % size
        trail.append(rng.gamma(2.0) + rng.poisson(3))
    if len(trail) > 16:
        rng.emit(length=len(trail), last=trail[-1])
    ordered = np.sort(rng.lognormal(size=5))
    return {
        "visits": visits,
        "spread": np.std(trail),
        "product": ordered @ rng.permutation(ordered).cumsum(),
    }


def relaxation(rng, n: int = 70):
    heat, updated = rng.random(n), np.zeros(n)
    rounds, change = 0, 1.0
    while change > 0.1:
        change, total = 0.0, 0.0
        for i in rng.parallel(n):
            updated[i] = (heat[i - 1] + heat[i]) / 2 + rng.normal(0, 0.01)
            change = max(change, abs(updated[i] - heat[i]))
            total += updated[i]
        heat[:] = updated
        heat[0] += 0.001
        rounds += 1
    return {"rounds": rounds, "total": total}


def bridged(rng, steps: int = 11):
    path = rng.brownian(steps)
    return {"top": path.max(), "end": path[-1], "area": np.exp(path).mean()}


def queueing(rng, load: float = 0.6):
    waiting, clock = [], 0
    while True:
        for _ in range(3):
            clock += 1
            if rng.random() < load / (1 + load) and len(waiting) < 30:
                waiting.append(clock)
                yield {"length": len(waiting), "wait": 0}
            else:
                since = waiting.pop(0) if waiting else clock
                yield {"length": len(waiting), "wait": (clock - since) / 2}


def diffusing(rng, n: int = 70):
    heat, updated, level = rng.normal(0, 5, n), np.zeros(n), rng.random()
    while True:
        total = 0.0
        for i in rng.parallel(n):
            updated[i] = 0.3 * (heat[i - 1] + heat[i]) + level * rng.normal()
            total += updated[i] ** 2
        heat[:] = updated
        level = 0.5 * level + rng.random()
        yield {"square": total / n, "first": heat[:2]}
