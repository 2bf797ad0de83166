"""The methods that `dataclass` and `total_ordering` give a class, written out as text."""

import dataclasses
import functools
import inspect
from typing import Any, NamedTuple

_SIGNS = {"__eq__": "==", "__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}
_COMPARISON = """\
def {name}(self, other):
    if type(other) is type(self):
        return {own} {sign} {other}
    return NotImplemented
"""
_ORDERING = """\
def {name}(self, other):
    found = self.__{root}__(other)
    if found is NotImplemented:
        return found
    return {result}
"""
# By whether it points the way that the class's own comparison does, and whether each is strict.
_FROM_ROOT = {
    (True, False, True): "found or self == other",
    (True, True, False): "found and self != other",
    (False, True, True): "not found and self != other",
    (False, False, False): "not found or self == other",
}


class Generated(NamedTuple):
    text: str
    outside: dict[str, object]
    defaults: dict[str, object]


def is_by_dataclass(method: object) -> bool:
    return getattr(getattr(method, "__code__", None), "co_qualname", "").startswith("__create_fn__")


def _initialiser(cls: Any, method: Any) -> Generated:
    signature = inspect.signature(method)
    me, *taken = signature.parameters
    given = [signature.parameters[name] for name in taken]
    defaults = {each.name: each.default for each in given if each.default is not each.empty}
    outside: dict[str, object] = {"__absent__": NotImplemented}
    lines = []
    for each in (fields := dataclasses.fields(cls)):
        name, value = each.name, each.name
        if each.default_factory is not dataclasses.MISSING:
            outside[f"__make_{name}__"], value = each.default_factory, f"__make_{name}__()"
            if each.init:
                defaults[name] = NotImplemented
                value += f" if {name} is __absent__ else {name}"
        elif not each.init:
            if each.default is dataclasses.MISSING or "__slots__" not in vars(cls):
                continue  # the class has its default
            outside[value := f"__default_{name}__"] = each.default
        lines.append(f"{me}.{name} = {value}")
    if "__post_init__" in method.__code__.co_names:
        only_passed = set(taken) - {each.name for each in fields}
        passed = [name for name in cls.__dataclass_fields__ if name in only_passed]
        lines.append(f"{me}.__post_init__({', '.join(passed)})")
    by_name = [each.name for each in given if each.kind is each.KEYWORD_ONLY]
    head = [me, *(name for name in taken if name not in by_name), *["*"] * bool(by_name), *by_name]
    body = "".join(f"    {line}\n" for line in lines or ["pass"])
    return Generated(f"def __init__({', '.join(head)}):\n{body}", outside, defaults)


def _tuple(owner: str, names: list[str]) -> str:
    return f"({''.join(f'{owner}.{name}, ' for name in names)})"


def written_out(cls: Any, name: str, method: Any) -> Generated | None:
    """None if it is not one of those."""
    outside: dict[str, object] = {"type": type, "hash": hash, "NotImplemented": NotImplemented}
    if getattr(method, "__globals__", None) is vars(functools) and name in _SIGNS:
        own, _, root = method.__code__.co_name[1:].partition("_from_")
        if name != f"__{own}__":
            return None
        result = _FROM_ROOT.get((own[0] == root[0], own[1] == "t", root[1] == "t"), "not found")
        return Generated(_ORDERING.format(name=name, root=root, result=result), outside, {})
    if not (is_by_dataclass(method) and "__dataclass_fields__" in vars(cls)):
        return None
    fields = dataclasses.fields(cls)
    if name in _SIGNS:
        compared = [each.name for each in fields if each.compare]
        own, other = _tuple("self", compared), _tuple("other", compared)
        text = _COMPARISON.format(name=name, own=own, sign=_SIGNS[name], other=other)
        return Generated(text, outside, {})
    if name == "__hash__":
        hashed = [
            each.name for each in fields if (each.compare if each.hash is None else each.hash)
        ]
        text = f"def __hash__(self):\n    return hash({_tuple('self', hashed)})\n"
        return Generated(text, outside, {})
    return _initialiser(cls, method) if name == "__init__" else None
