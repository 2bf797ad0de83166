"""Calls. A function's body is walked anew at each of them, with that call's types."""

import ast
import inspect
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from inspect import Parameter, Signature
from types import FunctionType
from typing import cast

from settled.calls.installed import is_installed

from ..library.catalogue import find, method_name
from ..library.labels import of_strings
from ..library.registry import ENTRIES, Written
from ..library.seeding import is_as_generators
from ..meaning import enums
from ..meaning.arithmetic import present
from ..meaning.builder import Builder, Ended, Restart
from ..meaning.cases import by_forms, for_each_form, has_forms
from ..meaning.complexes import complex_call
from ..meaning.dicts import FIELDS
from ..meaning.instances import call_method, new_object
from ..meaning.joins import Join
from ..meaning.memory import ordered_like
from ..meaning.objects import call_own, own_method
from ..meaning.one_shot import one_shot
from ..meaning.sharing import make_table, on_heap
from ..meaning.sources import note_handed_kind
from ..meaning.values import (
    UNBOUND,
    Class,
    Complex,
    Either,
    Enumeration,
    Generator,
    Library,
    Method,
    Named,
    Namespace,
    Record,
    Ref,
    Set,
    Site,
    TupleClass,
    Value,
    View,
    as_listed,
    class_of,
    described,
    parts,
)
from ..places import Refusal
from ..reading.capsule import Source
from ..reading.capturing import capture
from ..reading.names import locals_of
from ..scalars import Type
from .evaluation import kept
from .expressions import value_of
from .generators import generator, is_generator
from .scopes import Closure, Scope
from .statements import run
from .subroutines import Inlining, call_subroutine
from .units import Unit

_MOST_RESTARTS = 100
_TAKING_COMPLEX = ("builtins.abs", "builtins.len", "cmath.exp")
_GIVING_ITERATORS = ("itertools.accumulate", "itertools.pairwise")
_GIVING_ROWS = ("ndarray.copy", "numpy.ascontiguousarray")  # whatever their argument's layout
_TAKING_ANY_FORM = ("list.", "dict.", "fields.", "heapq.", "toolkit.")
_signature = cache(inspect.signature)


@cache
def _captured(written: Written) -> list[Source]:
    assert isinstance(written.function, FunctionType)
    return capture(written.function)


def _parameter(name: str, kind: inspect._ParameterKind, defaults: dict[str, Value]) -> Parameter:
    return Parameter(name, kind, default=defaults.get(name, Parameter.empty))


def _signature_of(given: ast.arguments, defaults: dict[str, Value]) -> Signature:
    groups = (
        (given.posonlyargs, Parameter.POSITIONAL_ONLY),
        (given.args, Parameter.POSITIONAL_OR_KEYWORD),
        ([given.vararg], Parameter.VAR_POSITIONAL),
        (given.kwonlyargs, Parameter.KEYWORD_ONLY),
        ([given.kwarg], Parameter.VAR_KEYWORD),
    )
    named = ((each.arg, kind) for arguments, kind in groups for each in arguments if each)
    return Signature([_parameter(name, kind, defaults) for name, kind in named])


def _bound(
    name: str, signature: Signature, /, *arguments: object, **keywords: Value
) -> dict[str, Value]:
    hidden = sum(isinstance(each, Builder | Generator) for each in arguments[:2])
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        taken = ", ".join(list(signature.parameters)[hidden:])
        raise Refusal(f"`{name}`: {error}; it takes {taken or 'none'} here.") from None
    bound.apply_defaults()
    return {name: Record(x) if isinstance(x, dict) else x for name, x in bound.arguments.items()}


class Caller:
    def __init__(self, b: Builder) -> None:
        self._b = b
        self._inlining = Inlining(b)
        self._walked: list[Site] = []

    def _written(self, function: Written) -> Closure:
        kept = self._b.lessons.kept
        if function not in kept:
            kept[function] = Unit(self._b, _captured(function), is_library=True).function(0)
        return cast(Closure, kept[function])

    def _method(
        self, method: Method, arguments: tuple[Value, ...], keywords: dict[str, Value]
    ) -> Value:
        b, owner = self._b, present(self._b, method.owner)
        if isinstance(owner, Either):
            call = partial(self._method, arguments=arguments, keywords=keywords)
            return by_forms(b, owner, lambda form: call(replace(method, owner=form)))
        if isinstance(owner, Set) or (
            isinstance(owner, Record) and f"dict.{method.name}" not in ENTRIES
        ):
            owner = on_heap(b, owner) if b.has_heap else owner
        if isinstance(owner, Ref) and owner.cls is FIELDS and FIELDS.find(method.name) is UNBOUND:
            make_table(b, owner.pool)
        cls = owner if isinstance(owner, Class) else class_of(owner)
        if cls and not (isinstance(owner, Named) and cls.find(method.name) is UNBOUND):
            return call_method(b, replace(method, owner=owner), *arguments, **keywords)
        if b.handed == owner and not is_as_generators(method):
            note_handed_kind(b)
        return self(Library(method_name(method)), owner, *arguments, **keywords)

    def __call__(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
        match function := present(self._b, function):
            case Either():
                return by_forms(self._b, function, lambda form: self(form, *arguments, **keywords))
            case Library(name=name) if not name.startswith(_TAKING_ANY_FORM) and any(
                map(has_forms, arguments)
            ):
                return for_each_form(lambda b, *given: self(function, *given, **keywords))(
                    self._b, *arguments
                )
            case Class():
                return new_object(self._b, function, *arguments, **keywords)
            case TupleClass(cls=Class() as cls) if cls in self._b.heap.classes:
                return new_object(self._b, cls, *arguments, **keywords)
            case Closure():
                return self._inline(function, arguments, keywords)
            case Written():
                return self._inline(self._written(function), arguments, keywords)
            case Enumeration():
                return enums.by_value(self._b, function, *arguments, **keywords)
            case Method() if enums.function_of(function) is not UNBOUND:
                return enums.call(self._b, function, *arguments, **keywords)
            case Method(owner=Complex() as z):
                return complex_call(self._b, function.name, z, *arguments, **keywords)
            case Library(name=name) if (
                arguments
                and isinstance(first := arguments[0], Complex)
                and (name.startswith("numpy.") or name in _TAKING_COMPLEX)
            ):
                short = name.partition(".")[2]
                return complex_call(self._b, short, first, *arguments[1:], **keywords)
            case Method():
                return self._method(function, arguments, keywords)
            case Type():
                return self(Library("ndarray.astype"), *arguments, function)
            case TupleClass():
                either, defaults = Parameter.POSITIONAL_OR_KEYWORD, function.defaults
                fields = [_parameter(name, either, defaults) for name in function.fields]
                given = _bound(function.name, Signature(fields), *arguments, **keywords)
                return Named(given.values(), function.fields, function.behaviour)
            case Library():
                if (made := of_strings(self._b, function.name, arguments, keywords)) is not UNBOUND:
                    return made
                handler, short = find(function.name), function.name.rpartition(".")[2]
                _bound(short, _signature(handler), self._b, *arguments, **keywords)
                result = handler(self._b, *arguments, **keywords)
                if function.name in _GIVING_ITERATORS:
                    return one_shot(self._b, result)
                if self._b.in_library or function.name in _GIVING_ROWS:
                    return result
                return ordered_like(self._b, result, [*arguments, *keywords.values()])
            case Named() | Ref() | Namespace() if own_method(function, "call"):
                return call_own(self._b, "call", function, *arguments, **keywords)
            case Namespace() | Class():
                raise Refusal(f"a kernel cannot call the class or object `{function.name}`.")
        raise Refusal(f"{described(function)} cannot be called.")

    def _inline(
        self, function: Closure, arguments: tuple[Value, ...], keywords: dict[str, Value]
    ) -> Value:
        b, node, users = self._b, function.node, not function.unit.is_library
        name = "lambda" if isinstance(node, ast.Lambda) else node.name
        signature = _signature_of(node.args, function.defaults)
        try:
            given = _bound(name, signature, *arguments, **keywords)
        except Refusal:
            if users and is_installed(function.source.file) and not is_installed(b.place.file):
                raise Refusal("this call of an installed package does not compile.") from None
            raise
        if not function.around:
            for each in given.keys() & function.source.sequences:
                if isinstance(view := given[each], View) and not view.storage.is_local:
                    given[each] = as_listed(view)
        if b.site and is_generator(function):
            return generator(b, function, given, run)
        if users and self._inlining.is_kept_apart(function, given):
            return call_subroutine(b, function, given, self._walk)
        if not (users and b.site) or b.site in self._walked:
            return self._walk(function, given)
        # What is learnt of a call's own lists concerns nothing before it, so only it starts again.
        self._walked.append(b.site)
        variables, statements, calls = b.variables, len(b.block), len(self._walked)
        effects, refusals = b.standing_effects, b.refusals
        for _ in range(_MOST_RESTARTS):
            b.variables, b.standing_effects, b.refusals = dict(variables), effects, refusals
            try:
                return self._walk(function, given)
            except Restart as restart:
                if not restart.stays_inside(b.site):
                    raise
                del b.block[statements:], self._walked[calls:]
        raise Restart

    def _walk(self, function: Closure, given: dict[str, Value]) -> Value:
        b, node = self._b, function.node
        key = b.new_scope(), "the operands so far"
        callers = () if b.callers is None else (b.place, *b.callers)
        if function.around:  # it may change what the calling expression has already taken
            b.variables[key] = tuple(x for x in parts(*b.operands) if isinstance(x, Record | View))
        with self._inlining.of(function), Join(b) as returns, b.setting(changing=set()):
            own, around = locals_of(node), function.around
            scope = Scope(b, value_of, function, own, around, b.site, callers, returns)
            scope.enter(given)
            with suppress(Ended):
                if isinstance(node, ast.Lambda):
                    returns.leave(kept(scope, node.body))
                run(scope, node.body)
                returns.arrive()
            result = returns.close()
        b.variables.pop(key, None)
        return result
