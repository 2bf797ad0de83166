"""What a caller is asked for a chunk."""

from settled.calls.messages import Draw
from settled.frontends.python.interpreted.model import interpreted
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk


def draw_of(experiment: Experiment, chunk: Chunk, samples: range, seconds: float) -> Draw:
    model, arrays = interpreted(experiment.model), experiment.arrays
    runs = [model.arguments(values, arrays) for values in experiment.runs(chunk.point)]
    skips = experiment.declaration.on_error == "skip"
    return Draw(chunk.stream, samples, runs, seconds, skips, experiment.domain.origin)
