"""`functools.partial` and the module `operator`."""

import ast
from functools import partial

from ..meaning import indexing
from ..meaning.arithmetic import present
from ..meaning.attributes import attribute
from ..meaning.binary import OPERATORS, How
from ..meaning.builder import Builder
from ..meaning.comparisons import comparison
from ..meaning.iteration import lasting, spelt_out
from ..meaning.one_shot import nameable
from ..meaning.operators import binary, unary
from ..meaning.values import Behaviour, Library, Named, Record, Value
from ..places import Refusal
from .registry import enter, handles

_PARTIAL = Behaviour(-2, is_tuple=False, methods={"__call__": Library("toolkit.call_partial")})
_COMPARISONS = {
    "lt": ast.Lt,
    "le": ast.LtE,
    "eq": ast.Eq,
    "ne": ast.NotEq,
    "ge": ast.GtE,
    "gt": ast.Gt,
}


def _kept(b: Builder, value: Value) -> Value:
    return lasting(b, nameable(b, value))


def made_partial(*parts: Value) -> Named:
    return Named(parts, ("func", "args", "keywords"), _PARTIAL)


@handles("partial", "functools")
def _partial(b: Builder, function: Value, /, *arguments: Value, **keywords: Value) -> Named:
    named = Record({name: _kept(b, each) for name, each in keywords.items()})
    return made_partial(function, tuple(_kept(b, each) for each in arguments), named)


@handles("call_partial", "toolkit")
def _call_partial(b: Builder, made: Named, /, *arguments: Value, **keywords: Value) -> Value:
    function, first, named = made
    assert isinstance(named, Record)
    given = {str(name): _kept(b, each) for name, each in (named.entries | keywords).items()}
    return b.call(function, *spelt_out(b, first), *(_kept(b, x) for x in arguments), **given)


def _one_or_all(found: list[Value]) -> Value:
    return found[0] if len(found) == 1 else tuple(found)


@handles("get_items", "toolkit")
def _get_items(b: Builder, keys: Value, owner: Value, /) -> Value:
    return _one_or_all([indexing.read(b, owner, key) for key in spelt_out(b, keys)])


@handles("get_attributes", "toolkit")
def _get_attributes(b: Builder, paths: Value, owner: Value, /) -> Value:
    def follow(path: Value) -> Value:
        if not isinstance(path, str):
            raise Refusal("an attribute's name must be known before the run.")
        found = owner
        for name in path.split("."):
            found = attribute(b, present(b, found), name)
        return found

    return _one_or_all([follow(path) for path in spelt_out(b, paths)])


def _getter(name: str, b: Builder, first: Value, /, *others: Value) -> Named:
    return _partial(b, Library(f"toolkit.get_{name}"), (first, *others))


def _binary(how: How, b: Builder, x: Value, y: Value, /) -> Value:
    return binary(b, how, x, y)


def _compared(how: ast.cmpop, b: Builder, x: Value, y: Value, /) -> Value:
    return comparison(b, how, x, y)


enter("itemgetter", partial(_getter, "items"), "operator")
enter("attrgetter", partial(_getter, "attributes"), "operator")
enter("neg", partial(unary, "neg"), "operator")
for _how, (_name, *_) in OPERATORS.items():
    enter(_name + "_" * (_name in ("and", "or")), partial(_binary, _how), "operator")
for _name, _test in _COMPARISONS.items():
    enter(_name, partial(_compared, _test()), "operator")
