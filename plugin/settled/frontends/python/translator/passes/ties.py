"""Finds whether the data of a statistic can all be equal, other than by a chance of zero.

Earlier releases measured the rounding error of such data, so only these models need a new identity.
"""

from collections import defaultdict
from typing import NamedTuple

from ..form import (
    Assign,
    Block,
    Const,
    Datum,
    Definition,
    Draw,
    Load,
    Loop,
    Operand,
    Parallel,
    Statement,
    Storage,
    Store,
    Var,
)
from ..primitives import ops

_NONE: frozenset[Draw] = frozenset()


class _Use(NamedTuple):
    value: Operand
    loop: Statement | None  # the innermost around it


class _Flow:
    def __init__(self, body: Block) -> None:
        self.data: list[_Use] = []
        self._definitions: dict[Var, list[tuple[Definition, Statement | None]]] = defaultdict(list)
        self._stores: dict[Storage, list[_Use]] = defaultdict(list)
        self._found: dict[_Use, frozenset[Draw]] = {}
        self._read(body, None)

    def _read(self, block: Block, loop: Statement | None) -> None:
        """Also takes the effects out."""
        for each in block:
            if isinstance(each, Definition):
                self._definitions[each.target].append((each, loop))
            elif isinstance(each, Store):
                self._stores[each.storage].append(_Use(each.args[1], loop))
            elif isinstance(each, Datum):
                self.data.append(_Use(each.args[0], loop))
            for inner in each.blocks():
                self._read(inner, each if isinstance(each, Loop | Parallel) else loop)
        block[:] = [each for each in block if not isinstance(each, Datum)]

    def draws(self, use: _Use) -> frozenset[Draw]:
        """The continuous draws that give this number a new value in each turn of its loop."""
        if use not in self._found:
            self._found[use] = _NONE
            found = self._definitions[use.value] if isinstance(use.value, Var) else []
            if use.value.type.is_float and len(found) == 1 and found[0][1] is use.loop:
                self._found[use] = self._made_by(found[0][0], use.loop)
        return self._found[use]

    def _made_by(self, source: Definition, loop: Statement | None) -> frozenset[Draw]:
        if isinstance(source, Draw):
            return frozenset([source])
        if isinstance(source, Load):
            each = [self.draws(store) for store in self._stores[source.storage]]
            differ = all(each) and len(set(each)) == len(each)
            in_turn = not self._is_chosen(source.args[0], set())
            return _NONE.union(*each) if differ and in_turn else _NONE
        if not isinstance(source, Assign):
            return _NONE
        parts = [self.draws(_Use(arg, loop)) for arg in source.args]
        if source.operation.keeps_apart:
            return parts[0]
        adds = source.operation in (ops.ADD, ops.SUBTRACT)
        multiplies = source.operation in (ops.MULTIPLY, ops.DIVIDE)
        if adds or (multiplies and all(map(self._scales, source.args))):
            return parts[0] ^ parts[1]  # a draw on both sides may cancel
        return _NONE

    def _scales(self, factor: Operand) -> bool:
        """Whether no draw can make it zero."""
        if isinstance(factor, Const) or not self._is_chosen(factor, set()):
            return True
        return any(self.draws(_Use(factor, loop)) for _, loop in self._definitions[factor])

    def _is_chosen(self, value: Operand, seen: set[Var]) -> bool:
        """Whether draws or data decide it. Such an index may repeat."""
        if isinstance(value, Const) or value in seen:
            return False
        seen.add(value)
        return any(
            isinstance(each, Draw | Load) or any(self._is_chosen(arg, seen) for arg in each.args)
            for each, _ in self._definitions[value]
        )


def take_out_data(body: Block) -> set[str]:
    """Gives the corrections that they call for."""
    flow = _Flow(body)
    return set() if all(map(flow.draws, flow.data)) else {"statistics of constant data"}
