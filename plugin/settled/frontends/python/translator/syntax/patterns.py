"""`match`. A pattern asks its questions as a model would, with `isinstance`, `len` and `==`."""

import ast
from collections.abc import Callable
from contextlib import suppress

from ..form import Const
from ..meaning import indexing
from ..meaning.attributes import attribute
from ..meaning.builder import Ended
from ..meaning.comparisons import comparison
from ..meaning.control import branch
from ..meaning.iteration import length_of, spelt_out, truth_of
from ..meaning.joins import Join
from ..meaning.values import Class, Library, Maybe, TupleClass, Value
from ..places import Refusal
from ..primitives import ops
from ..reading.names import assigned
from ..scalars import INT
from .evaluation import condition, evaluate, kept
from .scopes import Scope

Captures = dict[str, Value]

_SEQUENCES = tuple(Library(f"builtins.{name}") for name in ("list", "tuple", "range"))


class _Matcher:
    """Goes on where a pattern fits, and otherwise jumps to `failed`."""

    def __init__(self, scope: Scope, failed: Join) -> None:
        self._scope, self._b, self._failed = scope, scope.b, failed

    def require(self, holds: Value) -> None:
        branch(self._b, truth_of(self._b, holds), lambda: None, self._failed.leave)

    def captures(self, node: ast.pattern, value: Value) -> Captures:
        b = self._b
        match node:
            case ast.MatchAs():
                inner = self.captures(node.pattern, value) if node.pattern else {}
                return inner | ({node.name: value} if node.name else {})
            case ast.MatchOr():
                return self._either(node, value)
            case ast.MatchValue():
                self.require(comparison(b, ast.Eq(), value, evaluate(self._scope, node.value)))
            case ast.MatchSingleton(value=bool() as flag):
                value = self._instance(value, Library("builtins.bool"))
                self.require(comparison(b, ast.Eq(), value, b.number(flag)))
            case ast.MatchSingleton():
                self.require(comparison(b, ast.Is(), value, None))
            case ast.MatchSequence():
                return self._sequence(node.patterns, self._instance(value, _SEQUENCES))
            case ast.MatchMapping():
                return self._mapping(node, self._instance(value, Library("builtins.dict")))
            case ast.MatchClass():
                return self._object(node, value)
        return {}

    def _instance(self, value: Value, classes: Value) -> Value:
        if isinstance(value, Maybe):
            self.require(value.present)
            value = value.value
        self.require(self._b.call(Library("builtins.isinstance"), value, classes))
        return value

    def _either(self, node: ast.MatchOr, value: Value) -> Captures:
        b, names = self._b, sorted(assigned(node))
        with Join(b) as fitted:
            with suppress(Ended):
                for option in node.patterns:
                    with Join(b) as failed:
                        with suppress(Ended):
                            found = _Matcher(self._scope, failed).captures(option, value)
                            fitted.arrive(tuple(found[name] for name in names))
                        failed.close()
                self._failed.arrive()
            return dict(zip(names, spelt_out(b, fitted.close()), strict=True))

    def _sequence(self, patterns: list[ast.pattern], value: Value) -> Captures:
        b, found = self._b, Captures()
        star = next((i for i, x in enumerate(patterns) if isinstance(x, ast.MatchStar)), None)
        least = Const(len(patterns) - (star is not None), INT)
        self.require(
            b.test(ops.EQUAL if star is None else ops.LESS_EQUAL, least, length_of(b, value))
        )
        for place, pattern in enumerate(patterns):
            from_end = place - len(patterns)
            if not isinstance(pattern, ast.MatchStar):
                index = b.number(place if star is None or place < star else from_end)
                found |= self.captures(pattern, indexing.read(b, value, index))
            elif pattern.name:
                middle = slice(
                    b.number(place), b.number(from_end + 1) if from_end + 1 else None, None
                )
                with b.setting(site=(*b.site, pattern)):
                    items = indexing.read(b, value, middle)
                    found[pattern.name] = b.call(Library("builtins.list"), items)
        return found

    def _mapping(self, node: ast.MatchMapping, value: Value) -> Captures:
        if node.rest:
            raise Refusal("a pattern cannot take the rest of a dict.")
        b, found = self._b, Captures()
        for written, pattern in zip(node.keys, node.patterns, strict=True):
            self.require(comparison(b, ast.In(), key := evaluate(self._scope, written), value))
            found |= self.captures(pattern, indexing.read(b, value, key))
        return found

    def _object(self, node: ast.MatchClass, value: Value) -> Captures:
        value, found = self._instance(value, cls := evaluate(self._scope, node.cls)), Captures()
        if isinstance(cls, Library) and len(node.patterns) == 1 and not node.kwd_attrs:
            return self.captures(node.patterns[0], value)  # as in `int(n)`
        fields = cls.fields if isinstance(cls, TupleClass) else ()
        if isinstance(cls, Class) and isinstance(names := cls.find("__match_args__"), tuple):
            fields = tuple(map(str, names))
        if len(fields) < len(node.patterns):
            raise Refusal("settled cannot tell which attributes this pattern means.")
        by_place = zip(fields, node.patterns, strict=False)
        for name, pattern in (*by_place, *zip(node.kwd_attrs, node.kwd_patterns, strict=True)):
            found |= self.captures(pattern, attribute(self._b, value, name))
        return found


def match_statement(scope: Scope, node: ast.Match, arm: Callable[[list[ast.stmt]], None]) -> None:
    b, subject = scope.b, kept(scope, node.subject)
    held = b.new_scope(), "the subject"
    with Join(b) as done:
        with suppress(Ended):
            for case in node.cases:
                with Join(b) as failed:
                    with suppress(Ended):
                        b.variables[held], matcher = subject, _Matcher(scope, failed)
                        for name, value in matcher.captures(case.pattern, subject).items():
                            scope.write(name, value)
                        if case.guard:
                            matcher.require(condition(scope, case.guard))
                        del b.variables[held]
                        arm(case.body)
                        done.arrive()
                    failed.close()
            del b.variables[held]
            arm([])
            done.arrive()
        done.close()
