"""Libraries that keep generators of their own."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from settled.calls.randomness.lanes import Lanes, Source, lane_named

Number = Callable[[], int]  # of 128 bits, and another in each sample


def _numba(pointer: str, helpers: Any, number: Number) -> Source:
    state = getattr(helpers, pointer)()
    return Source(
        lambda: helpers.rnd_seed(state, number().to_bytes(16)),
        partial(helpers.rnd_get_state, state),
        partial(helpers.rnd_set_state, state),
    )


def _torch(torch: Any, number: Number) -> Source:
    generator = torch.default_generator
    return Source(
        lambda: generator.manual_seed(number() >> 65),
        lambda: generator.get_state().numpy(),
        lambda state: generator.set_state(torch.from_numpy(state)),
    )


# By name: the module, and how to reach the generator in it.
_LIBRARIES: dict[str, tuple[str, Callable[[Any, Number], Source]]] = {
    "Numba's np.random": ("numba._helperlib", partial(_numba, "rnd_get_np_state_ptr")),
    "Numba's random": ("numba._helperlib", partial(_numba, "rnd_get_py_state_ptr")),
    "PyTorch": ("torch", _torch),
}


def loaded_libraries(lanes: Lanes) -> Iterator[tuple[str, Source]]:
    for name, (module, source) in _LIBRARIES.items():
        if module in sys.modules:
            yield name, source(sys.modules[module], partial(lanes.number, lane_named(name)))
