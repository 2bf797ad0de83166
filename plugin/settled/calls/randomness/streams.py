"""Points every ordinary source of randomness at one sample's stream."""

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from numpy.random import MT19937, BitGenerator, Philox, RandomState

from settled.calls.installed import file_of, is_installed
from settled.calls.randomness import held
from settled.calls.randomness.generator import SampleGenerator
from settled.calls.randomness.lanes import Lanes, Source, lane_named, seed_of
from settled.calls.randomness.libraries import loaded_libraries
from settled.calls.randomness.seeding import Seeding
from settled.calls.signature.handover import Handover

_ENTROPY = lane_named("entropy") >> 1  # the first of as many lanes as a sample needs


class Streams:
    """Make it before the function is unpickled. Closing it leaves all generators as they were."""

    def __init__(self) -> None:
        self._lanes, self._undo = Lanes(), ExitStack()
        self._sources: dict[str, Source] = {}  # by the names of their lanes
        self._arrivals: dict[str, dict[str, object]] = {}  # by pickle, and then by name
        # Of those that came in the same state as another, the name of the first such.
        self.twins: dict[str, str] = {}
        self._namesakes, self._fresh_seeds = Counter[str](), 0
        self._known: dict[int, object] = {id(self._lanes.spare): self._lanes.spare}
        self._take_shared()
        self.generator = SampleGenerator(self._taken("rng", Philox(0)))
        self.spared: list[object] = []  # the generators that were there, and get no lane
        self._spare_others()  # last, or the seed sequence that `rng` began with would get a lane
        self.seeding = Seeding(self._entropy)
        self._undo.enter_context(self.seeding.installed())
        self.begin(0, 0)  # for what modules draw as they are imported

    def begin(self, stream: int, sample: int) -> None:
        self._lanes.stream, self._lanes.sample, self._fresh_seeds = stream, sample, 0
        self._lanes.children, self.seeding.stand_ins = {}, {}
        for source in self._sources.values():
            source.reset()

    def bookmark(self) -> Callable[[], None]:
        """It takes every generator back to where it is now."""
        place = self._lanes.stream, self._lanes.sample, self._fresh_seeds
        made = self._lanes.children, self.seeding.stand_ins
        states = [(source, source.state()) for source in self._sources.values()]

        def go_back() -> None:
            self._lanes.stream, self._lanes.sample, self._fresh_seeds = place
            self._lanes.children, self.seeding.stand_ins = made
            for source, state in states:
                source.restore(state)

        return go_back

    def argument(self, handover: Handover) -> Callable[[], object]:
        """Gives its value for the sample that has just begun."""
        if handover.kind == "seed":
            return lambda: seed_of(self._lanes.stream, self._lanes.sample)
        generator: object = self.generator
        if handover.kind == "Random":
            generator = self._taken("argument", random.Random(0))
        elif handover.kind == "RandomState":
            generator = self._taken("argument", RandomState(self._taken("argument", MT19937(0))))
        return lambda: generator

    def take_arrivals(self, pickle: str) -> None:
        """The generators of what has just been unpickled. It must have that name in any process."""
        own, names = self._arrivals.setdefault(pickle, {}), dict[int, str]()
        for number, (generator, twin) in enumerate(held.arrived):
            name = names[id(generator)] = f"{pickle} {number}"
            own[name] = self._known[id(generator)] = generator
            self._sources[name] = self._lanes.source(generator, lane_named(name))
            if first := names.get(id(twin)):
                self.twins |= {first: first, name: first}
        held.arrived.clear()

    def share_lanes(self, leaders: dict[str, str]) -> None:
        """Each twin gets the lane of its leader."""
        for own in self._arrivals.values():
            for name in own.keys() & leaders.keys():
                self._sources[name] = self._lanes.source(own[name], lane_named(leaders[name]))

    def drop_arrivals(self, pickle: str) -> None:
        for name, generator in self._arrivals.pop(pickle).items():
            del self._sources[name], self._known[id(generator)]
            self.twins.pop(name, None)

    def has_strangers(self) -> bool:
        return bool(held.strangers(self._known))

    def take_strangers(self) -> bool:
        """The generators that have no lane yet. Tells whether there were any."""
        count = len(self._sources)
        if found := held.strangers(self._known):
            for generator, home in zip(found, held.homes_of(found), strict=True):
                self._taken(f"{home.module} {home.key}", generator)
        for name, source in loaded_libraries(self._lanes):
            if name not in self._sources:
                self._add(name, source)
        return len(self._sources) > count

    @property
    def last_entropy(self) -> int:
        """What the latest generator without a seed has got."""
        return self._lanes.number(_ENTROPY + self._fresh_seeds)

    def states(self) -> dict[str, Any]:
        return {name: source.state() for name, source in self._sources.items()}

    def close(self) -> None:
        self._undo.close()

    def _entropy(self) -> int:
        self._fresh_seeds += 1
        return self.last_entropy

    def _add(self, name: str, source: Source) -> None:
        self._sources[name] = source
        self._undo.callback(source.restore, source.state())

    def _taken(self, place: str, generator: Any) -> Any:
        """The generator, which from now on has a lane."""
        place = f"{place} {type(generator).__name__}"
        name = f"{place} {self._namesakes[place]}"
        self._namesakes[place] += 1
        if issubclass(type(generator), BitGenerator):  # its seed sequence is replaced
            self._undo.callback(generator.__setstate__, generator.__getstate__())
        self._add(name, self._lanes.source(generator, lane_named(name)))
        self._known[id(generator)] = generator
        return generator

    def _take_shared(self) -> None:
        """NumPy's stays an MT19937, so that a seed gives the numbers that it always does."""
        legacy, standard = held.shared_generators().values()
        self._undo.callback(legacy.set_state, legacy.get_state(legacy=False))
        self._undo.callback(legacy.__init__, legacy._bit_generator)
        legacy.__init__(self._taken("np.random", MT19937(0)))
        self._taken("np.random", legacy)
        self._taken("random", standard)

    def _spare_others(self) -> None:
        """Of the generators that exist already, the function can reach only libraries' own."""
        tempfile.mktemp()  # makes that module's, so that no two callers think of the same names
        held.arrived.clear()
        found = held.strangers(self._known)
        for generator, home in zip(found, held.homes_of(found), strict=True):
            if not is_installed(file_of(sys.modules.get(home.module))):
                self._known[id(generator)] = generator
                self.spared.append(generator)
