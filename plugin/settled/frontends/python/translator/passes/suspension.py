"""Which variables a chain must keep from one step to the next."""

from ..form import Block, If, Jump, Label, Loop, Parallel, Var, Yield, variables


def kept_across_yields(body: Block) -> list[Var]:
    """Those that may be read after a yield before they are assigned again."""
    kept: set[Var] = set()
    at_label: dict[Label, set[Var]] = {}  # jumps go forwards, so a label is met before its jumps

    def live_before(block: Block, live: set[Var]) -> set[Var]:
        for statement in reversed(block):
            read = {arg for arg in statement.args if isinstance(arg, Var)}
            match statement:
                case Label():
                    at_label[statement] = live
                case Jump():
                    live = at_label[statement.label]
                case If(then=then, otherwise=otherwise):
                    live = live_before(then, live) | live_before(otherwise, live)
                case Loop():
                    live = set()
                    while not (at_head := live_before(statement.body, live)) <= live:
                        live = live | at_head
                case Parallel():
                    count, *term = statement.args
                    inside = live_before(statement.body, read.intersection(term))
                    live, read = live | inside, read.intersection([count])
                case Yield():
                    kept.update(live)
            live = live.difference(statement.targets()) | read
        return live

    live_before(body, set())
    return [var for var in variables(body) if var in kept]
