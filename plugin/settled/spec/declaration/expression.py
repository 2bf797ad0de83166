"""Derived quantities: parsed into a postfix program, and never executed as code."""

import ast
import json
import keyword
import math
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from settled.errors import suggestion

MAX_DEPTH = 16  # the kernel's stack
MAX_CHARACTERS = 10_000
MAX_OPERATIONS = 500
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
}
LEAVES = ("constant", "parameter", "mean", "coefficient")
MAX_CONTROLS = 8
CONTROLLED = ".controlled"  # ends the name of an output's estimate with its controls
_TAILS = ("quantile", "tail_mean")
_KEYWORD_SUFFIX = "__name"
VALUE_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*+(?!\s*[(=])")  # neither a call nor a keyword
_INSTEAD = {
    "mean": "an output's name alone stands for its mean",
    "median": "write quantile(x, 0.5)",
    "std": "return x * x as an output x2, and write sqrt(x2 - x ** 2)",
    "var": "return x * x as an output x2, and write x2 - x ** 2",
}

# The value and the derivative of each function.
_FUNCTIONS: dict[str, Callable[[float], tuple[float, float]]] = {
    "sqrt": lambda x: (math.sqrt(x), 0.5 / math.sqrt(x) if x else math.inf),
    "exp": lambda x: (math.exp(x), math.exp(x)),
    "log": lambda x: (math.log(x), 1 / x),
    "abs": lambda x: (abs(x), -1.0 if x < 0 else 1.0),
}

Step = tuple[str, str | float]
Dual = tuple[float, float]  # a value, and its derivative by one mean


@dataclass(frozen=True)
class Tail:
    """A call of quantile() or tail_mean(). The rest of an expression takes it for one more mean."""

    name: str  # as it is spelt
    is_mean: bool
    output: str
    level: "Expression"  # of the parameters
    weight: str | None


@dataclass(frozen=True)
class Control:
    """An output whose mean is known, and on which another is regressed."""

    name: str
    output: str  # that other
    known: "Expression"  # of the parameters


def regression_of(coefficient: object) -> list[str]:
    """From a step's operand: the output, the other controls, and the control in question."""
    return list(json.loads(str(coefficient)))


@dataclass(frozen=True)
class Expression:
    steps: tuple[Step, ...]
    tails: tuple[Tail, ...] = ()
    controls: tuple[Control, ...] = ()

    @property
    def is_one_tail(self) -> bool:
        return bool(self.tails) and len(self.steps) == 1

    @cached_property
    def inputs(self) -> list[str]:
        """The outputs whose means it uses, and its tails."""
        return list(dict.fromkeys(str(name) for op, name in self.steps if op == "mean"))

    def evaluate(self, values: Mapping[str, float], by: str = "") -> Dual:
        stack: list[Dual] = []
        for op, operand in self.steps:
            if op == "constant":
                stack.append((float(operand), 0.0))
            elif op in LEAVES:
                stack.append((values[str(operand)], float(op == "mean" and operand == by)))
            else:
                right = stack.pop() if is_binary(op) else (0.0, 0.0)
                stack.append(apply(op, stack.pop(), right))
        return stack[0]


def is_binary(op: str) -> bool:
    return op not in _FUNCTIONS


def apply(op: str, left: Dual, right: Dual) -> Dual:
    """NaN where there is no value, or no derivative."""
    (a, da), (b, db) = left, right
    value = math.nan
    try:
        if op == "add":
            return a + b, da + db
        if op == "subtract":
            return a - b, da - db
        if op == "multiply":
            return a * b, da * b + a * db
        if op == "divide":
            return a / b, (da - a / b * db) / b
        if op == "power":
            value = math.pow(a, b)
            return value, (da and da * b * math.pow(a, b - 1)) + (db and db * value * math.log(a))
        value, derivative = _FUNCTIONS[op](a)
        return value, da and da * derivative
    except (ArithmeticError, ValueError):
        return value, math.nan


def _spelling(node: ast.expr) -> str:
    return ast.unparse(node).replace(_KEYWORD_SUFFIX, "")


def depth_of(steps: Iterable[Step]) -> int:
    """Of the stack."""
    changes = (1 if op in LEAVES else -is_binary(op) for op, _ in steps)
    return max(accumulate(changes))


def parse_formula(
    text: str,
    outputs: Collection[str],
    parameters: Collection[str],
    earlier: Mapping[str, Expression] | None = None,
) -> Expression:
    """It may also name the `earlier` derived quantities."""
    derived, tails, controls = earlier or {}, list[Tail](), list[Control]()

    def controlled(arguments: list[ast.expr]) -> list[Step]:
        """They are an output, and then each control with its known mean."""
        output, *names = map(_spelling, [arguments[0], *arguments[1::2]])
        steps: list[Step] = [("mean", output)]
        if not {output, *names} <= set(outputs) or not 0 < 2 * len(names) == len(arguments) - 1:
            raise ValueError("give controls by the config's key `controls`")
        for name, given in zip(names, arguments[2::2], strict=True):
            controls.append(Control(name, output, known := Expression(tuple(walk(given, 3)))))
            if known.inputs or len(names) > MAX_CONTROLS:
                raise ValueError(f"give at most {MAX_CONTROLS} controls, with means in parameters")
            regression = [output, *(other for other in names if other != name), name]
            steps += [("coefficient", json.dumps(regression)), ("mean", name), *known.steps]
            steps += [("subtract", 0.0), ("multiply", 0.0), ("subtract", 0.0)]
        return steps

    def tail(call: ast.Call, kind: str) -> list[Step]:
        weights = [_spelling(each.value) for each in call.keywords if each.arg == "weight"]
        if len(call.args) != 2 or len(call.keywords) != len(weights):
            raise ValueError(f"write {kind}(output, level), or {kind}(output, level, weight=w)")
        for name in (output := _spelling(call.args[0]), *weights):
            if name not in outputs:
                raise ValueError(
                    f"{kind}() takes scalar outputs by name, and `{name}` is none. "
                    + suggestion(name, outputs)
                )
        level = Expression(tuple(walk(call.args[1], 1)))
        if level.inputs:
            raise ValueError(f"the level of {kind}() may use only numbers and parameters")
        tails.append(Tail(_spelling(call), kind == "tail_mean", output, level, [*weights, None][0]))
        return [("mean", tails[-1].name)]

    def named(name: str) -> list[Step]:
        if name in outputs or name in parameters:
            return [("mean" if name in outputs else "parameter", name)]
        if name in derived:
            tails.extend(derived[name].tails)
            controls.extend(derived[name].controls)
            return list(derived[name].steps)
        kinds = "a scalar output or " * bool(outputs) + "a numeric parameter"
        raise ValueError(
            f"`{name}` is not {kinds}. {suggestion(name, [*outputs, *derived, *parameters])}"
        )

    def walk(node: ast.expr, depth: int) -> list[Step]:
        if depth > MAX_DEPTH:
            raise ValueError(f"is nested more than {MAX_DEPTH} deep")
        match node:
            case ast.Constant(value=int() | float() as number):
                if number > sys.float_info.max:
                    raise ValueError("has a number above 1.8e308, the largest float64")
                return [("constant", float(number))]
            case ast.Name() | ast.Attribute(value=ast.Name() | ast.Attribute()):
                return named(_spelling(node))
            case ast.Call() if _spelling(node) in outputs:  # a list's summary, such as len(waits)
                return named(_spelling(node))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return [("constant", 0.0), *walk(operand, depth + 1), ("subtract", 0.0)]
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return [*walk(left, depth), *walk(right, depth + 1), (_OPERATORS[type(op)], 0.0)]
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if (
                name in _FUNCTIONS
            ):
                return [*walk(argument, depth), (name, 0.0)]
            case ast.Call(func=ast.Name(id=name)) if name in _TAILS and outputs:
                return tail(node, name)
            case ast.Call(func=ast.Name(id="controlled"), args=[_, *_], keywords=[]) if outputs:
                return controlled(node.args)
            case ast.Call(func=ast.Name(id=name)) if name in _INSTEAD and outputs:
                raise ValueError(f"there is no {name}(): {_INSTEAD[name]}")
        raise ValueError(
            "may use only numbers, names of scalars, + - * / ** and "
            + ", ".join([*_FUNCTIONS, *_TAILS * bool(outputs)])
        )

    def guard(word: re.Match[str]) -> str:
        return word[0] + _KEYWORD_SUFFIX if keyword.iskeyword(word[0]) else word[0]

    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    try:
        tree = ast.parse(
            re.sub(r"\b[A-Za-z]+\b", guard, text.replace("^", "**").strip()), mode="eval"
        )
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        cut = text.count("(") > text.count(")")
        hint = ". Between YAML's braces a comma ends it, so put it in quotes" * cut
        raise ValueError(f"`{text:.200}` is not an arithmetic expression{hint}") from None
    operations = sum(isinstance(n, ast.BinOp | ast.UnaryOp | ast.Call) for n in ast.walk(tree))
    if operations > MAX_OPERATIONS:
        raise ValueError(f"has {operations:,} operations, and the limit is {MAX_OPERATIONS}")
    steps = walk(tree.body, 1)
    if len(steps) > 3 * MAX_OPERATIONS or depth_of(steps) > MAX_DEPTH:
        raise ValueError("is too long or too deep with the quantities that it names written out")
    return Expression(tuple(steps), tuple(dict.fromkeys(tails)), tuple(dict.fromkeys(controls)))


@lru_cache(maxsize=256)
def _of_parameters(text: str, parameters: tuple[str, ...]) -> Expression:
    return parse_formula(text, [], parameters)


def formula_value(text: str, params: Mapping[str, Any]) -> float:
    """Of a formula in the parameters. NaN if it has none."""
    return _of_parameters(text, tuple(params)).evaluate(params)[0]
