"""Values as text: `str`, `repr`, `format`, f-strings, `%` and `.format`."""

import re
import string
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from ..form import Var
from ..meaning import indexing, texts, values
from ..meaning.arithmetic import absolute, integer, present
from ..meaning.attributes import attribute
from ..meaning.builder import ZERO, Builder
from ..meaning.cases import by_forms, by_words
from ..meaning.control import branch
from ..meaning.tabulating import tabulated
from ..meaning.values import UNBOUND, Library, Value, described, is_number
from ..places import Refusal, Unsupported
from ..primitives import ops
from ..reading.capsule import THING, UNREAD, Source, with_objects
from ..scalars import INT
from .registry import Written, builtin, handles
from .strings import HOME, concatenated, is_examined, unread
from .toolkit import tool
from .written import texts as written

_CONVERSIONS: dict[str, Callable[[Any], Any]] = {"": lambda x: x, "s": str, "r": repr, "a": ascii}
_BASES = {"b": 2, "o": 8, "x": 16}
_PERCENT = re.compile(r"%(?:\((\w*)\))?([-+ #0]*\d*(?:\.\d*)?)(.?)", re.DOTALL)


def _of_object(b: Builder, value: Value, conversion: str, style: str) -> Value:
    """What its class's own method gives, or UNBOUND."""
    cls = values.class_of(value)
    for name in {"": ("format", "str", "repr"), "s": ("str", "repr")}.get(conversion, ("repr",)):
        if cls and isinstance(own := cls.find(f"__{name}__"), values.Routine):
            if name == "format":
                return b.call(own, value, style)
            if conversion != "a" and (conversion or not style):
                return shown(b, b.call(own, value), "", style)
    return UNBOUND


def _digits(b: Builder, x: Var, width: str, kind: str) -> Value:
    b.needs_its_type("an integer is shown")
    digits = b.call(Written(written.digits), x, b.number(_BASES.get(kind, 10)))
    pad = Written(written.zfill if width.startswith("0") else written.rjust)
    return b.call(pad, digits, b.number(int(width))) if width else digits


def shown_otherwise(sources: list[Source]) -> set[object]:
    """What stands for the members of those Enums that Python does not show as that."""
    things, found = with_objects(sources)[0].things, set[object]()
    for thing in (each for each in things if "enum" in each):
        classes = [thing, *(things[base[THING]] for base in thing["bases"])]
        own = {name for each in classes for name in (*each["members"], *each.get(UNREAD, ()))}
        if thing["enum"] == "Enum":
            found.update(thing["texts"] if "__format__" in own else ())
        elif thing["enum"] in ("int", "str") or own & {"__str__", "__format__"}:
            found.update(item["value"] for item in thing["items"])
    return found


def _is_exact(b: Builder, value: Value, conversion: str) -> bool:
    """Whether Python shows the value as it would show what stands for it here."""
    if isinstance(value, str | values.Word):
        # It may be NumPy's str_, which has its own `repr`.
        return conversion in ("", "s") and texts.shows_as_itself(b, value)
    if not is_number(value) or value.type != INT:
        return value is None or is_number(value)
    odd = [x for x in b.heap.shown_otherwise if isinstance(x, int)]
    if isinstance(value, values.IntMember) and conversion in ("r", "a"):
        return False
    return not (odd if isinstance(value, Var) else value.value in odd)


@tool("shown")
def shown(b: Builder, value: Value, conversion: str, style: Value, percent: str = "") -> Value:
    """With `percent`, that format has the last word."""
    if isinstance(value, values.Maybe | values.Either):
        return by_forms(b, value, lambda form: shown(b, form, conversion, style, percent))
    if not isinstance(style, str):
        if is_examined(b):
            raise Unsupported("a format must be known before the run.")
        return unread(b)

    def render(x: object) -> str:
        return percent % (x,) if percent else format(_CONVERSIONS[conversion](x), style)

    if not percent and (own := _of_object(b, value, conversion, style)) is not UNBOUND:
        return own
    if is_number(value) and is_examined(b):
        value = b.known(value) or value
    if (is_exact := _is_exact(b, value, conversion)) and isinstance(value, values.Member):
        value = str.__str__(value)
    if is_exact and (found := tabulated(b, render, value)) is not UNBOUND:
        return found
    is_bare = not (style or percent) and conversion in ("", "s")
    if is_bare and isinstance(value, values.Text | values.Unread):
        return value
    _refuse_unsuited(value, render)
    if not is_examined(b):
        return unread(b, value)
    texts.examine(b, value)
    plain = re.fullmatch(r"%?(\d*)([bdiox]?)", percent or style)
    is_whole = is_exact and isinstance(value, Var) and value.type.is_integer
    if isinstance(value, Var) and is_whole and plain and (is_bare or not conversion):
        return _digits(b, value, *plain.groups())
    raise Unsupported(
        f"the text of {described(value)} is examined, and is not known before the run."
    )


def _refuse_unsuited(value: Value, render: Callable[[object], str]) -> None:
    example: object = "" if texts.is_text(value) else []
    if is_number(value):
        example = 0.0 if value.type.is_float else 0
    try:
        render(example)
    except (TypeError, ValueError):
        raise Unsupported(f"this is no format for {described(value)}.") from None


@tool("percent")
def _percent(b: Builder, template: Value, given: Value) -> Value:
    if not isinstance(template, str):
        return _of_any_template(b, template, partial(_percent, b, given=given))
    is_several = type(given) in (tuple, values.Named) and not values.is_dataclass_object(given)
    waiting = [*given] if isinstance(given, tuple) and is_several else [given]
    pieces, end = list[Value](), 0
    for found in _PERCENT.finditer(template):
        pieces.append(template[end : found.start()])
        (key, flags, kind), end = found.groups(), found.end()
        if found[0] == "%%":
            pieces.append("%")
            continue
        if kind not in [*"sradiouxXeEfFgGc"] or not waiting:
            raise Unsupported("this `%` format does not suit its values.")
        value = waiting.pop(0) if key is None else indexing.read(b, given, key)
        if kind in "di" and is_number(value) and value.type.is_float:
            value = b.call(Library("builtins.int"), value)
        if kind not in "sra":
            pieces.append(shown(b, value, "", "", f"%{flags}{kind}"))
        else:
            text = shown(b, value, kind, "")
            pieces.append(shown(b, text, "", "", f"%{flags}s") if flags else text)
    if waiting and not any(found[1] for found in _PERCENT.finditer(template)):
        raise Unsupported("this `%` format does not suit its values.")
    return concatenated(b, *pieces, template[end:])


def _of_any_template(b: Builder, template: Value, fill: Callable[[str], Value]) -> Value:
    if not isinstance(template := texts.known(b, template), values.Word):
        raise Unsupported("a format must be known before the run.")
    return by_words(b, template, fill)


@handles("format", HOME)
def _format_method(b: Builder, template: Value, /, *given: Value, **named: Value) -> Value:
    if not isinstance(template, str):
        return _of_any_template(b, template, lambda x: _format_method(b, x, *given, **named))
    places, is_numbered = count(), set[bool]()

    def field(name: str) -> Value:
        first, *attributes = name.split(".")
        if not first or first.isdigit():
            is_numbered.add(bool(first))
        found = dict(enumerate(given)).get(int(first) if first.isdigit() else -1, UNBOUND)
        found = (
            named.get(first, found) if first else dict(enumerate(given)).get(next(places), found)
        )
        if found is UNBOUND or "[" in name or len(is_numbered) > 1:
            raise Unsupported(f"the field `{name}` of this format is not supported.")
        for each in attributes:
            found = attribute(b, present(b, found), each)
        return found

    def filled(text: str) -> Value:
        pieces: list[Value] = []
        for literal, name, style, conversion in string.Formatter().parse(text):
            pieces.append(literal)
            if name is not None:
                pieces.append(shown(b, field(name), conversion or "", filled(style or "")))
        return concatenated(b, *pieces)

    try:
        return filled(template)
    except (ValueError, KeyError):
        raise Refusal("this is no format.") from None


@builtin("str")
def _str(b: Builder, value: Value = "", /) -> Value:
    return shown(b, value, "s", "")


@builtin("repr")
def _repr(b: Builder, value: Value, /) -> Value:
    return shown(b, value, "r", "")


@builtin("bin")
def _bin(b: Builder, value: Value, /) -> Value:
    x = integer(b, value)
    start = branch(b, b.test(ops.LESS, x, ZERO), lambda: "-0b", lambda: "0b")
    return concatenated(b, start, shown(b, absolute(b, x), "", "b"))


@builtin("format")
def _format(b: Builder, value: Value, style: Value = "", /) -> Value:
    return shown(b, value, "", style)
