"""A model as a probe for its rare branches: see python/tilt.hpp.

It emits each component of its outputs with the sample's weight, and has no other effect.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from settled.frontends.python.translator.form import (
    Block,
    Check,
    Draw,
    Effect,
    Loop,
    Parameter,
    Statement,
    Var,
)
from settled.frontends.python.translator.passes.lifting import lift
from settled.frontends.python.translator.passes.overlay import overlay_arrays
from settled.frontends.python.translator.passes.thresholds import draw_sites
from settled.frontends.python.translator.scalars import Type
from settled.frontends.python.translator.writing.program import write_model
from settled.frontends.python.translator.writing.statements import TYPED_DRAWS, Writer, type_of

# The fields of Tilt that the host sets, under names that no Python parameter can have.
TILT_PARAMS = {"tilted sites": "uint64", "farthest tail": "float64"}
TILT_EVENT = {"output": "int32", "item": "int32", "value": "float64", "weight": "float64"}

# A far tail can ask for more rounds of a loop than any run would meet.
_LEAVE_LONG_LOOP = "if (++rounds % (1 << 22) == 0 && tilt.weight() < 0x1p-10) return;"


@dataclass(frozen=True)
class _TiltedWriter(Writer):
    sites: dict[Draw, int] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()

    def _draw(self, statement: Draw) -> str:
        own = super()._draw(statement)
        if statement not in self.sites:
            return own
        typed = f"<{type_of(statement.target)}>" * (statement.law in TYPED_DRAWS)
        given = self._arguments(statement.args)
        return f"tilt.takes({self.sites[statement]}) ? tilt.{statement.law}{typed}({given}) : {own}"

    def _effect(self, statement: Effect) -> str:
        if statement.kind == "tilt":
            return f"py::Tilt tilt{{s, {self._arguments(statement.args)}}}; uint32_t rounds = 0;"
        if statement.kind != "output":
            return _LEAVE_LONG_LOOP * (statement.kind == "leave_long_loop")
        *index, value = statement.args
        output, item = self.outputs.index(statement.names[0]), "0"
        item = self.value(index[0], "int32_t") if index else item
        return f"s.emit({{{output}, {item}, {self.value(value, 'double')}, tilt.weight()}});"

    def _loop(self, loop: Loop) -> Iterator[str]:
        leave = Effect((), "leave_long_loop")
        return super()._loop(replace(loop, body=[leave, *loop.body]))

    def _statement(self, statement: Statement) -> Iterator[str]:
        if isinstance(statement, Check):  # the run itself may never draw this sample
            yield f"if (!{self.value(statement.args[0])}) return;"
        else:
            yield from super()._statement(statement)


def write_tilted(body: Block, outputs: list[str], field_name: Callable[[str], str]) -> str:
    writer = _TiltedWriter(field_name, sites=draw_sites(body), outputs=tuple(outputs))
    settings = [Parameter((), Var(Type(dtype)), name) for name, dtype in TILT_PARAMS.items()]
    body[:0] = [*settings, Effect(tuple(each.target for each in settings), "tilt")]
    lifted = lift(body)
    overlay_arrays(body, {})
    return write_model(writer, lifted, body, None)
