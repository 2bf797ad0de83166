"""Which variables may be read again, before they are next assigned."""

from ..form import Block, If, Jump, Label, Loop, Parallel, Return, Statement, Subroutine, Var

Live = frozenset[Var]


def live_after(body: Block, kinds: tuple[type[Statement], ...]) -> dict[Statement, Live]:
    """For each statement of these kinds, without what it assigns itself."""
    found: dict[Statement, Live] = {}
    at: dict[Label | Loop, Live] = {}  # jumps go forwards, so a label is met before its jumps

    def before(block: Block, live: Live) -> Live:
        for statement in reversed(block):
            read = {arg for arg in statement.args if isinstance(arg, Var)}
            match statement:
                case Label():
                    at[statement] = live
                case Jump():
                    live = at[statement.label]
                case Return():
                    live = Live()
                case If(then=then, otherwise=otherwise):
                    live = before(then, live) | before(otherwise, live)
                case Loop():
                    live = at.get(statement, Live())  # from an earlier round of an outer loop
                    while not (at_head := before(statement.body, live)) <= live:
                        live |= at_head
                    at[statement] = live
                case Parallel():
                    count, *term = statement.args
                    live |= before(statement.body, Live(read.intersection(term)))
                    read = read.intersection([count])
                case Subroutine():
                    before(statement.body, Live())
            live = live.difference(statement.targets())
            if isinstance(statement, kinds):
                found[statement] = live
            live |= read
        return live

    before(body, Live())
    return found
