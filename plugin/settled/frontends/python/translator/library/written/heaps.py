"""heapq, on lists of numbers or of tuples. The items lie as CPython's would."""

from . import Array, Number, precedes, unchecked, written


def _settle(heap: Array, count: int, at: int, item: Number) -> None:
    if len(heap) != count:
        raise RuntimeError("a comparison changed the list's size")
    unchecked(heap)[at] = item


def _sink(heap: Array, at: int, item: Number) -> None:
    items, count = unchecked(heap), len(heap)
    while (child := 2 * at + 1) < count:
        if child + 1 < count:  # a branch on the order would be mispredicted half of the time
            child += not precedes(items[child], items[child + 1])
        if precedes(item, lesser := items[child]):
            break
        items[at], at = lesser, child
    _settle(heap, count, at, item)


@written("heappush", "heapq")
def heappush(heap: Array, item: Number, /) -> None:
    at = len(heap)
    heap.append(item)
    items, count = unchecked(heap), len(heap)
    while at > 0 and precedes(item, parent := items[(at - 1) // 2]):
        items[at], at = parent, (at - 1) // 2
    _settle(heap, count, at, item)


@written("heappop", "heapq")
def heappop(heap: Array, /) -> Number:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


@written("heapreplace", "heapq")
def heapreplace(heap: Array, item: Number, /) -> Number:
    least = heap[0]
    _sink(heap, 0, item)
    return least


@written("heappushpop", "heapq")
def heappushpop(heap: Array, item: Number, /) -> Number:
    return heapreplace(heap, item) if heap and precedes(heap[0], item) else item


@written("heapify", "heapq")
def heapify(heap: Array, /) -> None:
    for at in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, at, heap[at])


@written("nsmallest", "heapq")
def nsmallest(n: int, iterable: Array, key: Array = None) -> Array:
    return sorted(iterable, key=key)[: max(n, 0)]


@written("nlargest", "heapq")
def nlargest(n: int, iterable: Array, key: Array = None) -> Array:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]
