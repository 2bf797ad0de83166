"""Checks that a `try` awaits. They jump to it, and do not fail the sample."""

from dataclasses import dataclass, field

from ..form import Block, Const, If, Jump, Operand, each_of
from ..primitives import ops
from ..scalars import DOUBLE, INT
from .arithmetic import cast, number
from .builder import FALSE, Builder, Ended, Raised
from .joins import Join
from .values import Opaque


@dataclass(frozen=True)
class Caught(Opaque):
    """The exception in a handler, which can only be printed or raised again."""

    code: Operand
    shown: Operand  # the number for its message
    options: dict[int, Raised] = field(compare=False)  # by their codes


class Try(Join):
    """Where the exceptions of these classes arrive. `finally` has None, and takes all that are
    caught further out; any other fails the sample at once."""

    def __init__(self, b: Builder, classes: frozenset[object] | None) -> None:
        super().__init__(b)
        b.heap.learn(b.lessons, "catches", True)
        self._classes, self._outer, self._raised = classes, b.catcher, dict[Raised, int]()
        self._start, self._depth, self._in_element = len(b.block), len(b.levels), b.in_element

    def awaits(self, classes: frozenset[object]) -> bool:
        b = self._b
        # On its way out of a generator, StopIteration becomes another exception or ends a loop.
        if b.in_element != self._in_element or (StopIteration in classes and self._is_deeper):
            return False
        return self._is_own(classes) or bool(self._outer and self._outer.awaits(classes))

    @property
    def _is_deeper(self) -> bool:
        """A generator, or a loop that may be one's."""
        return any(level.trips is not None for level in self._b.levels[self._depth :])

    def _is_own(self, classes: frozenset[object]) -> bool:
        return bool(self._classes and self._classes & classes)

    def take(self, holds: Operand, raised: Raised, shown: Operand) -> None:
        b = self._b
        if self._outer and self._classes is not None and not self._is_own(raised.classes):
            return self._outer.take(holds, raised, shown)
        code, failing = Const(self._raised.setdefault(raised, len(self._raised)), INT), Block()
        if isinstance(holds, Const):
            self.leave((code, cast(b, shown, DOUBLE)))
        with b.setting(block=failing):
            self.arrive((code, cast(b, shown, DOUBLE)))
        return b.block.append(If((holds,), [], failing))

    def caught(self) -> Caught:
        """Goes on from the place, once the body has been walked."""
        made = set(each_of(Jump, self._b.block[self._start :]))  # some code was only tried out
        self.edges[:] = [edge for edge in self.edges if edge.jump in made]
        codes = {_numbers(self._b, edge.result)[0] for edge in self.edges}
        used = {code.value for code in codes if isinstance(code, Const)}
        options = {code: raised for raised, code in self._raised.items() if code in used}
        return Caught("an exception", *_numbers(self._b, self.close()), options)


def _numbers(b: Builder, result: object) -> tuple[Operand, Operand]:
    assert isinstance(result, tuple)
    return number(b, result[0]), number(b, result[1])


def is_among(b: Builder, caught: Caught, codes: list[int]) -> Operand:
    found: Operand = b.number(len(codes) == len(caught.options))
    for code in codes:
        found = b.either(found, b.test(ops.EQUAL, caught.code, Const(code, INT)))
    return found


def throw(b: Builder, holds: Operand, raised: Raised, shown: Operand) -> None:
    """Unless the condition holds."""
    with b.setting(place=raised.fault.place):
        b.insist(holds, raised.fault.text, shown, raises=raised.classes)


def throw_again(b: Builder, caught: Caught) -> None:
    *others, last = caught.options
    for code in others:
        is_other = b.test(ops.NOT_EQUAL, caught.code, Const(code, INT))
        throw(b, is_other, caught.options[code], caught.shown)
    throw(b, FALSE, caught.options[last], caught.shown)
    raise Ended
