"""Expressions, from left to right."""

import ast
from types import EllipsisType

from ..meaning import indexing, iteration, lists, operators, values
from ..meaning.arithmetic import as_float, present
from ..meaning.attributes import attribute
from ..meaning.builder import FALSE, Builder
from ..meaning.cases import for_each_form
from ..meaning.comparisons import comparison
from ..meaning.control import branch
from ..meaning.dicts import new_dict, snapshot
from ..meaning.instances import SUPER, as_class
from ..meaning.iteration import truth_of
from ..meaning.sharing import in_order
from ..meaning.values import Value
from ..places import Refusal
from ..primitives import ops
from ..reading.names import first_argument
from .comprehensions import stream_of
from .evaluation import condition, entries_of, evaluate, items_of, kept, short_circuit
from .passed_over import PASSED_OVER, passed_over
from .scopes import Closure, Scope
from .targets import assign
from .unsupported import refuse_syntax

_UNARY = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}


def _chain(scope: Scope, left: Value, links: list[tuple[ast.cmpop, ast.expr]]) -> Value:
    (how, node), *rest = links
    if isinstance(node, ast.Set) and isinstance(how, ast.In | ast.NotIn):
        right: Value = tuple(items_of(scope, node.elts))
    else:
        right = evaluate(scope, node)
    found = comparison(scope.b, how, left, right)
    if not rest:
        return found
    holds = truth_of(scope.b, found)
    return branch(scope.b, holds, lambda: _chain(scope, right, rest), lambda: FALSE)


def _only_starred(node: ast.Call) -> ast.expr | None:
    match node:
        case ast.Call(args=[ast.Starred(value=rows)], keywords=[]):
            return rows
    return None


def _super(scope: Scope, node: ast.Call) -> values.Method:
    given = items_of(scope, node.args) or [scope.read("__class__")]
    if not node.args:
        given.append(scope.read(first_argument(scope.function.node)))
    if len(given) != 2 or not (cls := as_class(given[0])):
        raise Refusal("`super` takes no arguments, or a class and an object.")
    return values.Method(given[1], SUPER, cls)


@for_each_form
def _spread(b: Builder, last: Value, call: tuple[Value, ...]) -> Value:
    """`f(x, *last)`."""
    return b.call(*call, *iteration.spelt_out(b, last))


def _call(scope: Scope, node: ast.Call) -> Value:
    function = evaluate(scope, node.func)
    if isinstance(function, values.Library) and function.name in PASSED_OVER:
        return passed_over(scope, function.name, node)
    if function == values.Library("builtins.zip") and (rows := _only_starred(node)):
        return scope.b.call(values.Library("toolkit.columns"), kept(scope, rows))
    if function == values.Library("builtins.super"):
        return _super(scope, node)
    is_users = (
        isinstance(function, values.Method)
        and values.class_of(function.owner)
        and not values.is_container(function.owner)
    )
    read = (
        kept
        if is_users
        or isinstance(function, Closure | values.TupleClass | values.Class | values.Either)
        else evaluate
    )
    match node:
        case ast.Call(args=[*first, ast.Starred(value=last)], keywords=[]):
            given = items_of(scope, first, read)
            with scope.b.setting(callers=scope.callers):
                return _spread(scope.b, evaluate(scope, last), (function, *given))
    arguments, keywords = items_of(scope, node.args[:1], read), dict[str, Value]()
    # np.where throws half of its arguments' items away, and any NaN or infinity with them.
    with scope.b.setting(quiet=scope.b.quiet or function == values.Library("numpy.where")):
        arguments += items_of(scope, node.args[1:], read)
    for keyword in node.keywords:
        value = keyword.value
        more = {keyword.arg: read(scope, value)} if keyword.arg else entries_of(scope, value)
        named = {name: each for name, each in more.items() if isinstance(name, str)}
        if len(named) < len(more):
            raise Refusal("`**` needs a dict whose keys are names.")
        for name in named.keys() & keywords.keys():
            raise Refusal(f"`{name}` is given twice.")
        keywords |= named
    with scope.b.setting(callers=scope.callers):
        return scope.b.call(function, *arguments, **keywords)


def _formatted(scope: Scope, node: ast.FormattedValue) -> Value:
    value = evaluate(scope, node.value)
    style = evaluate(scope, node.format_spec) if node.format_spec else ""
    conversion = "" if node.conversion == -1 else chr(node.conversion)
    return scope.b.call(values.Library("toolkit.shown"), value, conversion, style)


def _items(scope: Scope, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> values.Stream:
    return stream_of(scope, node, lambda inner: kept(inner, node.elt))


def _dict(scope: Scope, node: ast.Dict) -> Value:
    b, pairs, made = scope.b, list[Value](), None
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            pairs.append((kept(scope, key), kept(scope, value)))
        elif isinstance(more := snapshot(b, evaluate(scope, value)), values.Record):
            pairs += ((iteration.key_value(b, k), x) for k, x in in_order(b, more).items())
        else:  # its keys are known only to the run
            made = made or new_dict(b, ())
            for place, each in enumerate((tuple(pairs), b.call(values.Method(more, "items")))):
                with b.setting(site=(*b.site, value, place)):
                    b.call(values.Method(made, "update"), each)
            pairs = []
    if not made:
        return new_dict(b, tuple(pairs))
    b.call(values.Method(made, "update"), tuple(pairs))
    return made


def closure(scope: Scope, node: ast.FunctionDef | ast.Lambda) -> Closure:
    given = node.args
    positional = zip([*given.posonlyargs, *given.args][::-1], given.defaults[::-1], strict=False)
    pairs = [*reversed(list(positional)), *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    defaults = {argument.arg: kept(scope, value) for argument, value in pairs if value}
    return Closure(node, scope.function.source, scope.function.unit, defaults, scope)


def value_of(scope: Scope, node: ast.expr) -> Value:
    b = scope.b
    match node:
        case ast.Constant(value=bool() | int() | float() as number):
            return b.number(number)
        case ast.Constant(value=str() | None | EllipsisType() as itself):
            return itself
        case ast.Constant(value=complex() as number):
            return values.Complex(b.number(number.real), b.number(number.imag))
        case ast.Set():
            return b.call(values.Library("builtins.set"), tuple(items_of(scope, node.elts)))
        case ast.SetComp():
            return b.call(values.Library("builtins.set"), _items(scope, node))
        case ast.Name():
            return scope.read(node.id)
        case ast.Attribute():
            return attribute(b, present(b, evaluate(scope, node.value)), node.attr)
        case ast.Subscript():
            return indexing.read(b, evaluate(scope, node.value), evaluate(scope, node.slice))
        case ast.Slice():
            ends = (node.lower, node.upper, node.step)
            return slice(*(evaluate(scope, end) if end else None for end in ends))
        case ast.BinOp():
            left, right = evaluate(scope, node.left), evaluate(scope, node.right)
            minus = isinstance(getattr(node.right, "op", None), ast.USub)
            plain = [x for x in (left, right) if values.is_number(x) and x.type.python]
            if isinstance(node.op, ast.Pow) and minus and len(plain) == 2:
                left = as_float(b, plain[0])  # 2 ** -n
            return operators.binary(b, type(node.op), left, right)
        case ast.UnaryOp(op=ast.Not()):
            return b.test(ops.LOGICAL_NOT, condition(scope, node.operand))
        case ast.UnaryOp():
            return operators.unary(_UNARY[type(node.op)], b, evaluate(scope, node.operand))
        case ast.BoolOp():
            return short_circuit(scope, node.op, node.values, evaluate)
        case ast.Compare():
            links = list(zip(node.ops, node.comparators, strict=True))
            return _chain(scope, evaluate(scope, node.left), links)
        case ast.IfExp():
            ways = (lambda: evaluate(scope, node.body), lambda: evaluate(scope, node.orelse))
            return branch(b, condition(scope, node.test), *ways)
        case ast.Call():
            return _call(scope, node)
        case ast.Tuple():
            return tuple(items_of(scope, node.elts))
        case ast.List():
            return lists.list_of(b, items_of(scope, node.elts))
        case ast.Dict():
            return _dict(scope, node)
        case ast.GeneratorExp():
            return _items(scope, node)
        case ast.ListComp():
            items = _items(scope, node)
            if iteration.is_unordered(items.held[0]):
                return b.call(values.Library("toolkit.jumble"), items)
            return iteration.gathered(b, items)
        case ast.DictComp():
            stream = stream_of(scope, node, lambda own: (*items_of(own, (node.key, node.value)),))
            return new_dict(b, stream)
        case ast.NamedExpr():
            assign(scope, node.target, assigned := kept(scope, node.value))
            return assigned
        case ast.Lambda():
            return closure(scope, node)
        case ast.JoinedStr():
            return b.call(values.Library("toolkit.concatenated"), *items_of(scope, node.values))
        case ast.FormattedValue():
            return _formatted(scope, node)
    return refuse_syntax(node)
