"""settled replay"""

import json

from settled.checks.replaying import Replay, Replayer, pick_chunk, sample_index
from settled.errors import SettledError
from settled.frontends.python.model import PythonModel
from settled.frontends.python.model_file import users_code
from settled.notes import note
from settled.spec.text.yaml_text import parse_yaml
from settled.studies.resolved import Sweep


def _run_in_python(replayer: Replayer, replay: Replay) -> None:
    try:
        with users_code("in CPython, the sample"):
            result = replayer.in_python(replay)
    except SettledError as error:
        note("info" if replay.trace.fault else "warning", str(error))
    else:
        if not replay.trace.fault:
            replayer.warn_of_differences(replay, result)


def replay_sample(
    sweeps: list[Sweep], wishes: list[str], seed: int | None, sample: str, as_json: bool
) -> int:
    pairs = (wish.partition("=") for wish in wishes)
    point = {
        name: text if name == "label" else parse_yaml(text, "--point") for name, _, text in pairs
    }
    sweep, chunk = pick_chunk(sweeps, point, seed, "--")
    index, replayer = (
        sample_index(sweep.experiment, sample, "--"),
        Replayer(sweep.experiment, sweep.stop, chunk, sweeps[0].original),
    )
    trace = (replay := replayer.in_kernel(index)).trace
    if isinstance(sweep.model, PythonModel):
        _run_in_python(replayer, replay)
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
