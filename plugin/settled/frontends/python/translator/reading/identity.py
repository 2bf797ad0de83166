"""A model's Python without its layout, comments and local names. It must not vary with Python's."""

import ast
from collections import deque
from collections.abc import Collection, Sequence
from typing import Any

from .capsule import (
    DRAWS,
    HAS_DEFAULT,
    MEMBER,
    OBJECTS,
    OWN_CLASSES,
    THING,
    TRAITS,
    UNREAD,
    Constant,
    Source,
    with_objects,
)
from .names import captures, locals_of, names
from .trees import Function

_SILENT_FIELDS = ("ctx", "kind", "type_comment", "type_params", "conversion", "format_spec")


class _NormalForm:
    def __init__(self, sources: list[Source], silent: Collection[str]) -> None:
        """`silent` are the keys of constants that are left out."""
        self._sources, self._silent, self.order = sources, silent, [0]
        self._modules: dict[int, int] = {}
        self._things: dict[int, int] = {}
        self._waiting = deque[int]()
        nodes = [node for source in sources for node in ast.walk(source.tree)]
        # An argument's name matters if some call can give it by keyword.
        self._keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}

    def whole(self, fixed: list[str]) -> list[object]:
        found: list[object] = [{x: self.constant(self._sources[0].defaults[x]) for x in fixed}]
        if given := self._sources[0].given:
            found.append({name: self.constant(each) for name, each in given.items()})
        for number in self.order:
            found.append(self.function(number))
            while self._waiting:
                found.append(self.constant(self._sources[0].things[self._waiting.popleft()]))
        return found

    def function(self, number: int) -> object:
        source = self._sources[number]
        arguments = [each.arg for each in ast.walk(source.tree.args) if isinstance(each, ast.arg)]
        nodes = list(ast.walk(source.tree))
        self._source, self._locals = source, dict[str, int]()
        functions = (node for node in nodes if isinstance(node, Function))
        self._bound = names([source.tree], ast.Store).union(*map(locals_of, functions))
        self._bound |= set(source.shared)
        self._kept = {node.arg for node in nodes if isinstance(node, ast.arg)}
        if None not in self._keywords:  # which stands for f(**given)
            self._kept &= self._keywords.union(arguments[1:] if number == 0 else ())
        self._kept = self._kept.union(*map(captures, nodes))
        defaults = {} if number == 0 else source.defaults  # the model's own go with its parameters
        listed = [[self._name(n), self.constant(defaults[n])] for n in arguments if n in defaults]
        return [self._node(source.tree.args), self._node(source.tree.body), listed]

    def constant(self, value: Constant) -> Any:
        if isinstance(value, list):
            return [self.constant(each) for each in value]
        if not isinstance(value, dict):
            return value
        if isinstance(number := value.get("function"), int) and len(value) == 1:
            if number not in self.order:
                self.order.append(number)
            return {"function": self.order.index(number)}
        if value.keys() == {MEMBER}:
            return value[MEMBER]
        if THING in value:
            if value[THING] not in self._things:
                self._waiting.append(value[THING])
            return {THING: self._things.setdefault(value[THING], len(self._things))}
        return {key: self.constant(value[key]) for key in value if key not in self._silent}

    def _name(self, name: str) -> object:
        if name in self._kept:
            return name
        return self._locals.setdefault(name, len(self._locals))

    def _outside(self, node: ast.AST) -> list[Constant]:
        """What the node names, if that is a constant: `np.exp` and `exp` are then the same."""
        if isinstance(node, ast.Name) and node.id not in self._bound:
            return [self._source.outside[node.id]] if node.id in self._source.outside else []
        if isinstance(node, ast.Attribute):
            for owner in self._outside(node.value):
                if isinstance(owner, dict) and node.attr in owner.get("attributes", ()):
                    return [owner["attributes"][node.attr]]
        return []

    def _node(self, node: Any) -> Any:
        if isinstance(node, list):
            idle = ast.Pass | ast.Import | ast.ImportFrom
            return [self._node(each) for each in node if not isinstance(each, idle)]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.Name) and node.id in self._source.shared:
            module = self._modules.setdefault(self._source.module, len(self._modules))
            return ["Global", module, node.id, self.constant(self._source.outside.get(node.id))]
        for constant in self._outside(node):
            return ["Constant", self.constant(constant)]
        match node:
            case ast.Constant():
                plain = isinstance(node.value, int | float | str | None)
                return ["Constant", node.value if plain else repr(node.value)]
            case ast.Name():  # which a comprehension may hide for a while
                name = self._name(node.id)
                return ["Name", name, self.constant(self._source.outside.get(node.id))]
            case ast.arg():
                return self._name(node.arg)
            case ast.Nonlocal():
                return ["Nonlocal", *map(self._name, node.names)]
            case ast.FunctionDef():
                return ["def", self._name(node.name), self._node(node.args), self._node(node.body)]
            case ast.FormattedValue():
                value, style = self._node(node.value), self._node(node.format_spec)
                return ["Formatted", value, node.conversion, style]
        fields = (field for field in ast.iter_fields(node) if field[0] not in _SILENT_FIELDS)
        return [type(node).__name__, {k: self._node(v) for k, v in fields if v not in (None, [])}]


def whole_form(sources: list[Source], fixed: Sequence[str]) -> list[object]:
    """Of a capsule with objects."""
    return _NormalForm(sources, {UNREAD}).whole(list(fixed))


def normal_form(
    sources: list[Source], fixed: list[str], corrections: Collection[str]
) -> list[object]:
    """`fixed` are the model's arguments that keep their defaults, as they are no parameters."""
    if sources[0].is_whole:
        return whole_form(sources, fixed)
    silent = {DRAWS, HAS_DEFAULT} | (set() if OWN_CLASSES in corrections else {TRAITS})
    found = _NormalForm(sources, silent).whole(fixed)
    if OBJECTS in corrections:  # which the sweep's other flavours may do without
        found.append(whole_form(with_objects(sources), fixed))
    return found
