"""A function's text, and its syntax tree without what cannot change a result."""

import ast
import dis
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import TypeGuard

from settled.errors import SettledError

Function = ast.FunctionDef | ast.Lambda

_TELLING = re.compile("_OP|UNARY|JUMP|_FAST|_DEREF|_GLOBAL|_CONST|_INT|_ATTR|_METHOD")


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _gist(step: dis.Instruction) -> object:
    if "JUMP" in step.opname:  # its distance depends on how calls were compiled
        return step.opname
    if isinstance(step.argval, CodeType | frozenset):
        return None
    return step.opname.partition("_")[0], repr(step.argval), step.argrepr * ("_OP" in step.opname)


def _outline(code: CodeType) -> list[object]:
    """What an edit changes, and a notebook's way of compiling does not."""
    steps = (step for each in _codes(code) for step in dis.get_instructions(each))
    return [_gist(step) for step in steps if _TELLING.search(step.opname)]


@lru_cache(maxsize=32)
def _parsed(text: str, file: str) -> tuple[ast.Module, list[CodeType]]:
    tree = ast.parse(text)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return tree, list(_codes(compile(tree, file, "exec", flags, dont_inherit=True)))


def text_of(code: CodeType) -> tuple[str, int]:
    """The source of a function that Python has loaded, and its first line."""
    file, name = code.co_filename, code.co_name
    linecache.checkcache(file)
    if not (lines := linecache.getlines(file)):
        raise SettledError(
            f"Python has not kept the source of `{name}`, which comes from {file}. Define it in "
            "a file, a script or a notebook cell."
        )
    stale = SettledError(
        f"{file} has changed since Python loaded `{name}` from it. Import it again, with "
        "importlib.reload or a new kernel."
    )
    try:
        tree, codes = _parsed("".join(lines), file)
    except SyntaxError:
        raise stale from None
    rewritten = any("@pytest_ar" in each.co_names for each in _codes(code))
    if not rewritten and not any(
        (each.co_name, each.co_firstlineno) == (name, code.co_firstlineno)
        and _outline(each) == _outline(code)
        for each in codes
    ):
        raise stale
    nodes = [node for node in ast.walk(tree) if _defines(node, code)]
    if len(nodes) != 1:
        raise SettledError(
            f"{file}:{code.co_firstlineno}: `{name}` cannot be told from its neighbours."
        )
    node = nodes[0]
    if isinstance(node, ast.Lambda):
        return f"({ast.get_source_segment(''.join(lines), node)})", node.lineno
    return "".join(lines[node.lineno - 1 : node.end_lineno]), node.lineno


def _defines(node: ast.AST, code: CodeType) -> TypeGuard[Function]:
    if isinstance(node, ast.FunctionDef):
        first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
        return (node.name, first) == (code.co_name, code.co_firstlineno)
    if not isinstance(node, ast.Lambda) or code.co_name != "<lambda>":
        return False
    body = node.body
    span = (body.lineno, body.end_lineno, body.col_offset, body.end_col_offset)
    has_columns = any(position[2] is not None for position in code.co_positions())
    return node.lineno == code.co_firstlineno and (
        span in code.co_positions() or isinstance(body, ast.IfExp | ast.BoolOp) or not has_columns
    )


class _Essentials(ast.NodeTransformer):
    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Assign([node.target], self.visit(node.value)) if node.value else ast.Pass()
        return ast.copy_location(plain, node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_remark = isinstance(node.value, ast.Constant)
        return ast.copy_location(ast.Pass(), node) if is_remark else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def class_around(code: CodeType) -> str:
    """The innermost one in whose body it was written."""
    outer = pairwise(code.co_qualname.split("."))
    found = [name for name, inner in outer if inner != "<locals>" and name[0] != "<"]
    return found[-1].lstrip("_") if found else ""


def _mangle(function: Function, within: str) -> None:
    def mangled(name: str) -> str:
        return f"_{within}{name}" if name.startswith("__") and not name.endswith("__") else name

    for node in ast.walk(function):
        match node:
            case ast.Name():
                node.id = mangled(node.id)
            case ast.Attribute():
                node.attr = mangled(node.attr)
            case ast.arg():
                node.arg = mangled(node.arg)
            case ast.FunctionDef():
                node.name = mangled(node.name)
            case ast.Global() | ast.Nonlocal():
                node.names = list(map(mangled, node.names))


@lru_cache(maxsize=512)
def tree_of(text: str, line: int, within: str = "") -> Function:
    """Without annotations and docstrings, or its own defaults, which were worked out already."""
    indented = text[0].isspace()
    module = _Essentials().visit(ast.parse("if 1:\n" * indented + text))
    ast.increment_lineno(module, line - 1 - indented)
    node = module.body[0].body[0] if indented else module.body[0]
    function = node.value if isinstance(node, ast.Expr) else node
    assert isinstance(function, Function)
    function.args.defaults = []
    function.args.kw_defaults = [None] * len(function.args.kwonlyargs)
    if within:
        _mangle(function, within)
    return function
