"""Finds the mistakes in a C++ model that a compiler can see. The pilot looks for the others."""

from concurrent.futures import ThreadPoolExecutor

from settled.checks.checker import Checker
from settled.engines.native.compiling.program import Program
from settled.engines.native.compiling.soundness import check_code
from settled.errors import SettledError
from settled.machine import usable_cores
from settled.spec.model import Flavour


class CppChecker(Checker):
    def check_code(self) -> None:
        """Compiles it for each value of its static parameters."""
        experiment = self.sweep.experiment
        points = {experiment.flavour(point): point for point in self.sweep.points}

        def check(flavour: Flavour) -> None:
            try:
                check_code(Program.at(experiment, points[flavour]))
            except SettledError as error:
                values = points[flavour].describe(name for name, _ in flavour)
                raise SettledError(f"with {values}, {error}" if values else str(error)) from None

        check(next(iter(points)))  # most mistakes are in all of them
        with ThreadPoolExecutor(usable_cores()) as threads:
            list(threads.map(check, list(points)[1:]))
