"""Loops over a set. They compile if no round can tell which others have come before it."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from .. import form
from ..meaning.builder import ITERATORS, Ended, Variables
from ..meaning.families import SET, family_of
from ..meaning.iteration import refuse_order
from ..meaning.values import Method, Stream, Value, is_number
from ..reading.names import assigned, names
from .evaluation import evaluate
from .nodes import own_nodes
from .scopes import Scope

_ADDS = {"add": True, "update": True, "discard": False, "remove": False}
_HARMLESS = form.Assign | form.Parameter | form.Load | form.Allocate | form.Check | form.Datum
_CONTROL = form.If | form.Loop | form.Label | form.Jump


def _changed(before: Variables, after: Variables) -> set[tuple[int, str]]:
    return {key for key, value in before.items() if after.get(key, value) is not value}


def _storages(
    statements: set[form.Statement], kind: type[form.Load | form.Store]
) -> set[form.Storage]:
    return {each.storage for each in statements if isinstance(each, kind)}


class Round:
    """One pass through the loop. It may draw nothing, and change only what is excused."""

    def __init__(self, scope: Scope, node: ast.AST) -> None:
        self._scope, self._inside = scope, set(ast.walk(node))
        self.variables: set[tuple[int, str] | None] = {ITERATORS}  # that it may assign
        self._excused: dict[bool, set[form.Statement]] = {True: set(), False: set()}

    @contextmanager
    def excused(self, adds: bool = True) -> Iterator[None]:
        """For changes whose order does not matter, unless some add and others take away."""
        b = self._scope.b
        block, start, before = b.block, len(b.block), dict(b.variables)
        try:
            yield
        finally:
            self._excused[adds].update(form.walk(block[start:]))
            self.variables |= _changed(before, b.variables)

    def _is_harmless(self, statement: form.Statement) -> bool:
        if not isinstance(statement, form.Store):
            return isinstance(statement, _HARMLESS | _CONTROL)
        storage, call = statement.storage, self._scope.site
        is_its_own = (
            site[: len(call)] == call and not self._inside.isdisjoint(site[len(call) :][:1])
            for site in storage.sites
        )
        return storage.read_only or (bool(storage.sites) and all(is_its_own))

    def run(self, walk: Callable[[], None]) -> None:
        b, has_ended = self._scope.b, True
        block, start, before = b.block, len(b.block), dict(b.variables)
        with suppress(Ended), b.setting(catcher=None):
            walk()
            has_ended = False
        rest = set(form.walk(block[start:])).difference(*self._excused.values())
        grown, shrunk = (_storages(each, form.Store) for each in self._excused.values())
        if (
            not all(map(self._is_harmless, rest))
            or _changed(before, b.variables) - self.variables
            or grown & shrunk
            or (grown | shrunk) & _storages(rest, form.Load)
        ):
            refuse_order()
        if has_ended:
            raise Ended


def _counters(scope: Scope, node: ast.For) -> frozenset[str]:
    """The variables that outlast a round. It may only add to them."""
    if node.orelse or own_nodes(node, ast.Break | ast.Return | ast.Yield | ast.YieldFrom):
        refuse_order()
    lasting = assigned(node) & (scope.liveness.at_head[node] | scope.liveness.captured)
    lasting |= assigned(node) - scope.own
    added_to = {
        each.target
        for each in ast.walk(node)
        if isinstance(each, ast.AugAssign) and isinstance(each.op, ast.Add | ast.Sub)
    }
    others = [
        each for each in ast.walk(node) if isinstance(each, ast.Name) and each not in added_to
    ]
    if lasting & names(others, ast.expr_context) or lasting & scope.liveness.captured:
        refuse_order()
    return lasting


def round_of_for(scope: Scope, node: ast.For, walk: Callable[[], None]) -> None:
    """It may count in integers, and add to or take from sets that it does not look at."""
    b, one, plain, counters = scope.b, Round(scope, node), scope.value_of, _counters(scope, node)
    one.variables.update(map(scope.key, assigned(node)))

    def value_of(own: Scope, part: ast.expr) -> Value:
        match part:
            case ast.Call(ast.Attribute(value=whose, attr=name), [given], []) if name in _ADDS:
                owner, member = evaluate(own, whose), evaluate(own, given)
                if family_of(owner) != SET or isinstance(member, Stream):
                    refuse_order()
                with one.excused(_ADDS[name]):
                    return b.call(Method(owner, name), member)
        return plain(own, part)

    scope.value_of = value_of
    try:
        one.run(walk)
    finally:
        scope.value_of = plain
    if not all(is_number(x) and not x.type.is_float for x in map(scope.read, counters)):
        refuse_order()
