"""Runs a module's file again in a caller, for a value that could not travel."""

import ast
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from settled.errors import SettledError

Steps = list[tuple[bool, Any]]  # each is an attribute's name if true, and otherwise an item's key

HEADER = ("__name__", "__file__", "__package__", "__path__")

_namespaces: dict[ModuleType, dict[str, Any]] = {}
_running: list[str] = []


def can_run_again(namespace: dict[str, Any]) -> bool:
    """A script only if it is written to be imported."""
    file = Path(namespace.get("__file__") or "")
    if namespace.get("__name__") != "__main__":
        return file.is_file()
    with suppress(OSError, SyntaxError):
        tests = (
            each.test for each in ast.parse(file.read_bytes()).body if isinstance(each, ast.If)
        )
        return any(ast.unparse(test) == "__name__ == '__main__'" for test in tests)
    return False


def refuse_nested_sweep() -> None:
    """Each of its callers would run the file too, without end."""
    if _running:
        raise SettledError(
            f"{_running[-1]} runs a sweep when it is imported. Put that call under "
            '`if __name__ == "__main__":`.'
        )


def from_file(module: ModuleType) -> dict[str, Any]:
    """The variables that importing it gives. The module keeps those that have travelled."""
    if module not in _namespaces and can_run_again(vars(module)):
        fresh = ModuleType(module.__name__)
        _namespaces[module] = namespace = vars(fresh)
        namespace |= {name: it for name, it in vars(module).items() if name in HEADER}
        if module.__name__ == "__main__":
            namespace["__name__"], sys.modules["__mp_main__"] = "__mp_main__", fresh
        _running.append(file := namespace["__file__"])
        try:
            exec(compile(Path(file).read_bytes(), file, "exec", dont_inherit=True), namespace)
        finally:
            _running.pop()
    return _namespaces.get(module, {})


def made_again(module: ModuleType, name: str, steps: Steps, kind: str, label: str) -> object:
    """The object of type `kind` that the steps lead to from the variable."""
    namespace = from_file(module)
    with suppress(LookupError, AttributeError, TypeError):
        found = namespace[name]
        for is_attribute, key in steps:
            found = getattr(found, key) if is_attribute else found[key]
        if type(found).__qualname__ == kind:
            return found
    raise SettledError(cannot_travel(label, kind))


def cannot_travel(label: str, kind: str) -> str:
    return (
        f"the function uses `{label}`, and an object of type {kind} cannot be copied to the "
        "processes that draw the samples. Make it inside the function, or at the top level of a "
        "module that you import."
    )
