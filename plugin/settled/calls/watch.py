"""Finds out, block by block, what a caller's samples depend on."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from settled.calls.chains import drawing_of
from settled.calls.conditions.facts import MISSING, Fact, Facts, value_of
from settled.calls.conditions.files import Files
from settled.calls.conditions.hooks import Hooks
from settled.calls.conditions.names import existing, texts_in
from settled.calls.conditions.touches import Touches, Use
from settled.calls.conditions.turns import Turns
from settled.calls.installed import file_of, is_installed, without_bytecode
from settled.calls.messages import Draw, Drawn, Load
from settled.calls.packing.shipping import take_texts, unpack
from settled.calls.randomness.streams import Streams
from settled.calls.sampling import Sampling

# These say where a job runs, or are set for every caller.
_OF_THE_PLACE = re.compile(
    r"(SLURM|PBS|LSB|SGE|CUDA|XDG).*|TMP(DIR)?|.*_NUM_THREADS|"
    r"PATH|PWD|HOST(NAME)?|DISPLAY|PYTHON.*|MPLBACKEND"
)


class Watch:
    def __init__(self, load: Load) -> None:
        """It also makes own modules load from their source, for the life of the process."""
        self._stack = ExitStack()
        self._stack.enter_context(without_bytecode())
        self._project, self._import_path = load.project.as_now(), load.import_path
        self._working, self._turns = str(Path.cwd()), Turns(load.lock_file)
        self._files = Files([self._working, *self._project, tempfile.gettempdir()])
        self._hooks = Hooks(self._turns.before_writing)
        self._modules = set(sys.modules) - {"numpy"}  # the others are settled's
        self._texts: set[str] = set()
        self._given: set[str] = set()
        self._told: Facts = {}
        self._due = {Fact("python")}

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._hooks.is_on = True
        try:
            yield
        finally:
            self._hooks.is_on = False

    def _consider(self, texts: Iterable[str] = ()) -> None:
        """With those of the code and data that have been unpacked."""
        if new := {*texts, *take_texts()} - self._texts:
            self._texts |= new
            for path in existing(new, ["", self._project.code]):
                self._hooks.touch(path, Use.NAMED, "user")

    def drawn(self, sampling: Sampling, order: Draw, under_way: memoryview) -> Drawn:
        """With the facts that are new or have changed, and that held throughout the block."""
        self._consider(given := set(texts_in(order.runs)))
        self._given |= {text for text in given if text.startswith("/") and len(text) > 1}
        idle = under_way[0]
        while True:
            had_turn = bool(self._turns.over)
            with self._turns.block():
                with self.watching():
                    drawn = sampling.draw(order)
                self._consider()
                touches, under_way[0] = self._hooks.touches, idle
                self._files.review(touches, writes_unseen=had_turn)
            self._hooks.begin()
            self._note(touches)
            contested = self._files.contested(touches, has_failed=bool(drawn.failures))
            self._turns.over = self._turns.over or contested
            if not self._files.doubtful and had_turn == bool(self._turns.over):
                over = self._turns.over.removeprefix(f"{self._working}/")
                return drawn._replace(facts=self._news(), contested_file=over)
            sampling.forget()

    def _name(self, path: str, is_relative: bool) -> str:
        """A parameter's absolute path does not move with the project."""
        if is_relative:
            return os.path.relpath(path, self._working)
        return path if path.startswith(tuple(self._given)) else self._project.shortened(path)

    def _note(self, touches: Touches) -> None:
        for (folder, pattern), is_relative in touches.listings.items():
            self._due.add(Fact("listing", self._name(folder, is_relative), pattern))
        lasting = {Fact("program", name) for name in touches.programs if "/" not in name}
        named = touches.variables & self._texts | touches.asked_variables
        named -= self._hooks.own_variables
        lasting |= {Fact("variable", name) for name in named if not _OF_THE_PLACE.fullmatch(name)}
        if new := sys.modules.keys() - self._modules:
            self._modules |= new
            libraries = {name.partition(".")[0] for name in new if _is_of_a_library(name)}
            lasting |= {Fact("library", name) for name in libraries}
        self._due |= lasting - self._told.keys()

    def _news(self) -> Facts:
        files, due, self._due = self._files, self._due, set()
        due |= {Fact("file", self._name(*each)) for each in files.new_inputs.items()}
        due |= {Fact("written", self._name(p, r)) for p in files.new_own for r in (True, False)}
        found = {fact: value_of(fact, self._project, self._import_path) for fact in due}
        # An extension may enter itself at the top level, where no import would find it.
        found = {
            it: value for it, value in found.items() if (it.kind, value) != ("library", MISSING)
        }
        for path in files.unsteady & files.new_inputs.keys():
            found[Fact("file", self._name(path, files.new_inputs[path]))] = "unsteady"
        files.new_inputs, files.new_own, files.unsteady = {}, {}, set()
        news = {fact: value for fact, value in found.items() if self._told.get(fact) != value}
        self._told |= news
        return news


def watched_sampling(
    load: Load, streams: Streams, under_way: memoryview
) -> Callable[[Draw], Drawn]:
    """Unpacks the function, for a process that does nothing else from now on."""
    with (watch := Watch(load)).watching():
        subject = unpack(load.packed)
    sampling = Sampling(drawing_of(subject, streams, load), under_way)
    return lambda order: watch.drawn(sampling, order, under_way)


def _is_of_a_library(module: str) -> bool:
    package, file = module.partition(".")[0], file_of(sys.modules.get(module))
    is_ours = package in ("settled", "cloudpickle") or package in sys.stdlib_module_names
    return not is_ours and is_installed(file)
