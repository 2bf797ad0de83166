"""settled replay"""

import json
from pathlib import Path

from settled.cli.loading import sweeps_at
from settled.engine.cpu import CpuBackend
from settled.engine.launcher import Launcher
from settled.engine.trace import trace_sample
from settled.errors import SettledError, suggestion
from settled.notes import note
from settled.plan.array_names import is_held
from settled.plan.chunk import Chunk, Point
from settled.plan.sweep import Sweep
from settled.plan.values import typed_value
from settled.reading.scalars import whole_number
from settled.reading.yaml_text import parse_yaml

_EVENT_CAPACITY = 1 << 20


def _matches(sweep: Sweep, wishes: list[str]) -> list[Point]:
    points, params = sweep.points, sweep.model.declaration.params
    for wish in wishes:
        name, _, text = wish.partition("=")
        if name == "label":
            points = [point for point in points if point.label == text]
            continue
        if name not in params:
            raise SettledError(f"--point {wish}: write NAME=VALUE. {suggestion(name, params)}")
        verbatim = params[name].is_text or is_held(text)  # YAML would take # for a comment
        given = text if verbatim else parse_yaml(text, "--point")
        value = typed_value(params[name], given, f"--point {name}")
        points = [point for point in points if point.values[name] == value]
    return points


def _pick(sweeps: list[Sweep], wishes: list[str], seed: int | None) -> tuple[Sweep, Chunk]:
    points = {point.key: point.values for sweep in sweeps for point in _matches(sweep, wishes)}
    if not points:
        raise SettledError(
            f"--point matches none of the sweep's points, such as {sweeps[0].points[0]}."
        )
    if len(points) > 1:
        first, *others = points.values()
        differing = [name for name in first if any(each[name] != first[name] for each in others)]
        raise SettledError(
            f"--point matches {len(points)} points. They differ in: "
            f"{', '.join(differing)}. Repeat --point for each."
        )
    for sweep in sweeps:
        for chunk in sweep.chunks:
            if chunk.point.key in points and seed in (None, chunk.seed):
                return sweep, chunk
    raise SettledError(f"--seed: the sweep has no seed {seed}.")


def replay_sample(
    path: Path, wishes: list[str], seed: int | None, sample: str, as_json: bool
) -> int:
    sweep, chunk = _pick(sweeps_at(path), wishes, seed)
    setup = sweep.setup
    try:
        index = whole_number(sample)
    except ValueError as error:
        raise SettledError(f"--sample: {error}.") from None
    if not 0 <= index - setup.domain.origin < (setup.domain.size or 2**63):
        raise SettledError(f"--sample: {index} is outside this sweep's range.")
    if setup.math == "fast":
        note("warning", "with math: fast, the CPU's values differ slightly from a GPU's.")

    launcher = Launcher(CpuBackend(1, "debug"), setup, [chunk], _EVENT_CAPACITY)
    trace = trace_sample(launcher, 0, index - setup.domain.origin)
    events = [
        {name: record[name].item() for name in sweep.model.declaration.event}
        for record in trace.events
    ]
    if as_json:
        print(
            json.dumps(
                {"sample": index, "outputs": trace.outputs, "events": events, "fault": trace.fault}
            )
        )
    else:
        print(f"sample {index} of {chunk}")
        for name, value in trace.outputs.items():
            print(f"  output {name} = {value!r}")
        for event in events:
            print("  event " + ", ".join(f"{name} = {value!r}" for name, value in event.items()))
        if trace.fault:
            print(f"  fails: {trace.fault}")
    if trace.event_count > len(events):
        note(
            "warning", f"only the first {len(events):,} of {trace.event_count:,} events are shown."
        )
    return int(bool(trace.fault))
