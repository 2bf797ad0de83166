"""What `rng` offers besides draws: events, tallies and teams."""

from settled.errors import suggestion

from ..form import Emit, Tally
from ..meaning.arithmetic import integer, number
from ..meaning.builder import Builder, fitting
from ..meaning.values import Tallies, TeamRange, Value
from ..places import Refusal
from ..scalars import joined
from .registry import handles


@handles("emit", "Generator")
def _emit(b: Builder, rng: Value, /, **fields: Value) -> None:
    if b.in_element:
        raise Refusal("a parallel loop cannot emit.", "Store what you found, and emit after it.")
    if not fields or (b.event and b.event.keys() != fields.keys()):
        wanted = ", ".join(f"{name}=..." for name in b.event or "x")
        raise Refusal(f"every event must have the same named fields, as in rng.emit({wanted}).")
    numbers = {name: fitting(number(b, value)) for name, value in fields.items()}
    for name, x in numbers.items():
        b.event[name] = joined(b.event.get(name, x.type), x.type, b.real)
    b.block.append(Emit(tuple(numbers.values()), tuple(numbers)))


@handles("add", "tally")
def _add(b: Builder, tally: Tallies, /, *arguments: Value) -> None:
    if tally.name not in b.tallies:
        raise Refusal(
            f"@settled.model declares no tally `{tally.name}`. "
            f"{suggestion(str(tally.name), b.tallies)}"
        )
    if len(arguments) != (rank := b.tallies[tally.name]) + 1:
        raise Refusal(
            f"this tally takes an index for each of its {rank} axes, and then the weight."
        )
    b.tally_places.setdefault(tally.name, {})[b.place] = None
    given = (*(integer(b, each) for each in arguments[:-1]), number(b, arguments[-1]))
    b.block.append(Tally(tuple(map(fitting, given)), (tally.name,)))


@handles("parallel", "Generator")
def _parallel(b: Builder, rng: Value, n: Value, /) -> TeamRange:
    return TeamRange(integer(b, n))
