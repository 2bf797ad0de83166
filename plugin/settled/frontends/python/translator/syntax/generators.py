"""Generator functions as helpers. A loop over one walks its body, and its own at each `yield`."""

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from ..form import Const
from ..meaning.builder import Builder, Ended, Level
from ..meaning.iteration import each, spelt_out
from ..meaning.joins import Join
from ..meaning.memory import stored
from ..meaning.one_shot import iterator_site, nameable
from ..meaning.values import Counted, Library, Stream, Value
from ..places import Refusal
from ..reading.names import locals_of
from ..scalars import INT
from .chains import yield_step
from .evaluation import evaluate, kept
from .expressions import value_of
from .nodes import own_nodes
from .resuming import resumable
from .scopes import Closure, Scope

T = TypeVar("T")
Body = Callable[[Value], None]
Run = Callable[[Scope, list[ast.stmt]], None]

# What the builder knows of the place where the loop stands, and not of the one that yields.
_THE_LOOPS_OWN = ("place", "site", "callers", "in_library", "quiet", "catcher", "handling")


@dataclass(eq=False, kw_only=True)
class _Frame(Scope):
    body: Body  # of the loop that runs over the generator


def is_generator(function: Closure) -> bool:
    return bool(own_nodes(function.node, ast.Yield | ast.YieldFrom))


def generator(b: Builder, function: Closure, given: dict[str, Value], run: Run) -> Value:
    """What the call gives. None of the function has run yet."""
    node, site, callers = function.node, b.site, (b.place, *(b.callers or ()))
    if isinstance(node, ast.Lambda):
        raise Refusal("a lambda cannot yield.")
    if site[-1] in site[:-1]:
        raise Refusal(f"the generator `{node.name}` calls itself.")
    given = {name: stored(b, value) for name, value in given.items()}
    if b.has_heap and iterator_site(b) in b.heap.sites:
        maker = replace(function, node=resumable(node), defaults={})
        resume = b.call(maker, Library("toolkit.iterator"), Library("toolkit.step"), **given)
        return b.call(b.call(Library("toolkit.container"), "Resumable"), resume)
    yields = own_nodes(node, ast.Yield | ast.YieldFrom)

    def feed(body: Body) -> None:
        around, in_element = {name: getattr(b, name) for name in _THE_LOOPS_OWN}, b.in_element

        def resume(item: Value) -> None:
            if b.in_element != in_element:
                raise Refusal("a parallel loop cannot yield.")
            with b.setting(**around):
                body(item)

        # Each yield repeats the loop's body, and so its appends.
        levels = [*b.levels, Level(Const(len(yields), INT))]
        with Join(b) as returns, b.setting(changing=set(), levels=levels):
            own, outer = locals_of(node), function.around
            frame = _Frame(b, value_of, function, own, outer, site, callers, returns, body=resume)
            frame.enter(given)
            with suppress(Ended):
                run(frame, node.body)
                returns.arrive()
            returns.close()

    def spell_out() -> list[Value]:
        if not is_straight:
            raise Refusal("the number of a generator's items is not known before the run.")
        b.variables[key := (b.new_scope(), "what it has yielded")] = ()
        feed(lambda item: b.variables.update({key: (*spelt_out(b, b.variables[key]), item)}))
        return spelt_out(b, b.variables.pop(key))

    at_the_top = [line.value for line in node.body if isinstance(line, ast.Expr)]
    is_straight = not own_nodes(node, ast.Return) and all(
        isinstance(one, ast.Yield) and one in at_the_top for one in yields
    )
    held = tuple(given.values())
    made: Stream = Stream(
        feed,
        spell_out,
        lambda: made,
        held=held,
        varies=not is_straight,
        sites=frozenset([iterator_site(b)]),
    )
    return nameable(b, made)


def give(scope: Scope, node: ast.Yield | ast.YieldFrom) -> None:
    """To the loop that runs over the generator. The model's own function ends a step."""
    body = scope.body if isinstance(scope, _Frame) else lambda item: yield_step(scope.b, item)
    if isinstance(node, ast.YieldFrom):
        each(scope.b, evaluate(scope, node.value), body)
    else:
        body(kept(scope, node.value) if node.value else None)


def returned(scope: Scope, node: ast.expr) -> Value:
    """A generator expression takes along the variables of the function that it leaves."""
    b = scope.b
    if not isinstance(node, ast.GeneratorExp):
        return kept(scope, node)
    stream = evaluate(scope, node)
    assert isinstance(stream, Stream)
    taken = {key: value for key, value in b.variables.items() if key[0] == scope.number}

    def within(walk: Callable[..., T], *arguments: object) -> T:
        b.variables |= taken
        result = walk(*arguments)
        scope.keep(captured=False)
        return result

    def simplified() -> Value:
        if isinstance(simple := within(stream.simplified), Counted):
            return replace(simple, item=partial(within, simple.item), held=(simple, *held))
        return made if simple is stream else simple

    held = (*stream.held, *taken.values())
    feed, spell_out = partial(within, stream.feed), partial(within, stream.spell_out)
    made = Stream(feed, spell_out, simplified, held=held)
    return nameable(b, made)
