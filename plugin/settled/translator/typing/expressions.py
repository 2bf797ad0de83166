"""Expressions, from left to right."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import EllipsisType

from settled.errors import suggestion
from settled.translator.form import Const, Draw, Operand, Var
from settled.translator.names import names
from settled.translator.places import Refusal
from settled.translator.scalars import INT
from settled.translator.typing import indexing, iteration, lists, operators, values
from settled.translator.typing.arithmetic import as_float, present
from settled.translator.typing.arrays import elementwise, transposed
from settled.translator.typing.builder import FALSE, Builder
from settled.translator.typing.control import branch, when
from settled.translator.typing.iteration import spelt_out, truth_of
from settled.translator.typing.memory import size_of, stored
from settled.translator.typing.scopes import Closure, Scope, usable
from settled.translator.typing.syntax import refuse_syntax
from settled.translator.typing.values import Counted, Lazy, Record, Stream, Value, View, described

Comprehension = ast.ListComp | ast.GeneratorExp | ast.DictComp

_FOR_DEBUGGING = ("builtins.print", "builtins.breakpoint", "pdb.set_trace", "warnings.warn")


def evaluate(scope: Scope, node: ast.expr) -> Value:
    with scope.at(node):
        return _value(scope, node)


def kept(scope: Scope, node: ast.expr) -> Value:
    """The value in a form that lasts: in memory, and not used up by a loop."""
    with scope.at(node):
        return lasting(scope.b, _value(scope, node))


def lasting(b: Builder, value: Value) -> Value:
    if b.in_library:
        return value
    if isinstance(value, Stream) or (isinstance(value, Counted) and value.once):
        raise Refusal("an iterator must be used where it is made. Wrap it in list(...).")
    return stored(b, value)


def condition(scope: Scope, node: ast.expr) -> Operand:
    """Only the truth matters here, so the operands of `and` and `or` need no common type."""
    with scope.at(node):
        if isinstance(node, ast.BoolOp):
            found: Operand = _short_circuit(scope, node.op, node.values, condition)
            return found
        return truth_of(scope.b, _value(scope, node))


def _short_circuit(
    scope: Scope, how: ast.boolop, nodes: list[ast.expr], read: Callable[[Scope, ast.expr], Value]
) -> Value:
    first = read(scope, nodes[0])
    if len(nodes) == 1:
        return first
    decided = first.value if isinstance(first, values.Maybe) and isinstance(how, ast.Or) else first
    if values.is_number(first) and first.type.is_bool:
        decided = Const(isinstance(how, ast.Or), first.type)
    ways = [lambda: _short_circuit(scope, how, nodes[1:], read), lambda: decided]
    return branch(
        scope.b, truth_of(scope.b, first), *ways[:: 1 if isinstance(how, ast.And) else -1]
    )


def _chain(scope: Scope, left: Value, links: list[tuple[ast.cmpop, ast.expr]]) -> Value:
    (how, node), *rest = links
    if isinstance(node, ast.Set) and isinstance(how, ast.In | ast.NotIn):
        right: Value = tuple(_items(scope, node.elts))
    else:
        right = evaluate(scope, node)
    found = operators.comparison(scope.b, how, left, right)
    if not rest:
        return found
    holds = truth_of(scope.b, found)
    return branch(scope.b, holds, lambda: _chain(scope, right, rest), lambda: FALSE)


def _items(
    scope: Scope, nodes: Iterable[ast.expr], read: Callable[..., Value] = kept
) -> list[Value]:
    found = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            found += spelt_out(scope.b, evaluate(scope, node.value))
        else:
            found.append(read(scope, node))
    return found


def _entries(scope: Scope, node: ast.expr) -> dict[Value, Value]:
    if not isinstance(given := evaluate(scope, node), Record):
        raise Refusal(f"`**` needs a dict, and this is {described(given)}. Use a dict.")
    return given.entries


def skim(scope: Scope, node: ast.AST | None) -> None:
    """For what only CPython needs, such as a print. A call that may have an effect is still made."""
    if isinstance(node, ast.Call):
        keys = [scope.key(name) for name in names([node], ast.Load)]
        used = [scope.b.variables.get(key) for key in keys if key]
        outside = scope.function.source.outside.get(getattr(node.func, "id", ""))
        if (
            any(isinstance(value, values.Generator | Closure) for value in used)
            or (isinstance(outside, dict) and "function" in outside)
            or getattr(node.func, "attr", "") in ("pop", "append", "sort", "fill")
        ):
            evaluate(scope, node)
            return
    if isinstance(node, ast.IfExp | ast.BoolOp | Comprehension | ast.NamedExpr):
        with scope.b.setting(block=[], variables=dict(scope.b.variables)):
            for child in ast.iter_child_nodes(node):
                skim(scope, child)
            if scope.b.block or isinstance(node, ast.NamedExpr):
                raise Refusal(
                    "only a replay runs this, so it must have no effect. Assign it first."
                )
        return
    for child in ast.iter_child_nodes(node) if node else ():
        skim(scope, child)


def _call(scope: Scope, node: ast.Call) -> Value:
    function = evaluate(scope, node.func)
    if isinstance(function, values.Library) and function.name in _FOR_DEBUGGING:
        for argument in (*node.args, *node.keywords):
            skim(scope, argument)
        return None
    read = kept if isinstance(function, Closure | values.TupleClass) else evaluate
    arguments, keywords = _items(scope, node.args[:1], read), {}
    # np.where throws half of its arguments' items away, and any NaN or infinity with them.
    with scope.b.setting(quiet=scope.b.quiet or function == values.Library("numpy.where")):
        arguments += _items(scope, node.args[1:], read)
    for keyword in node.keywords:
        value = keyword.value
        keywords |= {keyword.arg: read(scope, value)} if keyword.arg else _entries(scope, value)
    with scope.b.setting(caller=scope):
        return scope.b.call(function, *arguments, **keywords)


def _attribute(b: Builder, owner: Value, name: str) -> Value:
    match owner, name:
        case values.Namespace(), _:
            if name not in owner.attributes:
                raise Refusal(
                    f"`{owner.name}` has no `{name}` that settled can see. Use its full name."
                )
            return usable(owner.attributes[name])
        case values.Library(), _:
            return values.Library(f"{owner.name}.{name}")
        case values.Named(), _:
            if name not in owner.fields:
                raise Refusal(f"the tuple has no field `{name}`. {suggestion(name, owner.fields)}")
            return owner[owner.fields.index(name)]
        case View() | Lazy(), "shape":
            return owner.shape
        case View() | Lazy(), "size":
            return size_of(b, owner.shape)
        case View() | Lazy(), "ndim":
            return Const(len(owner.shape), INT)
        case View() | Lazy(), "T":
            return transposed(b, owner)
        case View() | Lazy(), "flat":
            return b.call(values.Library("numpy.ravel"), owner)
        case View() | Lazy() | Const() | Var(), "dtype":
            return owner.type.numpy
        case values.Generator(), "index":
            b.block.append(Draw((), index := Var(INT), "index"))
            b.insist(
                b.test("less_equal", Const(0, INT), index),
                "OverflowError: the index is 2**63 or more",
            )
            return index
        case values.Generator(), "tally":
            return values.Tallies()
        case values.Tallies(name=None), _:
            return values.Tallies(name)
    return values.Method(owner, name)


def assign(scope: Scope, target: ast.expr, value: Value) -> None:
    b = scope.b
    with scope.at(target):
        match target:
            case ast.Name():
                scope.write(target.id, lasting(b, value))
            case ast.Tuple() | ast.List():
                for inner, part in _unpacked(b, target.elts, value):
                    assign(scope, inner, part)
            case ast.Subscript():
                owner = evaluate(scope, target.value)
                assign_item(scope, target, owner, evaluate(scope, target.slice), value)
            case _:
                raise Refusal("an attribute cannot be assigned. Use a variable, or a dict's entry.")


def _unpacked(
    b: Builder, targets: list[ast.expr], value: Value
) -> Iterable[tuple[ast.expr, Value]]:
    stars = [i for i, target in enumerate(targets) if isinstance(target, ast.Starred)]
    items = spelt_out(b, value, None if stars else len(targets))
    for first in stars:
        if (end := len(items) - (len(targets) - first - 1)) < first:
            raise Refusal(f"{len(items)} values are too few to unpack here. Match the two.")
        items[first:end] = [lists.list_of(b, items[first:end])]
    return zip((t.value if isinstance(t, ast.Starred) else t for t in targets), items, strict=True)


def assign_item(
    scope: Scope, target: ast.Subscript, owner: Value, key: Value, value: Value
) -> None:
    b = scope.b
    if not isinstance(owner, Record):
        return indexing.write(b, owner, key, value)
    holders = [
        part
        for each in b.variables.values()
        for part in values.parts(each)
        if isinstance(part, Record) and part.origins & owner.origins
    ]
    if len(holders) != 1 or not isinstance(target.value, ast.Name):
        raise Refusal(
            "a dict can be changed only through the one local name that it has. Return a new "
            "dict, or use an array."
        )
    return scope.write(target.value.id, indexing.with_entry(b, owner, key, lasting(b, value)))


def _stream(scope: Scope, node: Comprehension, result: Callable[[Scope], Value]) -> Stream:
    b, loops = scope.b, node.generators
    if any(loop.is_async for loop in loops):
        raise Refusal("`async` is not supported. Use a plain `for`.")
    if any(isinstance(each, ast.NamedExpr) for each in ast.walk(node)):
        raise Refusal("`:=` is not supported inside a comprehension. Use a `for` statement.")
    own = names((loop.target for loop in loops), ast.Store)
    outermost = stored(b, evaluate(scope, loops[0].iter))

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
                if loop_over is _each_spelt_out and not (holds := b.known(holds)):  # type: ignore[assignment]
                    raise Refusal("this condition must be known before the run. Use a list.")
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
        if len(loops) > 1 or loops[0].ifs or isinstance(outermost, Stream):
            return stream
        if iteration.is_spelt_out(b, outermost):
            return tuple(spell_out())
        sequence = iteration.counted(b, outermost)
        return replace(sequence, item=lambda i: one(sequence.item(i)), once=True)

    stream = Stream(
        lambda body: walk(iteration.each, body, scope.inner(own), 0), spell_out, simplified
    )
    return stream


def _each_spelt_out(b: Builder, value: Value, body: Callable[[Value], None]) -> None:
    for item in spelt_out(b, value):
        body(item)


def _formatted(scope: Scope, node: ast.FormattedValue) -> str:
    value = evaluate(scope, node.value)
    fixed = scope.b.known(value) if values.is_number(value) else None
    if not (fixed or isinstance(value, str)) or node.conversion != -1:
        raise Refusal("a string's text must be known before the run. Format it in a print.")
    style = evaluate(scope, node.format_spec) if node.format_spec else ""
    return format(fixed.value if fixed else value, style)


def closure(scope: Scope, node: ast.FunctionDef | ast.Lambda) -> Closure:
    given = node.args
    positional = zip([*given.posonlyargs, *given.args][::-1], given.defaults[::-1], strict=False)
    pairs = [*reversed(list(positional)), *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    defaults = {argument.arg: kept(scope, value) for argument, value in pairs if value}
    return Closure(node, scope.function.source, scope.function.unit, defaults, scope)


def _value(scope: Scope, node: ast.expr) -> Value:
    b = scope.b
    match node:
        case ast.Constant(value=bool() | int() | float() as number):
            return b.number(number)
        case ast.Constant(value=str() | None) | ast.Constant(value=EllipsisType()):
            return node.value
        case ast.Name():
            return scope.read(node.id)
        case ast.Attribute():
            return _attribute(b, present(b, evaluate(scope, node.value)), node.attr)
        case ast.Subscript():
            return indexing.read(b, evaluate(scope, node.value), evaluate(scope, node.slice))
        case ast.Slice():
            return slice(
                *(end and evaluate(scope, end) for end in (node.lower, node.upper, node.step))
            )
        case ast.BinOp():
            left, right = evaluate(scope, node.left), evaluate(scope, node.right)
            minus = isinstance(getattr(node.right, "op", None), ast.USub)
            if isinstance(node.op, ast.Pow) and minus and values.is_number(left):
                left = as_float(b, left)  # 2 ** -n
            return operators.binary(b, operators.ARITHMETIC[type(node.op)], left, right)
        case ast.UnaryOp(op=ast.Not()):
            return b.test("logical_not", condition(scope, node.operand))
        case ast.UnaryOp():
            if isinstance(operand := evaluate(scope, node.operand), tuple | values.List):
                raise Refusal("lists and tuples have no such arithmetic. Use np.array(...).")
            return elementwise(b, operators.UNARY[type(node.op)], operand)
        case ast.BoolOp():
            return _short_circuit(scope, node.op, node.values, evaluate)
        case ast.Compare():
            links = list(zip(node.ops, node.comparators, strict=True))
            return _chain(scope, evaluate(scope, node.left), links)
        case ast.IfExp():
            ways = (lambda: evaluate(scope, node.body), lambda: evaluate(scope, node.orelse))
            return branch(b, condition(scope, node.test), *ways)
        case ast.Call():
            return _call(scope, node)
        case ast.Tuple():
            return tuple(_items(scope, node.elts))
        case ast.List():
            return lists.list_of(b, _items(scope, node.elts))
        case ast.Dict():
            entries = {}
            for key, value in zip(node.keys, node.values, strict=True):
                if key:
                    name = indexing.key_of(b, evaluate(scope, key))
                entries |= {name: kept(scope, value)} if key else _entries(scope, value)
            return Record(entries, frozenset([object()]))
        case ast.GeneratorExp():
            return _stream(scope, node, lambda inner: kept(inner, node.elt))
        case ast.ListComp():
            return iteration.gathered(b, _stream(scope, node, lambda inner: kept(inner, node.elt)))
        case ast.DictComp():
            pairs = _stream(scope, node, lambda inner: _items(inner, (node.key, node.value)))
            entries = {indexing.key_of(b, key): value for key, value in pairs.spell_out()}
            return Record(entries, frozenset([object()]))
        case ast.NamedExpr():
            assign(scope, node.target, value := kept(scope, node.value))
            return value
        case ast.Lambda():
            return closure(scope, node)
        case ast.JoinedStr():
            return "".join(evaluate(scope, part) for part in node.values)
        case ast.FormattedValue():
            return _formatted(scope, node)
    return refuse_syntax(node)
