"""Tells each allocation which addresses are still needed, so that the arena can reuse the rest."""

from collections import defaultdict
from typing import NamedTuple

from ..form import (
    Allocate,
    Assign,
    Block,
    Call,
    Load,
    Operand,
    Return,
    Statement,
    Storage,
    Store,
    Subroutine,
    Var,
    assignments_in,
    each_of,
    uses_arena,
    variables,
    walk,
)
from ..primitives import ops
from .liveness import Live, live_after

_KEEPING_ADDRESSES = (ops.COPY, ops.CAST, ops.SELECT, ops.ADD)


class Needs(NamedTuple):
    """What must outlast a call."""

    saved: list[Var]
    roots: list[Var]


def _addresses(body: Block) -> set[Operand | Storage]:
    """All that an address can flow into."""
    flows: dict[Operand | Storage, list[Var | Storage]] = defaultdict(list)
    returned = {s: list(each_of(Return, s.body)) for s in each_of(Subroutine, body)}
    for each in walk(body):
        pairs: list[tuple[Operand | Storage, Var | Storage]] = []
        match each:
            case Assign() if each.operation in _KEEPING_ADDRESSES:
                pairs += ((arg, each.target) for arg in each.args)
            case Load():
                pairs.append((each.storage, each.target))
            case Store():
                pairs.append((each.args[1], each.storage))
            case Call():
                pairs += zip(each.args, each.subroutine.parameters, strict=True)
                for leaving in returned[each.subroutine]:
                    pairs += zip(leaving.args, each.results, strict=True)
        for source, target in pairs:
            flows[source].append(target)
    waiting: list[Var | Storage] = [each.target for each in each_of(Allocate, body)]
    found: set[Operand | Storage] = set()
    while waiting:
        found.add(source := waiting.pop())
        waiting += (x for x in flows.pop(source, ()) if x.type.dtype == "int64")
    return found


def note_roots(body: Block) -> dict[Statement, Needs]:
    """Gives what each call needs, as its frame is not allocated yet."""
    if not uses_arena(body):
        return {}
    addresses, assigned = _addresses(body), assignments_in(body)
    order = {var: place for place, var in enumerate(variables(body))}
    # A subroutine has its own variables, and those of the prologue, which never change.
    shared = Live().union(
        *(variables([s]).keys() - assignments_in([s]) for s in each_of(Subroutine, body))
    )
    needs = {}
    for statement, live in live_after(body, (Allocate, Call)).items():
        passed = (arg for arg in statement.args if isinstance(arg, Var))
        roots = sorted(
            (x for x in live.union(shared, passed) if x in addresses), key=order.__getitem__
        )
        if isinstance(statement, Allocate):
            statement.args += tuple(roots)
        else:
            saved = (var for var in live - shared if var in assigned)
            needs[statement] = Needs(sorted(saved, key=order.__getitem__), roots)
    return needs
