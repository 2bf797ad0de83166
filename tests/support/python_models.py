"""Ways to compare a Python model's kernel with CPython."""

import textwrap
from pathlib import Path

import numpy as np

from settled.checks.python_replay import PythonReplayer, flat_outputs
from settled.spec.from_python import config_text
from settled.spec.points.arrays import Arrays
from settled.spec.text.yaml_text import parse_yaml
from settled.studies.resolved import resolve


def write_python(code, name="model.py"):
    Path(name).write_text(textwrap.dedent(code))
    return name


def sweep_of(model, **config):
    """`model` is a function, or a file's name."""
    arrays, function = Arrays(), model if callable(model) else None
    content = {"model": "model" if function else model, **config}
    text = config_text(content, arrays, in_python=True)
    return resolve(parse_yaml(text, "the config"), "the config", arrays, function)


def replayer_of(model, **config):
    sweep = sweep_of(model, **config)
    return PythonReplayer(sweep.experiment, sweep.chunks[0])


def assert_agrees_with_cpython(model, samples=8, rtol=1e-10, **config):
    replayer = replayer_of(model, **config)
    for index in range(samples):
        replay = replayer.in_kernel(index)
        assert replay.trace.fault is None
        expected = flat_outputs(replayer.in_python(replay))
        assert replay.tape.left == 0
        assert replay.trace.outputs.keys() == expected.keys()
        for name, value in expected.items():
            np.testing.assert_allclose(replay.trace.outputs[name], value, rtol, rtol, err_msg=name)
