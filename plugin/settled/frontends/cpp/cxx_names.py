"""A declaration's names in C++, and the names that a model written in C++ cannot have."""

import re
from collections.abc import Iterator

from settled.errors import SettledError
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import PER_POINT

_CPP_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl
        const const_cast constexpr continue decltype default delete do double dynamic_cast else
        enum explicit export extern false float for friend goto if inline int long mutable
        namespace new noexcept not not_eq nullptr operator or or_eq private protected public
        register reinterpret_cast return short signed sizeof static static_assert static_cast
        struct switch template this thread_local throw true try typedef typeid typename union
        unsigned using virtual void volatile wchar_t while xor xor_eq""",
    )
)
_TYPE_NAMES = (
    "Params",
    "Outputs",
    "Event",
    "Tallies",
    "Sample",
    "Element",
    "Team",
    "Grid",
    "Task",
    "State",
    "Workspace",
)
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


def cxx_name(name: str) -> str:
    """The name itself if C++ takes it. No two names give the same."""
    if _IDENTIFIER.fullmatch(name) and name not in _CPP_KEYWORDS:
        return name
    # No name that is kept begins with an underscore, and every other underscore opens an escape.
    escaped = re.sub(rb"[^A-Za-z0-9]", lambda byte: b"_%02x" % ord(byte[0]), name.encode())
    return f"_0{escaped.decode()}"


def _camel_case(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in name.split("_"))


def enum_names(declaration: Declaration) -> dict[str, str]:
    """The type of each `choice` parameter."""
    names: dict[str, str] = {}
    for name, parameter in declaration.params.items():
        if parameter.choices:
            usual = _camel_case(name)
            free = _IDENTIFIER.fullmatch(name) and usual not in (*_TYPE_NAMES, *names.values())
            names[name] = usual if free else f"_Choice{cxx_name(name)}"
    return names


def _placed_names(declaration: Declaration) -> Iterator[tuple[str, str]]:
    for name, parameter in declaration.params.items():
        yield f"params.{name}", name
        for number, choice in enumerate(parameter.choices):
            yield f"params.{name}.choices.{number}", choice
    for part in ("outputs", "event", "tallies", "derived"):
        yield from ((f"{part}.{name}", name) for name in getattr(declaration, part))


def _faults(declaration: Declaration) -> Iterator[str]:
    if declaration.variants:
        yield "variants: these belong in the config"
    for key, name in _placed_names(declaration):
        if not _IDENTIFIER.fullmatch(name):
            yield f"{key}: `{name}` is not a name: use letters, digits and underscores"
        if name in _CPP_KEYWORDS:
            yield f"{key}: `{name}` is a C++ keyword; choose another name"
    for name, parameter in declaration.params.items():
        if parameter.choices and _camel_case(name) in _TYPE_NAMES:
            yield f"params.{name}: its choices' type, {_camel_case(name)}, is taken; rename it"
        if parameter.is_text:
            yield f"params.{name}: a C++ model cannot take `text`; list its `choices`"
    for name, output in declaration.outputs.items():
        if PER_POINT in output.shape:
            yield f"outputs.{name}.shape: give a number, or a static integer parameter"


def check_for_cxx(declaration: Declaration, place: object) -> None:
    """Refuses what hand-written C++ could not refer to."""
    for fault in _faults(declaration):
        raise SettledError(f"{place}: {fault}.")
