"""What samples have shown of a function's outputs and events.

More samples only ever widen a type, so the end does not depend on which of them came first.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from settled.calls.messages import COUNTED, IGNORE, IRREGULAR, NO_MEAN, SUMMARY, Cell
from settled.calls.outputs.flattening import MOST_LABELS, MOST_LONE_LABELS
from settled.calls.outputs.parts import SUMMARIES
from settled.spec.config.schema import Config

VARIES = "varies in length"

_FIELD_TYPES = ["bool", "int64", "uint64", "float64"]


def joined(known: str | None, seen: str) -> str:
    """The type of an output that has had both."""
    if known in (None, seen):
        return seen
    if IGNORE in (known, seen):
        return IGNORE
    if IRREGULAR in (known, seen) or str(known).endswith("[]") != seen.endswith("[]"):
        return IRREGULAR
    return max(str(known), seen)


def field_type(known: str | None, value: Any) -> str:
    """That of an event's field which holds this too. Raises ValueError if there is none."""
    if isinstance(value, bool | np.bool_):
        own = "bool"
    elif isinstance(value, Integral):
        if not -(2**63) <= (whole := int(value)) < 2**64:
            raise ValueError("an integer beyond 64 bits")
        own = "uint64" if whole >= 2**63 else "int64"
        own = "float64" if whole < 0 and known == "uint64" else own
    elif value is None or (hasattr(value, "__float__") and np.ndim(value) == 0):
        own = "float64"
    else:
        raise ValueError(f"a {type(value).__name__}")
    return max(own, known or own, key=_FIELD_TYPES.index)


def _naturally(name: str) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def in_order(names: Any, first: list[str]) -> list[str]:
    """As they are in `first`, and then by name. The labels of one output stay together."""
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(map(_stem, first)))}
    return sorted(names, key=lambda n: (ranks.get(_stem(n), len(ranks)), _naturally(n), n))


def _stem(name: str) -> str:
    return name.partition(COUNTED)[0]


def _of_summaries(parts: Iterable[str]) -> tuple[str, ...]:
    """How the names of their summaries begin."""
    return tuple(f"{how}({part})" for part in parts for how in SUMMARIES)


class Findings:
    def __init__(
        self, config: Config, room: int, labels: Mapping[str, set[str]], *, has_tallies: bool
    ) -> None:
        """It starts from what the config says. `room` is for the numbers of one run.

        `labels` are those that an output is expected to have, if it has any.
        """
        returns = (config.returns or {}).items()
        self._types: dict[str, str] = {name: kind for name, kind in returns if kind != SUMMARY}
        self.asked_summaries = sorted(name for name, kind in returns if kind == SUMMARY)
        self._within: dict[str, tuple[str, ...]] = {}
        self._room, self._labels, self._has_tallies = room, labels, has_tallies
        self._expected_fields: list[str] = []
        self.fields: dict[str, str] = dict(config.emits or {})
        self.pinned = {name: dict(own) for name, own in (config.lengths or {}).items()}
        self.lengths: dict[str, dict[str, int]] = defaultdict(dict)  # by output and point
        self._distinct_lengths = defaultdict(
            set, {n: {*own.values()} for n, own in self.pinned.items()}
        )
        self.remarks: dict[str, str] = {}  # on why a part is left out
        self.gappy_counts: set[str] = set()  # the keys that seem to be absent where they are zero

    @property
    def left_out(self) -> list[str]:
        return sorted(name for name, kind in self._types.items() if kind in NO_MEAN)

    @property
    def irregular(self) -> list[str]:
        """Those of the parts that are left out which could have a summary."""
        gone = set(self.left_out)
        names = [n for n in sorted(gone) if self._types[n] == IRREGULAR]
        within = _of_summaries([*names, *self.asked_summaries])
        return [n for n in names if gone.isdisjoint(self._holders(n)) and not n.startswith(within)]

    @property
    def summarised(self) -> list[str]:
        """Beside other results, a summary that nobody asked for might only hold up the stop."""
        irregular = self.irregular
        own = _of_summaries(irregular)
        has_more = bool(self.fields or self._has_tallies or self.asked_summaries)
        has_more = has_more or any(not name.startswith(own) for name in self._kept())
        return self.asked_summaries if has_more else irregular

    @property
    def outputs(self) -> dict[str, str]:
        unwanted = _of_summaries({*self.irregular} - {*self.summarised})
        return {name: kind for name, kind in self._kept().items() if not name.startswith(unwanted)}

    def _kept(self) -> dict[str, str]:
        gone, stems = set(self.left_out), {_stem(name) for name in self._types if COUNTED in name}
        expected = {label: "bool" for stem in stems for label in self._labels.get(stem, ())}
        return {
            name: kind
            for name, kind in (expected | self._types).items()
            if gone.isdisjoint((name, *self._holders(name)))
        }

    @property
    def field_order(self) -> list[str]:
        return in_order(self.fields, self._expected_fields)

    @property
    def is_empty(self) -> bool:
        """Whether the samples have given nothing, not even what is left out."""
        return not (self._types or self.fields or self._has_tallies)

    @property
    def has_uneven_lengths(self) -> bool:
        """Whether an array output's length differs between points."""
        return any(len(self._distinct_lengths[name]) > 1 for name in self.outputs)

    def _holders(self, name: str) -> tuple[str, ...]:
        stem = (_stem(name), _stem(name) + COUNTED) if COUNTED in name else ()
        return *self._within.get(name, ()), *stem

    def every_length(self, name: str) -> dict[str, int]:
        return self.lengths[name] | self.pinned.get(name, {})

    def add(self, cell: Cell, point: str) -> bool:
        """Whether that was news."""
        if cell.kind is None:
            return False
        name, known = cell.name, self._types.get(cell.name)
        kind, remark = joined(known, cell.kind), cell.remark or "is not always an array"
        if cell.length:
            self._distinct_lengths[name].add(cell.length)
            seen = self.lengths[name].setdefault(point, cell.length)
            if {seen, self.pinned.get(name, {}).get(point, seen)} != {cell.length}:
                kind, remark = IRREGULAR, VARIES
        self._within[name] = cell.within
        if kind in NO_MEAN and known not in NO_MEAN:
            self.remarks[name] = remark
        self._types[name] = kind
        return kind != known

    def expect_fields(self, fields: Mapping[str, str]) -> None:
        self._expected_fields += fields
        for name, kind in fields.items():
            self.fields[name] = max(kind, self.fields.get(name, kind), key=_FIELD_TYPES.index)

    def add_event(self, event: Mapping[str, Any]) -> None:
        for name in self.fields | dict(event):
            try:
                self.fields[name] = field_type(self.fields.get(name), event.get(name))
            except ValueError:  # the run will name the sample
                self.fields.setdefault(name, "bool")

    def shed(self) -> None:
        """Leaves out text with too many values, and then the largest parts until the rest fits."""
        labels = Counter(
            _stem(n) for n, kind in self.outputs.items() if COUNTED in n and kind == "bool"
        )
        for name, count in labels.items():
            if count > (most := MOST_LONE_LABELS if name == "value" else MOST_LABELS):
                self.leave_out(name + COUNTED, IGNORE, f"has over {most} different values")
        sizes = Counter[str]()
        for name in sorted(self.outputs):
            sizes[(*self._holders(name), name)[0]] += max(
                self.every_length(name).values(), default=1
            )
        for name, size in sizes.most_common():
            if sizes.total() > self._room and size > 1:
                kind = IGNORE if name.endswith(COUNTED) else IRREGULAR
                self.leave_out(name, kind, f"takes the outputs past {self._room:,} numbers")
                del sizes[name]

    def leave_out(self, name: str, kind: str, remark: str) -> None:
        self._types[name], self.remarks[name] = kind, remark
