"""A chunk's state as the engine leaves it, without a store."""

from fractions import Fraction

import numpy as np

from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.sharing import Sharing
from settled.engines.native.launching.simulation import Simulation, snapshots
from support.sweeps import warm_backend


def exact(number):
    return Fraction(number.mantissa) * Fraction(2) ** number.exponent


def advance(sweep, backend, end, stored=None):
    launcher = Launcher(
        warm_backend(backend),
        sweep.experiment,
        sweep.stop,
        sweep.chunks[:1],
        sweep.config.execution,
    )
    simulation = Simulation(launcher, 0, range(end), stored)
    Sharing().launch([simulation], lambda: False)
    simulation.conclude(print)
    return snapshots([simulation])[0]


def with_whole_words(state, name):
    """Gives the digits of that array the 64 bits that they have in the kernel."""
    held = state[name]
    fields = [
        (n, "i8", *rest) if kind == "<u4" else (n, kind, *rest)
        for n, kind, *rest in held.dtype.descr
    ]
    state.arrays[name] = held.astype(fields if held.dtype.names else np.int64)
    return state[name]
