"""Chooses what to compare, keeps the verdicts, and stops a run whose model is mistranslated."""

import json
import os
import random
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

import numpy as np

from settled.cache import CHECKSUM_BYTES, cache_folder, cached
from settled.checks.crosscheck.apart import Allow, Apart
from settled.checks.crosscheck.comparing import Comparison, Effort, Verdict
from settled.engines.native.compiling.program import Program
from settled.errors import PluginError, SettledError
from settled.frontends.python.model import translated
from settled.frontends.python.original import Original
from settled.hashing import hash_json
from settled.machine import usable_cores
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.spec.model import Flavour
from settled.spec.points.chunk import Chunk
from settled.studies.resolved import Sweep
from settled.versions import VERSION

Meanwhile = Callable[[list[Chunk]], None]  # is given a chunk of each kernel

BRIEF, THOROUGH = Effort(0.15, 0.6), Effort(2, 30)

_SWITCH = "SETTLED_CROSSCHECK"
_POINTS_SEEN = 200
_POINTS_OF_A_KERNEL = 4
_LEAST_KERNELS, _MOST_KERNELS = 2, 8


def _spread(count: int, most: int) -> list[int]:
    """The ends first. The rest are random, as an even step could keep to one value of an axis."""
    others = random.Random(0).sample(range(count), min(count, most))
    return list(dict.fromkeys([0, count - 1, *others]))[:most]


def _chosen(sweep: Sweep, kernels: int) -> list[list[Chunk]]:
    """By kernel. Those with other strings come first, as they differ most."""
    by_flavour: dict[Flavour, list[Chunk]] = {}
    for number in _spread(len(sweep.points), _POINTS_SEEN):
        chunk = sweep.chunks[number * len(sweep.seeds)]
        by_flavour.setdefault(sweep.experiment.flavour(chunk.point), []).append(chunk)
    firsts: dict[object, Flavour] = {}
    for flavour in by_flavour:
        firsts.setdefault(tuple(each for _, each in flavour if each.type is None), flavour)
    order = list(dict.fromkeys([*firsts.values(), *by_flavour]))
    return [by_flavour[flavour][:_POINTS_OF_A_KERNEL] for flavour in order[:kernels]]


def _name_of_verdict(experiment: Experiment, chunks: list[Chunk], *context: object) -> str:
    program = Program.at(experiment, chunks[0].point)
    kernel = program.key(experiment.build_key, VERSION, np.__version__)
    covered = [[chunk.key for chunk in chunks], experiment.domain.size]
    return f"crosscheck-{hash_json([kernel, covered, context])[:32]}.json"


class _Failed(Exception):
    """The cause may pass, so it is not kept."""


def _kept(name: str, find: Callable[[], Verdict]) -> Verdict:
    def content() -> bytes:
        if (verdict := find()).kind == "failed":
            raise _Failed(verdict.text)
        if verdict.kind == "bad plugin":
            raise PluginError(verdict.text)
        return json.dumps(verdict).encode()

    try:
        return Verdict(*json.loads(cached(name, content).read_bytes()[:-CHECKSUM_BYTES]))
    except (_Failed, OSError) as error:
        return Verdict("failed", str(error))


def _verdicts(
    sweep: Sweep, original: Original, effort: Effort, meanwhile: Meanwhile | None
) -> tuple[list[Verdict], bool]:
    """And whether any is new."""
    most = _MOST_KERNELS if effort == THOROUGH else max(_LEAST_KERNELS, usable_cores())
    chosen, fingerprint = _chosen(sweep, min(most, _MOST_KERNELS)), original.fingerprint()
    named = {_name_of_verdict(sweep.experiment, each, fingerprint, effort): each for each in chosen}
    with ExitStack() as stack:

        def compare(name: str, allow: Allow) -> Verdict:
            with original.ready() as function:
                comparison = Comparison(sweep.experiment, sweep.stop, effort, allow)
                return comparison.verdict(function, named[name])

        def start(name: str) -> Apart:
            return stack.enter_context(closing(Apart(partial(compare, name))))

        def find(name: str) -> Verdict:
            return (started.get(name) or start(name)).verdict()

        started = {name: start(name) for name in named if not (cache_folder() / name).exists()}
        if started and meanwhile:
            meanwhile([chunks[0] for chunks in chosen])
        return [_kept(name, partial(find, name)) for name in named], bool(started)


def crosscheck(sweep: Sweep, effort: Effort = BRIEF, meanwhile: Meanwhile | None = None) -> bool:
    """Gives whether the model was found to agree."""
    original = translated(sweep.model).original
    if not original or os.environ.get(_SWITCH) == "0":
        return False
    try:
        verdicts, are_new = _verdicts(sweep, original, effort, meanwhile)
    except OSError as error:  # no room for a fork
        verdicts, are_new = [Verdict("failed", str(error))], True
    name, texts = sweep.model.name, dict(reversed(verdicts))
    fallback = sweep.model.fallback
    if "differs" in texts:
        advice = (
            " Write that part in another way, with plain numbers, arrays and loops. If the "
            f"kernel's value is the one that you mean, set {_SWITCH}=0."
        )
        raise SettledError(
            f"the translation of `{name}` does not do what the function does. {texts['differs']}. "
            f"Rounding cannot explain that.{'' if fallback else advice}",
            fallback,
        )
    if "races" in texts:
        raise SettledError(f"{texts['races']}.", fallback)
    if "failed" in texts:
        note("warning", f"`{name}` was not compared with CPython: {texts['failed']}.")
    elif "undecided" in texts and (are_new or effort == THOROUGH):
        advice = " `settled check` takes more time over it." * (effort == BRIEF)
        note("advice", f"`{name}` was not compared with CPython: {texts['undecided']}.{advice}")
    return texts.keys() == {"agrees"}
