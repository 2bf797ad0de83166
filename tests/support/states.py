"""A chunk's state as the engine leaves it, without a store."""

from fractions import Fraction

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
