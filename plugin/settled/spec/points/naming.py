"""The names by which any Python object can stand in a config, and in the tables."""

import json
from collections import Counter
from collections.abc import Mapping
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from typing import Any

import numpy as np

from settled.hashing import hash_json
from settled.spec.text.scalars import shortened

_LONGEST, _LONGEST_TEXT = 60, 256


def _as_text(given: object) -> object:
    if isinstance(given, list):
        return list(map(_as_text, given))
    if isinstance(given, dict):
        return [{str(key): _as_text(value)} for key, value in given.items()]
    if isinstance(given, bool | float):
        return json.dumps(given)
    return None if given is None else str(given)


def spelling(given: object) -> str:
    """Equal for a config's values that YAML reads alike, whether or not it has read them yet."""
    text = _as_text(given)
    if isinstance(text, str) and len(text) <= _LONGEST_TEXT:
        return text
    return f"#{hash_json([type(given) is dict, text])[:16]}"


def _listed(items: Any, depth: int) -> list[str]:
    return [repr(each) if type(each) is str else short_name(each, depth + 1) for each in items]


def _called(name: str, given: Any, keywords: Mapping[str, Any], depth: int) -> str:
    named = map("{}={}".format, keywords, _listed(keywords.values(), depth))
    return f"{name}({', '.join([*_listed(given, depth), *named])})"


def _spelt_out(value: Any, depth: int) -> str:
    if isinstance(value, np.ndarray):
        return short_name(value.tolist(), depth) if value.size <= _LONGEST else ""
    if isinstance(value, partial):
        return _called(short_name(value.func), value.args, value.keywords, depth)
    if type(value).__module__.startswith("scipy.stats") and hasattr(value, "kwds"):
        return _called(value.dist.name, value.args, value.kwds, depth)
    if type(value) not in (list, tuple, set, frozenset, dict):
        named = (getattr(value, key, None) for key in ("__name__", "name"))
        return next((each for each in named if each and isinstance(each, str)), None) or repr(value)
    if len(value) > _LONGEST or depth > 3:
        return ""
    items = _listed(value, depth)
    if isinstance(value, dict):
        return f"{{{', '.join(map('{}: {}'.format, items, _listed(value.values(), depth)))}}}"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(items))}}}"
    return f"[{', '.join(items)}]" if isinstance(value, list) else f"({', '.join(items)})"


def short_name(value: Any, depth: int = 0) -> str:
    """The same in every process. Two objects may have one."""
    if isinstance(value, Enum):
        return str(value.name)
    if isinstance(value, str | Number | np.generic | PurePath):
        return str(value) if len(str(value)) <= _LONGEST_TEXT else shortened(value)
    text = _spelt_out(value, depth)
    if text and len(text) <= _LONGEST and "\n" not in text and " at 0x" not in text:
        return text.replace("<lambda>", "lambda")
    kind = "array" if isinstance(value, np.ndarray) else type(value).__name__
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return f"{kind} {'x'.join(map(str, shape))}"
    return f"{kind} of {len(value)}" if hasattr(type(value), "__len__") else kind


def told_apart(wished: Mapping[str, str], spelt: Mapping[str, str]) -> dict[str, str]:
    """Numbers the names that several objects wish for, or with which another is spelt.

    `wished` has a name for each object's identity, and `spelt` an identity for each spelling.
    """
    wishes, numbers, found = Counter(wished.values()), Counter[str](), {}
    for identity, wish in wished.items():
        name, is_taken = wish, wishes[wish] > 1 or spelt.get(wish, identity) != identity
        while is_taken:
            numbers[wish] += 1
            name = f"{wish} #{numbers[wish]}"
            is_taken = name in wishes or name in spelt
        found[identity] = name
    return found
