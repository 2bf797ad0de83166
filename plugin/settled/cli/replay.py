"""settled replay"""

import json

from settled.checks.checker import checker_of
from settled.checks.replaying import pick_chunk, sample_index
from settled.notes import note
from settled.spec.text.yaml_text import parse_yaml
from settled.studies.resolved import Sweep


def replay_sample(
    sweeps: list[Sweep], wishes: list[str], seed: int | None, sample: str, as_json: bool
) -> int:
    pairs = (wish.partition("=") for wish in wishes)
    point = {
        name: text if name == "label" else parse_yaml(text, "--point") for name, _, text in pairs
    }
    sweep, chunk = pick_chunk(sweeps, point, seed, "--")
    index = sample_index(sweep.experiment, sample, "--")
    outputs, events, event_count, fault = checker_of(sweep).replayer(chunk).shown(index)
    if as_json:
        found = {"sample": index, "outputs": outputs, "events": events, "fault": fault}
        print(json.dumps(found))
    else:
        print(f"sample {index} of {chunk}")
        for name, value in outputs.items():
            print(f"  output {name} = {value!r}")
        for event in events:
            print("  event " + ", ".join(f"{name} = {value!r}" for name, value in event.items()))
        if fault:
            print(f"  fails: {fault}")
    if event_count > len(events):
        note("warning", f"only the first {len(events):,} of {event_count:,} events are shown.")
    return int(bool(fault))
