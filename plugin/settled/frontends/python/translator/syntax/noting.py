"""Puts what a model passes to the methods of its generators on the tape, beside the draws.

CPython gets each draw from the tape, so it would otherwise never show a wrong argument.
"""

from ..form import Const, Note, Operand
from ..meaning import arrays, memory
from ..meaning.arithmetic import cast, number
from ..meaning.values import Generator, Lazy, List, Method, Tallies, Value, View, is_number
from ..primitives import ops
from ..scalars import DOUBLE, INT
from ..tape import END_OF_ARGUMENTS, NOTED_LENGTH, mark_of
from .calls import Caller


class NotingCaller(Caller):
    def __call__(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
        if isinstance(function, Method) and isinstance(function.owner, Generator | Tallies):
            self._note_call(function.name, (*arguments, *keywords.values()))
        return super().__call__(function, *arguments, **keywords)

    def _note_call(self, method: str, arguments: tuple[Value, ...]) -> None:
        if arguments and not self._b.in_library:
            self._note(Const(mark_of(method), INT))
            for place, argument in enumerate(arguments):
                self._note_argument(place, argument)
            self._note(Const(END_OF_ARGUMENTS, INT))

    def _note(self, x: Operand) -> None:
        self._b.block.append(Note((x,)))

    def _note_argument(self, place: int, value: Value) -> None:
        b, most = self._b, Const(NOTED_LENGTH, INT)
        numbers = value if isinstance(value, tuple) else (value,)
        if all(map(is_number, numbers)):
            self._note(Const(place, INT))
            for x in numbers[:NOTED_LENGTH]:
                self._note(cast(b, number(b, x), DOUBLE))
        elif isinstance(value, View | Lazy) or (isinstance(value, List) and value.form.is_numeric):
            array = arrays.as_array(b, value)
            corner = tuple(
                b.op(ops.SELECT, b.test(ops.LESS, n, most), n, most) for n in array.shape
            )
            self._note(Const(place, INT))
            memory.each_index(
                b, corner, lambda index: self._note(cast(b, memory.item(b, array, index), DOUBLE))
            )
