"""Models that compiled before there was a heap, and that now use it."""

import heapq

import numpy as np


def growing_list(rng):
    times = [0.0]
    while times[-1] < 1:
        times.append(times[-1] + rng.exponential(0.1))
    return {"count": len(times), "mean": np.mean(times), "median": np.median(times)}


def queue_of_events(rng):
    events, now, served = [(rng.random(), 0)], 0.0, 0
    while now < 5:
        now, kind = heapq.heappop(events)
        served += kind
        heapq.heappush(events, (now + rng.exponential(), 1 - kind))
        if rng.random() < 0.2:
            heapq.heappush(events, (now + 1.0, 1))
    return served, now


def birthdays(rng):
    seen = set()
    while (day := rng.integers(365)) not in seen:
        seen.add(day)
    return len(seen)


def drawn_length(rng):
    x = rng.random(rng.poisson(5))
    return x.sum(), np.sort(x)[len(x) // 2] if len(x) else 0.0, (x @ x), np.cumsum(x[x > 0.5]).sum()


def appended_array(rng):
    x = np.array([1.0])
    while rng.random() < 0.8:
        x = np.append(x, rng.normal())
    return x.mean(), x.max()


def appended_rows(rng):
    rows = [rng.normal(size=3)]
    while rng.random() < 0.8:
        rows.append(rows[-1] + rng.normal(size=3))
    return np.array(rows).mean(axis=0)


def samples_and_shuffles(rng):
    items = [0.5, 1.5, 2.5]
    while rng.random() < 0.9:
        items.append(rng.random())
    rng.shuffle(items)
    n = len(items)
    places = rng.choice(n, n // 2, replace=False)
    return places.sum(), rng.permutation(items)[0], rng.choice(items, n).sum(), rng.choice(items)


def integers_and_floats(rng):
    items = [1]
    while rng.random() < 0.9:
        items.append(rng.random() if len(items) % 2 else len(items))
    return sum(items), max(items), sorted(items)[0]
