"""A model as a probe for its rare branches: see python/tilt.hpp.

It emits each component of its outputs with the sample's weight, and has no other effect.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..form import (
    Block,
    Check,
    Draw,
    Effect,
    Loop,
    Parameter,
    SetOutput,
    Statement,
    Var,
    uses_arena,
)
from ..passes.frames import lower_calls
from ..passes.lifting import lift
from ..passes.overlay import overlay_arrays
from ..passes.roots import note_roots
from ..passes.thresholds import draw_sites
from ..scalars import Type
from .program import write_model
from .statements import FieldName, Writer

# The fields of Tilt that the host sets, under names that no Python parameter can have.
TILT_PARAMS = {"tilted sites": "uint64", "farthest tail": "float64"}
TILT_EVENT = {"output": "int32", "item": "int32", "value": "float64", "weight": "float64"}


class _StartTilt(Effect):
    """Its arguments are the TILT_PARAMS."""


class _LeaveLongLoop(Effect):
    """A far tail can ask for more rounds of a loop than any run would meet."""


@dataclass(frozen=True)
class _TiltedWriter(Writer):
    sites: dict[Draw, int] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()

    def _draw(self, draw: Draw) -> str:
        own = super()._draw(draw)
        if draw not in self.sites:
            return own
        return f"tilt.takes({self.sites[draw]}) ? tilt.{self._method(draw)} : {own}"

    def _effect(self, effect: Effect) -> str:
        match effect:
            case _StartTilt():
                return f"py::Tilt tilt{{s, {self._arguments(effect.args)}}}; uint32_t rounds = 0;"
            case _LeaveLongLoop():
                return "if (++rounds % (1 << 22) == 0 && tilt.weight() < 0x1p-10) return;"
            case SetOutput(names=(name,), args=(*index, value)):
                item = self.value(index[0], "int32_t") if index else "0"
                fields = f"{self.outputs.index(name)}, {item}, {self.value(value, 'double')}"
                return f"s.emit({{{fields}, tilt.weight()}});"
        return ""

    def _loop(self, loop: Loop) -> Iterator[str]:
        return super()._loop(replace(loop, body=[_LeaveLongLoop(()), *loop.body]))

    def _statement(self, statement: Statement) -> Iterator[str]:
        if isinstance(statement, Check):  # the run itself may never draw this sample
            yield f"if (!{self.value(statement.args[0])}) return;"
        else:
            yield from super()._statement(statement)


def write_tilted(body: Block, outputs: list[str], field_name: FieldName) -> str:
    writer = _TiltedWriter(
        field_name, sites=draw_sites(body), outputs=tuple(outputs), has_arena=uses_arena(body)
    )
    settings = [Parameter((), Var(Type(dtype)), name) for name, dtype in TILT_PARAMS.items()]
    body[:0] = [*settings, _StartTilt(tuple(each.target for each in settings))]
    lifted = lift(body)
    overlay_arrays(body, {})
    lower_calls(body, note_roots(body))
    return write_model(writer, lifted, body, None)
