"""Which of a function's variables may still be read, at each of its statements."""

import ast

from ..reading.names import Names, assigned, captures, names, read_by

_Exits = dict[type[ast.stmt], Names]  # what is live where `break`, `continue` and `raise` lead


def _runs_later(node: ast.AST) -> bool:
    is_named = isinstance(node, ast.Assign) and isinstance(node.value, ast.GeneratorExp)
    return is_named or isinstance(node, ast.FunctionDef | ast.Lambda)


class Liveness:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.before: dict[ast.stmt, Names] = {}
        self.after: dict[ast.stmt, Names] = {}
        self.at_head: dict[ast.stmt, Names] = {}
        nodes = (each for statement in body for each in ast.walk(statement))
        self.captured: Names = frozenset().union(*map(read_by, filter(_runs_later, nodes)))
        self._block(body, frozenset(), {})

    def _block(self, body: list[ast.stmt], live: Names, exits: _Exits) -> Names:
        caught = exits.get(ast.Raise, frozenset())  # any statement may raise
        live |= caught
        for statement in reversed(body):
            self.after[statement] = live
            self.before[statement] = live = self._statement(statement, live, exits) | caught
        return live

    def _statement(self, node: ast.stmt, live: Names, exits: _Exits) -> Names:
        match node:
            case ast.Break() | ast.Continue():
                return exits[type(node)]
            case ast.Return() | ast.Raise():
                return read_by(node)
            case ast.If():
                arms = (self._block(arm, live, exits) for arm in (node.body, node.orelse))
                return read_by(node.test).union(*arms)
            case ast.With():
                if any("suppress" in ast.unparse(item) for item in node.items):
                    exits = exits | {ast.Raise: live}
                return self._block(node.body, live, exits).union(*map(read_by, node.items))
            case ast.Try():
                return self._try(node, live, exits)
            case ast.Match():
                return live.union(
                    read_by(node.subject), *(self._case(x, live, exits) for x in node.cases)
                )
            case ast.Delete():
                return live | read_by(node) | names([node], ast.Del)
            case ast.While() | ast.For():
                return self._loop(node, live, self._block(node.orelse, live, exits), exits)
            case ast.Assign():
                return live.difference(*map(assigned, node.targets)) | read_by(node)
        return live | read_by(node)

    def _case(self, case: ast.match_case, live: Names, exits: _Exits) -> Names:
        guarded = self._block(case.body, live, exits) | (
            read_by(case.guard) if case.guard else set()
        )
        return (guarded - assigned(case.pattern)) | read_by(case.pattern)

    def _try(self, node: ast.Try, live: Names, exits: _Exits) -> Names:
        if node.finalbody:
            live = self._block(node.finalbody, live.union(*exits.values()), exits)
            exits = exits | {ast.Raise: live}
        handlers = (self._block(each.body, live, exits) - captures(each) for each in node.handlers)
        inner = exits | {ast.Raise: exits.get(ast.Raise, frozenset()).union(*handlers)}
        body = self._block(node.body, self._block(node.orelse, live, exits), inner)
        return body.union(*(read_by(each.type) for each in node.handlers if each.type))

    def _loop(
        self, node: ast.While | ast.For, after: Names, exhausted: Names, outer: _Exits
    ) -> Names:
        forever = isinstance(node, ast.While) and getattr(node.test, "value", None) is True
        own = node.test if isinstance(node, ast.While) else node.target
        bound = assigned(own) if isinstance(node, ast.For) else frozenset()
        head = read_by(own) | (outer.get(ast.Raise, frozenset()) if forever else exhausted)
        if isinstance(node, ast.For) and any(
            isinstance(each, ast.GeneratorExp) for each in ast.walk(node.iter)
        ):
            head |= read_by(node.iter)
        exits = outer | {ast.Break: after}
        while more := self._block(node.body, head, exits | {ast.Continue: head}) - bound - head:
            head |= more
        self.at_head[node] = head
        return head | read_by(node.iter) if isinstance(node, ast.For) else head
