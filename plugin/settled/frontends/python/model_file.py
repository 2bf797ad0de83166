"""Finds a model's function in a file, and runs the user's Python on the host."""

import inspect
import linecache
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from settled.decorator import keys_of
from settled.errors import SettledError, suggestion
from settled.frontends.python.original import Original
from settled.frontends.python.own_modules import Imports
from settled.spec.text.yaml_text import read_bytes

_MODULE = "_settled_model"
_OURS = str(Path(__file__).parents[2])


class FunctionFile(NamedTuple):
    path: Path
    function: str  # empty if the file is to tell


def function_file(name: str) -> FunctionFile | None:
    """What `walk.py` or `walk.py:walk` names."""
    file, _, function = (name, "", "") if name.endswith(".py") else name.rpartition(":")
    is_one = file.endswith(".py") and not Path(name).is_dir()
    return FunctionFile(Path(file).expanduser(), function) if is_one else None


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """An exception becomes a message with the user's own lines."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [
            f for f in frames if not f.filename.startswith((_OURS, "<frozen", sys.base_prefix))
        ]
        lines = [*traceback.format_list(theirs[:4]), *traceback.format_exception_only(error)]
        raise SettledError(f"{doing} failed:\n{''.join(lines).rstrip()}") from None


@contextmanager
def _imported(path: Path, imports: Imports) -> Iterator[ModuleType]:
    """As it is now, with the user's modules that it imports. Nothing of them stays loaded."""
    if _MODULE in sys.modules:
        raise SettledError(
            f"{path} runs a sweep while it is being read as a model. Put that call under "
            '`if __name__ == "__main__":`.'
        )
    text = read_bytes(path)
    linecache.cache.pop(str(path), None)
    with imports.in_place():
        module = sys.modules[_MODULE] = ModuleType(_MODULE)
        module.__file__ = str(path)
        try:
            with users_code(f"reading {path}"):
                exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
            yield module
        finally:
            del sys.modules[_MODULE]


@contextmanager
def original_of(given: object) -> Iterator[Original]:
    """Of a function, or of a name that function_file() takes."""
    if not (isinstance(given, str) and (file := function_file(given))):
        with (imports := Imports()).in_place():
            yield Original(given, imports.in_place)
        return
    imports = Imports(file.path.resolve().parent)
    with _imported(file.path, imports) as module:
        yield Original(_function_in(module, *file), imports.in_place)


def _inner(function: object) -> object:
    return function.func if isinstance(function, partial) else function


def name_of(function: object) -> str:
    return str(getattr(inner := _inner(function), "__name__", type(inner).__name__)).strip("<>")


def summary_of(function: object) -> str:
    """Its docstring's first line."""
    return (inspect.getdoc(_inner(function)) or "").partition("\n")[0]


def refuse_twins(values: Iterable[object]) -> None:
    """A file that is being read as a model makes its classes anew, and would not know these."""
    if not (model := sys.modules.get(_MODULE)):
        return
    file = Path(str(model.__file__))
    for kind in map(type, values):
        is_its_own = kind.__module__.rpartition(".")[2] == file.stem
        home = model if is_its_own else sys.modules.get(kind.__module__)
        if getattr(home, kind.__name__, kind) is not kind:
            raise SettledError(
                f"a value is a `{kind.__name__}`, and reading {file} makes another class of that "
                "name. Pass the function itself, and not its file's name."
            )


def _takes_rng(function: Any) -> bool:
    layers = (getattr(each, "__code__", None) for each in (function, inspect.unwrap(function)))
    return any(code and code.co_varnames[:1] == ("rng",) for code in layers)


def _named(module: ModuleType, path: Path, name: str, own: Iterable[str]) -> object:
    """Such as `walk`, or `walker.step`."""
    found: object = module
    for part in name.split("."):
        if not hasattr(found, part):
            known = own if found is module else (each for each in dir(found) if each[0] != "_")
            raise SettledError(f"model: {path} has no function `{name}`. {suggestion(part, known)}")
        found = getattr(found, part)
    if not callable(found):
        raise SettledError(f"model: {path}:{name} is not a function.")
    return found


def _function_in(module: ModuleType, path: Path, name: str) -> object:
    own = {
        n: f
        for n, f in vars(module).items()
        if callable(f) and not isinstance(f, type) and getattr(f, "__module__", "") == _MODULE
    }
    if name:
        return _named(module, path, name, own)
    functions = [n for n, f in own.items() if isinstance(f, FunctionType)]
    public = [n for n in own if n[0] != "_" and n != "main"]
    for found in (
        [n for n, f in own.items() if keys_of(f) is not None],
        [n for n in own if n == path.stem],
        [n for n in functions if _takes_rng(own[n]) and n[0] != "_"],
        public,
        list(own),
    ):
        if len(found) == 1:
            return own[found[0]]
    if not own:
        raise SettledError(
            f"model: {path} defines no function. Write one that returns the result of one trial."
        )
    names = public or list(own)
    raise SettledError(
        f"model: name the function of {path} that runs one trial, as in {path}:{names[-1]}. "
        f"It has {', '.join(names)}."
    )
