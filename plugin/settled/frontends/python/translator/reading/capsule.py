"""A function with all that it refers to, as plain data.

A constant is its own JSON value if it has one, and otherwise a dict whose first key is its kind.
What it has under TRAITS matters only to some uses of it, and is part of an identity only then.

Of a class or an object, a capsule has only the attributes that a function names in full. That is
all that many models need, and their identities rest on it. A second capsule inside it, which
`with_objects` gives, has them whole, in a table of *things* that constants refer to by number.
A model that assigns a global, or that is given objects as parameters, has that second one alone.
"""

import ast
import base64
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.calls.signature.kinds import MODULES

from ..places import Place
from .trees import Function, tree_of

Constant = Any

# No attribute has such a name.
TRAITS, MEMBER, DRAWS = "its traits", "enum member", "draws as"
THING, HAS_DEFAULT = "the thing", "has a default"
SCRATCH = "scratch container"  # see scratch.py
UNREAD = "left unread"  # the attributes that no function names
READ_AS = "read as"  # the trait of an opaque constant that a model can use after all
OWN_CLASSES = "reading of classes"  # the correction that makes the traits matter
OBJECTS = "objects"  # and the one of a translation that needs the capsule with objects
GENERATED = -1  # the module of a method that `dataclass` or `total_ordering` gives
LARGEST_CONSTANT = 1 << 20
FAMILY = "settled_family"  # the attribute that marks the classes of the library's containers
LEFT_OVER = "a variable that may keep its value from an earlier sample"
TOO_DEEP = "an expression or a constant is nested too deeply."


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    line: int
    text: str
    outside: dict[str, Constant] = field(default_factory=dict)  # by the names that it reads
    defaults: dict[str, Constant] = field(default_factory=dict)
    sequences: list[str] = field(default_factory=list)  # parameters that are lists or tuples
    module: int = 0  # functions with one number share their globals
    # Only in a capsule with objects:
    within: str = ""  # the class whose private names it has
    shared: list[str] = field(default_factory=list)  # its globals that some function declares
    # Only in a capsule's first function:
    things: list[Constant] = field(default_factory=list)
    inner: list[dict[str, Any]] = field(default_factory=list)  # the fields of the second capsule
    is_whole: bool = False  # it has its objects, and stands in no other
    given: dict[str, Constant] = field(default_factory=dict)  # arguments that are compiled in
    copied: list[str] = field(default_factory=list)  # those of which each sample has its own

    @property
    def tree(self) -> Function:
        return tree_of(self.text, self.line, self.within)

    @cached_property
    def inner_sources(self) -> list["Source"]:
        return [Source(**each) for each in self.inner]

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def as_data(self) -> dict[str, Any]:
        """As asdict() would give it, without its slow copy of every constant."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def place(self, node: ast.stmt | ast.expr | ast.arg) -> Place:
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        text = self._lines[node.lineno - self.line]
        return Place(self.file, node.lineno, text, node.col_offset, end)


def with_objects(sources: list[Source]) -> list[Source]:
    return sources[0].inner_sources or sources


def without_objects(sources: list[Source]) -> list[Source]:
    return [replace(sources[0], inner=[]), *sources[1:]]


def packed(array: NDArray[Any]) -> Constant:
    little = array.astype(array.dtype.newbyteorder("<"))
    text = base64.b64encode(little.tobytes()).decode()
    return {"array": array.dtype.name, "shape": list(array.shape), "bytes": text}


def unpacked(constant: Constant) -> NDArray[Any]:
    dtype = np.dtype(constant["array"]).newbyteorder("<")
    return np.frombuffer(base64.b64decode(constant["bytes"]), dtype).reshape(constant["shape"])


def reaches_a_source(constant: Constant, sources: list[Source]) -> bool:
    """Whether it is a source of randomness, holds one, or is a function that uses one."""
    waiting, seen = [constant], set[tuple[str, int]]()
    while waiting:
        match part := waiting.pop():
            case {"library": str(name)} if name.rpartition(".")[0] in MODULES:
                return True
            case {"function": int(number)} if ("function", number) not in seen:
                seen.add(("function", number))
                waiting += [sources[number].outside, sources[number].defaults]
            case dict() if THING in part and (THING, part[THING]) not in seen:
                seen.add((THING, part[THING]))
                waiting.append(sources[0].things[part[THING]])
            case dict() if DRAWS in part or "rvs" in part.get("attributes", ()):
                return True
            case dict() | list():
                waiting += part.values() if isinstance(part, dict) else part
    return False
