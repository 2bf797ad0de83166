"""Takes work that depends only on parameters out of the sample."""

from collections import Counter

from settled.translator.form import Assign, Block, Const, Load, Parameter, Statement, Var, walk


def lift(body: Block) -> Block:
    """Gives what it took. A check stays where it was, so a fault still names its sample."""
    assignments = Counter(target for statement in walk(body) for target in statement.targets())
    lifted: Block = []
    fixed: set[Var] = set()

    def is_fixed(statement: Statement) -> bool:
        match statement:
            case Load(args=(Const() as offset,), storage=storage):
                return not storage.is_local and 0 <= offset.value < storage.capacity
            case Assign() | Parameter():
                known = all(isinstance(arg, Const) or arg in fixed for arg in statement.args)
                return known and assignments[statement.target] == 1
        return False

    def take_from(block: Block) -> None:
        left = []
        for statement in block:
            for inner in statement.blocks():
                take_from(inner)
            if is_fixed(statement):
                fixed.update(statement.targets())
                lifted.append(statement)
            else:
                left.append(statement)
        block[:] = left

    take_from(body)
    return lifted
