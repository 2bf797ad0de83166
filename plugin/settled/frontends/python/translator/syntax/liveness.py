"""Which of a function's variables may still be read, at each of its statements."""

import ast

from ..reading.names import Names, assigned, read_by


class Liveness:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.before: dict[ast.stmt, Names] = {}
        self.after: dict[ast.stmt, Names] = {}
        self.at_head: dict[ast.stmt, Names] = {}
        nodes = (each for statement in body for each in ast.walk(statement))
        functions = (each for each in nodes if isinstance(each, ast.FunctionDef | ast.Lambda))
        self.captured: Names = frozenset().union(*map(read_by, functions))
        self._block(body, frozenset(), frozenset(), frozenset())

    def _block(self, body: list[ast.stmt], live: Names, broken: Names, continued: Names) -> Names:
        for statement in reversed(body):
            self.after[statement] = live
            self.before[statement] = live = self._statement(statement, live, broken, continued)
        return live

    def _statement(self, node: ast.stmt, live: Names, broken: Names, continued: Names) -> Names:
        match node:
            case ast.Break():
                return broken
            case ast.Continue():
                return continued
            case ast.Return() | ast.Raise():
                return read_by(node)
            case ast.If():
                arms = (
                    self._block(arm, live, broken, continued) for arm in (node.body, node.orelse)
                )
                return read_by(node.test).union(*arms)
            case ast.With():
                return self._block(node.body, live, broken, continued).union(
                    *map(read_by, node.items)
                )
            case ast.While() | ast.For():
                return self._loop(node, live, self._block(node.orelse, live, broken, continued))
            case ast.Assign():
                return live.difference(*map(assigned, node.targets)) | read_by(node)
        return live | read_by(node)

    def _loop(self, node: ast.While | ast.For, after: Names, exhausted: Names) -> Names:
        forever = isinstance(node, ast.While) and getattr(node.test, "value", None) is True
        own = node.test if isinstance(node, ast.While) else node.target
        bound = assigned(own) if isinstance(node, ast.For) else frozenset()
        head = read_by(own) | (frozenset() if forever else exhausted)
        if isinstance(node, ast.For) and any(
            isinstance(each, ast.GeneratorExp) for each in ast.walk(node.iter)
        ):
            head |= read_by(node.iter)
        while not (more := self._block(node.body, head, after, head) - bound) <= head:
            head |= more
        self.at_head[node] = head
        return head | read_by(node.iter) if isinstance(node, ast.For) else head
