"""Lets the parts of `if a or b:` jump by themselves, with no flag to carry their answer."""

from collections import Counter
from dataclasses import replace

from ..form import Assign, Block, Const, If, Operand, Statement, walk
from ..primitives import ops

_LONGEST_COPIED = 7  # statements, with the jump


def _sets_last(block: Block, flag: Operand) -> bool:
    match block[-1:]:
        case [Assign(operation=ops.COPY) as last]:
            return last.target is flag
    return False


def _decided(test: If, condition: Operand) -> Block:
    then, otherwise = ([replace(each) for each in arm] for arm in test.blocks())
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    return [If((condition,), then, otherwise)]


def thread_jumps(body: Block) -> None:
    uses = Counter(arg for each in walk(body) for arg in each.args)

    def thread(block: Block) -> None:
        kept: Block = []
        for test in block:
            earlier: Statement | None = kept[-1] if kept else None
            if (
                isinstance(test, If)
                and isinstance(earlier, If)
                and uses[test.args[0]] == 1
                and test.exit
                and len(test.then or test.otherwise) <= _LONGEST_COPIED
                and all(_sets_last(arm, test.args[0]) for arm in earlier.blocks())
            ):
                for arm in earlier.blocks():
                    arm[-1:] = _decided(test, arm[-1].args[0])
            else:
                kept.append(test)
        block[:] = kept
        for statement in block:
            for inner in statement.blocks():
                thread(inner)

    thread(body)
