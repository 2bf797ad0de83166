"""The module `queue`, for one thread."""

import heapq

from . import Array, Number


class Queue:
    settled_family = "Queue"

    def __init__(self, maxsize: int = 0) -> None:
        self.most = maxsize
        self.items: Array = []

    def qsize(self) -> int:
        return len(self.items)

    def empty(self) -> bool:
        return not self.items

    def full(self) -> bool:
        return 0 < self.most <= len(self.items)

    def _put(self, item: Array) -> None:
        self.items.append(item)

    def _get(self) -> Number:
        return self.items.pop(0)

    def put(self, item: Array) -> None:
        if self.full():
            raise RuntimeError("the queue is full")
        self._put(item)

    def get(self) -> Array:
        if self.empty():
            raise RuntimeError("the queue is empty")
        return self._get()

    put_nowait, get_nowait = put, get


class LifoQueue(Queue):
    def _get(self) -> Array:
        return self.items.pop()


class PriorityQueue(Queue):
    def _put(self, item: Array) -> None:
        heapq.heappush(self.items, item)

    def _get(self) -> Array:
        return heapq.heappop(self.items)


def classes() -> Array:
    return Queue, LifoQueue, PriorityQueue
