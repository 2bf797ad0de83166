"""Places to which several paths jump."""

from typing import NoReturn, Self

from ..form import Jump, Label
from .builder import Builder, Edge, Ended
from .memory import stored
from .merging import RESULT, Merge
from .values import Value


class Join:
    """A place further on, to which several paths can jump."""

    def __init__(self, b: Builder, params: frozenset[str] | None = None) -> None:
        """`params` are all that decides the path."""
        self._b, self._params = b, params
        self._label, self.edges = Label(()), list[Edge]()
        self._inner_scopes = b.new_scope()  # later ones have ended at the place
        self.has_ended = False

    def __enter__(self) -> Self:
        self._b.open_joins.append(self.edges)
        return self

    def __exit__(self, *_: object) -> None:
        self._b.open_joins.pop()
        self.has_ended = True

    def arrive(self, result: Value = None) -> None:
        result = stored(self._b, result)
        alive = {k: v for k, v in self._b.variables.items() if k[0] < self._inner_scopes}
        self.edges.append(Edge(Jump((), self._label, []), alive, result, self._b.place))
        self._b.block.append(self.edges[-1].jump)

    def leave(self, result: Value = None) -> NoReturn:
        self.arrive(result)
        raise Ended

    def close(self) -> Value:
        """Goes on from the place, with the merged result."""
        b, merge = self._b, Merge(self._b)
        if not self.edges:
            raise Ended
        arrivals = [{**edge.variables, RESULT: edge.result} for edge in self.edges]
        held = arrivals[0]
        place = b.place
        for edge, arrival in zip(self.edges[1:], arrivals[1:], strict=True):
            b.place = edge.place  # a refusal points at the path that differs
            held = merge.widened_variables(held, arrival)
        b.place = place
        merge.depend_on(self._params)
        for edge, arrival in zip(self.edges, arrivals, strict=True):
            if len(arrivals) > 1:
                with b.setting(block=edge.jump.moves, variables={}):
                    merge.move_variables(held, arrival)
        if b.block and b.block[-1] is self.edges[0].jump and len(arrivals) == 1:
            b.block.pop()
        else:
            b.block.append(self._label)
        b.variables = {key: value for key, value in held.items() if key != RESULT}
        return held[RESULT]
