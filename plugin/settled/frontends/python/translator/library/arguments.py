"""Reads the arguments that many functions share: flags, axes, shapes and dtypes."""

from ..form import Const
from ..meaning import memory
from ..meaning.arithmetic import integer
from ..meaning.builder import Builder
from ..meaning.iteration import spelt_out, truth_of
from ..meaning.values import Index, Library, Value, described, is_number
from ..places import Refusal
from ..scalars import BOOL, DTYPES, INT, Type, sized


def fixed(b: Builder, given: Value, name: str) -> Const:
    if not (is_number(given) and (found := b.known(given))):
        raise Refusal(f"`{name}` must be one number, known before the run.")
    return found


def flag(b: Builder, given: Value, name: str) -> bool:
    return bool(fixed(b, truth_of(b, given), name).value)


def one_or_more(b: Builder, given: Value) -> list[Value]:
    return [given] if is_number(given) else spelt_out(b, given)


def axis_given(b: Builder, given: Value, rank: int) -> int:
    found = b.known(integer(b, given)) if is_number(given) else None
    if not found or not -rank <= found.value < rank:
        raise Refusal(f"`axis` must be one constant, from {-rank} to {rank - 1}.")
    return found.integer % rank


def axes_given(b: Builder, given: Value, rank: int) -> list[int]:
    """None stands for all."""
    if given is None:
        return list(range(rank))
    axes = [axis_given(b, each, rank) for each in one_or_more(b, given)]
    if len(set(axes)) < len(axes):
        raise Refusal("an axis is named twice.")
    return axes


def shape_given(b: Builder, given: Value) -> Index:
    return tuple(memory.length_of(b, integer(b, length)) for length in one_or_more(b, given))


def size_given(b: Builder, size: Value) -> Index:
    return () if size is None else shape_given(b, size)


def type_named(b: Builder, given: Value, default: Type) -> Type:
    if given is None or isinstance(given, Type):
        return given or default
    name = given.name.rpartition(".")[2] if isinstance(given, Library) else given
    plain = {"float": b.real.numpy, "int": INT.numpy, "bool": BOOL.numpy}
    if isinstance(name, str) and (name in plain or name in DTYPES):
        return plain.get(name) or sized(name)
    raise Refusal(f"{described(given)} is not a dtype that a kernel has.")
