"""What stands for a RandomState and a random.Random in a replay.

As with `rng`, the real class checks each call's arguments, and shapes and types its result.
"""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from settled.calls.signature.kinds import ATTRIBUTES, GeneratorKind

from .tape import Tape, TapeGenerator

# Only the forms of their results are used.
_MODELS = {"RandomState": np.random.RandomState(0), "Random": (_PYTHONS := random.Random(0))}


class _Taped:
    kind: GeneratorKind

    def __init__(self, tape: Tape) -> None:
        self._tape = tape

    def __getattr__(self, name: str) -> Any:
        if name not in ATTRIBUTES[self.kind]:
            raise AttributeError(f"a {self.kind} has no attribute {name!r}")
        return partial(self._drawn, name)

    def _drawn(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._tape.take_like(getattr(_MODELS[self.kind], name)(*arguments, **keywords))

    def seed(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def shuffle(self, x: Any) -> None:
        self._tape.shuffle(x)


class TapeRandomState(_Taped):
    kind = "RandomState"

    def __init__(self, tape: Tape, rng: TapeGenerator) -> None:
        self.choice = partial(TapeGenerator.choice, rng)
        self.permutation = partial(TapeGenerator.permutation, rng)
        self.ranf = self.sample = partial(self._drawn, "random_sample")  # the module's
        super().__init__(tape)


class TapeRandom(_Taped):
    kind = "Random"

    def triangular(self, *arguments: Any, **keywords: Any) -> float:
        _PYTHONS.triangular(*arguments, **keywords)  # which is `low` itself, if that is `high`
        return float(self._tape.take(float))

    def choice(self, seq: Sequence[Any]) -> Any:
        return seq[self._drawn("choice", range(len(seq)))]

    def _chosen(self, name: str, items: Sequence[Any], *more: Any, **keywords: Any) -> list[Any]:
        places = getattr(_PYTHONS, name)(range(len(items)), *more, **keywords)
        return [items[self._tape.take(int)] for _ in places]

    def choices(self, population: Sequence[Any], *more: Any, **keywords: Any) -> list[Any]:
        return self._chosen("choices", population, *more, **keywords)

    def sample(self, population: Sequence[Any], *more: Any, **keywords: Any) -> list[Any]:
        return self._chosen("sample", population, *more, **keywords)


def generators_beside(rng: TapeGenerator) -> dict[GeneratorKind, Any]:
    """One of each kind, all on its tape."""
    tape = rng.tape
    return {"Generator": rng, "RandomState": TapeRandomState(tape, rng), "Random": TapeRandom(tape)}
