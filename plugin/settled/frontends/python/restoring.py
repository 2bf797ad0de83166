"""Puts back the globals and class attributes that a call of the user's function has changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any


def _put_back(
    now: Mapping[str, Any],
    before: Mapping[str, Any],
    names: Iterable[str] | None,
    put: Callable[[str, Any], object],
    drop: Callable[[str], object],
) -> None:
    for name in now.keys() | before.keys() if names is None else names:
        if name not in before:
            if name in now:
                drop(name)
        elif name not in now or now[name] is not before[name]:
            put(name, before[name])


def _fill(container: Any, items: Any) -> None:
    container.clear()
    (container.extend if type(container) is list else container.update)(items)


@contextmanager
def restored(
    modules: Iterable[tuple[dict[str, Any], list[str]]], classes: Iterable[type]
) -> Iterator[None]:
    """Each module's globals come with the names that matter."""
    with ExitStack() as stack:
        for now, names in modules:
            before = {name: now[name] for name in names if name in now}
            stack.callback(_put_back, now, before, names, now.__setitem__, now.pop)
            if {"clear", "append", "extend"}.intersection(names):
                for each in (x for x in before.values() if type(x) in (list, dict, set)):
                    stack.callback(_fill, each, each.copy())
        for cls in classes:
            put, drop = partial(type.__setattr__, cls), partial(type.__delattr__, cls)
            stack.callback(_put_back, vars(cls), dict(vars(cls)), None, put, drop)
        yield
