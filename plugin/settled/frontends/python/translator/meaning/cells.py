"""Variables that lie on the heap: globals, class attributes, and those that a kept closure uses."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from ..form import Block
from ..places import Refusal
from ..reading.capsule import OBJECTS, SCRATCH
from . import records
from .builder import Builder, Restart
from .sharing import on_heap
from .values import UNBOUND, Library, Ref, Value

_VALUE = "value"

T = TypeVar("T")


def once(b: Builder, key: Hashable, make: Callable[[], T]) -> T:
    """Made before the rest of the sample, so that all of it can use the result."""
    if key not in b.made:
        block: Block = []
        with b.setting(block=block, in_prologue=True), b.afresh():
            b.made[key] = make()
        b.prologue += block
    return cast(T, b.made[key])


def new_cell(b: Builder, key: Hashable, value: Value = UNBOUND, is_steady: bool = False) -> Ref:
    """`is_steady` if only one statement assigns it."""
    records.slot_of(pool := b.heap.pool(key), _VALUE, keeps_numbers=is_steady)
    write_cell(b, cell := Ref(pool, records.new_record(b, pool)), value)
    return cell


def read_cell(b: Builder, cell: Ref, fault: str) -> Value:
    b.insist(records.has_field(b, cell, _VALUE), fault)
    return records.field_of(b, cell, _VALUE)


def write_cell(b: Builder, cell: Ref, value: Value) -> None:
    records.set_field(b, cell, _VALUE, value)


def scratch(b: Builder, number: int, kind: str) -> Value:
    """In place of a module's list, dict or set whose earlier contents cannot matter."""

    def make() -> Value:
        b.heap.sites.add(site)
        with b.setting(site=site):
            return on_heap(b, b.call(Library(f"builtins.{kind}")))

    b.corrections.add(OBJECTS)
    return once(b, site := (f"{SCRATCH} {number}",), make)


def _outer_cell(b: Builder, key: Hashable) -> Ref:
    return once(b, key, lambda: new_cell(b, key))


def read_outer(b: Builder, key: Hashable, name: str) -> Value:
    """A global or a class's attribute that samples assign. Each must do so before it reads."""
    text = f"`{name}` may keep its value from an earlier sample"
    if records.slot_of(cell := _outer_cell(b, key), _VALUE).is_empty:
        raise Refusal(f"{text}.", "Set it at the start of the function.")
    return read_cell(b, cell, f"NameError: {text}")


def write_outer(b: Builder, key: Hashable, value: Value) -> None:
    b.corrections.add(OBJECTS)
    if key not in b.heap.cells:
        b.heap.cells.add(key)
        raise Restart  # what has been read so far was the value from before the run
    write_cell(b, _outer_cell(b, key), value)
