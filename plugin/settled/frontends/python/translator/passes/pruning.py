"""Removes what no result depends on."""

from collections import defaultdict

from ..form import (
    Allocate,
    Assign,
    Block,
    Call,
    If,
    Jump,
    Label,
    Load,
    Parameter,
    Statement,
    Storage,
    Store,
    Subroutine,
    Var,
    each_of,
    walk,
)


def after_its_moves(statement: Statement) -> Block:
    """A jump's moves become plain statements before it."""
    if isinstance(statement, Jump):
        return [*statement.moves, Jump((), statement.label, [])]
    return [statement]


def with_subroutines(body: Block) -> Block:
    """Those that it calls, directly or not, and then itself."""
    found: dict[Subroutine, None] = {}
    waiting = [body]
    while waiting:
        for call in each_of(Call, waiting.pop()):
            if call.subroutine not in found:
                found[call.subroutine] = None
                waiting.append(call.subroutine.body)
    return [*found, *body]


def _needed(blocks: tuple[Block, ...]) -> set[Statement]:
    sources: dict[Var | Storage, list[Statement]] = defaultdict(list)
    waiting = []
    for statement in (each for block in blocks for each in walk(block)):
        if isinstance(statement, Assign | Load | Parameter | Allocate):
            sources[statement.target].append(statement)
        elif isinstance(statement, Store):
            sources[statement.storage].append(statement)
        elif not isinstance(statement, Label):
            waiting.append(statement)
    needed = set()
    while waiting:
        needed.add(statement := waiting.pop())
        for arg in statement.args:
            waiting += sources.pop(arg, ()) if isinstance(arg, Var) else ()
        if isinstance(statement, Load):
            waiting += sources.pop(statement.storage, ())
        elif isinstance(statement, Jump):
            needed.add(statement.label)
    return needed


def _keep(block: Block, needed: set[Statement], following: Statement | None) -> None:
    """`following` runs after the block's end."""
    kept: Block = []
    for statement in reversed(block):
        if statement not in needed or (
            isinstance(statement, Jump) and statement.label is following
        ):
            continue
        for inner in statement.blocks():
            _keep(inner, needed, following if isinstance(statement, If) else None)
        if not isinstance(statement, If) or statement.then or statement.otherwise:
            kept.append(following := statement)
    block[:] = kept[::-1]


def prune(*blocks: Block) -> None:
    for _ in range(2):  # the first round frees labels and conditions
        needed = _needed(blocks)
        for block in blocks:
            _keep(block, needed, None)
