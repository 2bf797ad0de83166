"""Comprehensions and generator expressions."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..meaning import iteration
from ..meaning.builder import Builder
from ..meaning.control import when
from ..meaning.iteration import is_unordered, spelt_out
from ..meaning.memory import stored
from ..meaning.values import OneShot, Stream, Value
from ..places import Refusal
from ..reading.names import Comprehension, names
from .evaluation import condition, evaluate
from .scopes import Scope
from .targets import assign
from .unordered import Round


def stream_of(scope: Scope, node: Comprehension, result: Callable[[Scope], Value]) -> Stream:
    b, loops = scope.b, node.generators
    if any(loop.is_async for loop in loops):
        raise Refusal("`async` is not supported.")
    own = names((loop.target for loop in loops), ast.Store)
    outermost = evaluate(scope, loops[0].iter)
    if not is_unordered(outermost):
        outermost = stored(b, iteration.iterated(b, outermost))

    def walk(
        loop_over: Callable[..., None], body: Callable[[Value], None], inner: Scope, at: int
    ) -> None:
        def visit(item: Value) -> None:
            assign(inner, loops[at].target, item)
            go_on(loops[at].ifs)
            for name in names([loops[at].target], ast.Store):
                b.variables.pop((inner.number, name), None)

        def go_on(tests: list[ast.expr]) -> None:
            if tests:
                holds = condition(inner, tests[0])
                if loop_over is _each_spelt_out and not b.known(holds):
                    raise Refusal("this condition must be known before the run.", "Use a list.")
                when(b, holds, lambda: go_on(tests[1:]))
            elif at + 1 < len(loops):
                walk(loop_over, body, inner, at + 1)
            else:
                body(result(inner))

        loop_over(b, evaluate(inner, loops[at].iter) if at else outermost, visit)

    def spell_out() -> list[Value]:
        items: list[Value] = []
        walk(_each_spelt_out, items.append, scope.inner(own), 0)
        return items

    def one(item: Value) -> Value:
        assign(inner := scope.inner(own), loops[0].target, item)
        value = result(inner)
        inner.keep(captured=False)
        return value

    def simplified() -> Value:
        nonlocal outermost
        if len(loops) > 1 or loops[0].ifs:
            return stream
        if isinstance(outermost, OneShot):
            outermost = outermost.simplified()
        if isinstance(outermost, Stream):
            return stream
        if iteration.is_spelt_out(b, outermost):
            return tuple(spell_out())
        sequence = iteration.counted(b, outermost)
        return replace(sequence, item=lambda i: one(sequence.item(i)), once=True)

    def over_sets(checked: Callable[[Value], Value]) -> Stream:
        rounds: list[Round] = []

        def loop_over(b: Builder, items: Value, visit: Callable[[Value], None]) -> None:
            def watched(item: Value) -> None:
                rounds.append(rounds[0] if rounds else Round(scope, node))
                try:
                    rounds[0].run(partial(visit, item))
                finally:
                    rounds.pop()

            if is_unordered(items):
                return iteration.each(b, iteration.members_of(b, items), watched)
            return iteration.each(b, items, visit)

        def give(body: Callable[[Value], None], item: Value) -> None:
            if not rounds:
                return body(item)
            with rounds[0].excused():
                return body(checked(item))

        def simpler() -> Value:
            return free if is_unordered(outermost) or (found := simplified()) is stream else found

        def feed(body: Callable[[Value], None]) -> None:
            walk(loop_over, partial(give, body), scope.inner(own), 0)

        free: Stream = replace(stream, feed=feed, simplified=simpler, over_sets=None)
        return free

    stream: Stream = Stream(
        lambda body: walk(iteration.each, body, scope.inner(own), 0),
        spell_out,
        simplified,
        held=(outermost,),
        over_sets=over_sets,
    )
    return stream


def _each_spelt_out(b: Builder, value: Value, body: Callable[[Value], None]) -> None:
    for item in spelt_out(b, value):
        body(item)
