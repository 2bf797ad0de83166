"""Deals a chunk's samples out in blocks, and puts the answers back in order."""

import bisect
from collections.abc import Iterator
from typing import Generic, TypeVar

Answer = TypeVar("Answer")

# A slow sample holds up those behind it, and they must not fill the memory.
_MOST_WAITING = 256


class Backlog(Generic[Answer]):
    def __init__(self, samples: range) -> None:
        self._next, self._end = samples.start, samples.stop
        self._undealt = [samples] if samples else []
        self._waiting: dict[int, tuple[int, Answer]] = {}  # by first sample, with the end

    def undealt(self, horizon: int) -> range:
        """The first stretch before the horizon that nobody is drawing."""
        if not self._undealt:
            return range(0)
        first = self._undealt[0]
        is_full = len(self._waiting) >= _MOST_WAITING and first.start > self._next
        return range(0) if is_full else range(first.start, min(first.stop, horizon, self._end))

    def deal(self, block: range) -> None:
        """It is the beginning of undealt()."""
        rest = range(block.stop, self._undealt[0].stop)
        self._undealt[:1] = [rest] if rest else []

    def give_back(self, block: range) -> None:
        if block:
            bisect.insort(self._undealt, block, key=lambda each: each.start)

    def cut_at(self, end: int) -> None:
        """No sample from there on is needed."""
        self._end = min(self._end, end)

    def answer(self, block: range, answer: Answer) -> None:
        self._waiting[block.start] = block.stop, answer

    def in_order(self) -> Iterator[Answer]:
        """Those that no gap holds up any more."""
        while self._next in self._waiting:
            self._next, answer = self._waiting.pop(self._next)
            yield answer
