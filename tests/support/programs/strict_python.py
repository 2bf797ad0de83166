"""Runs a model in CPython, with the faults that settled adds to Python's own."""

import ast
import operator

import numpy as np

_OPERATORS = {
    "Add": "add",
    "Sub": "sub",
    "Mult": "mul",
    "Div": "truediv",
    "FloorDiv": "floordiv",
    "Mod": "mod",
    "Pow": "pow",
    "LShift": "lshift",
    "RShift": "rshift",
}


def _is_plain_integer(x):
    return isinstance(x, int) or getattr(x, "dtype", None) == np.int64


def _fitting(x):
    if not all(-(2**63) <= each < 2**63 for each in np.ravel(np.asarray(x, object))):
        raise OverflowError("more than 64 bits")
    return x


class _Checks:
    quiet = 0

    def operate(self, name, x, y, in_place=""):
        excused = self.quiet and any(hasattr(each, "dtype") for each in (x, y))
        if name in ("truediv", "floordiv", "mod") and not excused:
            getattr(operator, name)(x, y)  # its own errors come first
            if np.any(np.equal(y, 0)) and np.size(x):
                raise ZeroDivisionError
        if name in ("lshift", "rshift") and y < 0:
            raise ValueError("negative shift count")
        numbers = not isinstance(x, list | tuple)
        if numbers and name != "truediv" and not excused:
            kinds = [_is_plain_integer(each) or np.asarray(each).dtype == bool for each in (x, y)]
            if all(kinds):
                exact = (np.asarray(each).astype(object) for each in (x, y))
                _fitting(getattr(operator, name)(*exact))
        result = getattr(operator, in_place + name)(x, y)
        if isinstance(result, complex):
            raise ValueError("a negative number to a fractional power")
        return result

    def negate(self, x):
        return self.operate("sub", 0, x) if _is_plain_integer(x) else -x

    def called(self, function):
        def checked(*arguments, **keywords):
            if function is np.sqrt and not self.quiet and np.any(arguments[0] < 0):
                raise ValueError("math domain error")
            if function is abs and _is_plain_integer(arguments[0]):
                self.negate(arguments[0])
            if function is divmod:
                return tuple(self.operate(name, *arguments) for name in ("floordiv", "mod"))
            if function is sum:
                total = 0
                for item in arguments[0]:
                    total = self.operate("add", total, item)
                return total
            result = function(*arguments, **keywords)
            return _fitting(result) if isinstance(result, int) else result

        return checked

    def hush(self, by, value=None):
        self.quiet += by
        return value

    def target(self, owner):
        return _Target(self, owner)


class _Updated:
    """The left side of an augmented assignment."""

    def __init__(self, checks, value):
        self.checks, self.value = checks, value


class _Target:
    def __init__(self, checks, owner):
        self.checks, self.owner = checks, owner

    def __getitem__(self, key):
        return _Updated(self.checks, self.owner[key])

    def __setitem__(self, key, value):
        self.owner[key] = value


for _name in _OPERATORS.values():
    setattr(
        _Updated,
        f"__i{_name}__",
        lambda self, other, name=_name: self.checks.operate(name, self.value, other, "i"),
    )


def _call(name, *arguments):
    given = [each if isinstance(each, ast.AST) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Name("checks", ast.Load()), name, ast.Load()), given, [])


class _WithChecks(ast.NodeTransformer):
    def visit(self, node):
        if isinstance(node, ast.BinOp | ast.UnaryOp) and not any(
            isinstance(each, ast.Name) for each in ast.walk(node)
        ):
            return node  # a literal, such as 2**63 - 1
        return ast.copy_location(super().visit(node), node)

    def visit_BinOp(self, node):
        name = _OPERATORS.get(type(self.generic_visit(node).op).__name__)
        return _call("operate", name, node.left, node.right) if name else node

    def visit_UnaryOp(self, node):
        self.generic_visit(node)
        return _call("negate", node.operand) if isinstance(node.op, ast.USub) else node

    def visit_AugAssign(self, node):
        if not (name := _OPERATORS.get(type(self.generic_visit(node).op).__name__)):
            return node
        if isinstance(node.target, ast.Subscript):
            node.target.value = _call("target", node.target.value)
            return node
        before = ast.Name(node.target.id, ast.Load())
        return ast.Assign([node.target], _call("operate", name, before, node.value, "i"))

    def visit_Call(self, node):
        is_where = ast.unparse(node.func) == "np.where"
        self.generic_visit(node)
        if is_where:
            node.args[0] = _call("hush", 1, node.args[0])
            return _call("hush", -1, node)
        node.func = _call("called", node.func)
        return node


def strict_function(text, file, name):
    tree = ast.fix_missing_locations(_WithChecks().visit(ast.parse(text)))
    names = {"checks": _Checks()}
    exec(compile(tree, file, "exec"), names)

    def run(*arguments, **keywords):
        names["checks"].quiet = 0
        with np.errstate(all="ignore"):
            return names[name](*arguments, **keywords)

    return run
