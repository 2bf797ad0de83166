"""Compares generated programs with CPython. As a program: COUNT [FIRST]."""

import os
import re
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from settled import SettledError
from settled.checks.python_replay import PythonReplayer
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.trace import trace_sample
from settled.spec.config.schema import Execution
from support.programs.generator import program
from support.programs.grammar import ARGUMENTS, PARAMS, PRELUDE
from support.programs.strict_python import strict_function
from support.python_models import sweep_of, write_python
from support.sweeps import warm_backend

PROGRAMS_PER_MODEL, SAMPLES_PER_PROGRAM = 10, 12
_EXCUSES = ("in use under another name", "integer needs more than 64 bits")


class Language(NamedTuple):
    prelude: str
    program: Callable  # its text, from a seed
    in_cpython: Callable  # a function, from a module's text, its file and the function's name
    per_model: int  # programs, in the script


NUMBERS = Language(PRELUDE, program, strict_function, PROGRAMS_PER_MODEL)


def _model_text(language, seeds):
    calls = "".join(
        f"    if rng.index // {SAMPLES_PER_PROGRAM} == {place}:\n"
        f"        see(rng, program_{seed}({ARGUMENTS}))\n"
        for place, seed in enumerate(seeds)
    )
    model = f"def model({ARGUMENTS}):\n    see(rng)\n{calls}    return 0\n"
    parts = [language.prelude, *map(language.program, seeds)]
    return "\n\n".join([*parts, f"@settled.model(max_length=400)\n{model}"])


def _line_of(message):
    return int(re.findall(r"\.py:(\d+)", message)[-1])


def _shown(events):
    """A float's text tells its zeros apart, and makes NaN equal to itself."""
    return [(int(event["whole"]), repr(float(event["real"]))) for event in events]


def _kinds(fault):
    """One check covers both of int(nan) and int(inf)."""
    kind = fault.partition(":")[0].partition(",")[0]
    also = {"cannot convert": "OverflowError", "UnboundLocalError": "NameError"}
    return {kind, *(other for words, other in also.items() if words in fault)}


class Batch:
    """Many programs in one model, as a compilation takes long."""

    def __init__(self, seeds, language=NUMBERS):
        self.seeds, self.refusals = list(seeds), {}
        self.file = f"programs_{self.seeds[0]}.py"
        while True:
            self.text = _model_text(language, self.seeds)
            try:
                self.sweep = sweep_of(write_python(self.text, self.file) + ":model", params=PARAMS)
                break
            except SettledError as error:
                callers = re.findall(r"program_(\d+)\(", str(error))
                if not callers and len(self.seeds) != 1:
                    raise
                seed = int((callers or self.seeds)[-1])
                self.refusals[seed] = str(error)
                self.seeds.remove(seed)
        self.samples = range(len(self.seeds) * SAMPLES_PER_PROGRAM)
        self._replayer = PythonReplayer(self.sweep.experiment, self.sweep.chunks[0], "traced")
        self._function = language.in_cpython(self.text, self.file, "model")
        self.endings = Counter()

    def unexcused_refusals(self):
        return [text for text in self.refusals.values() if not any(x in text for x in _EXCUSES)]

    def _in_python(self, rng):
        try:
            self._function(rng, **PARAMS)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            return type(error).__name__, [f.lineno for f in frames if f.filename == self.file][-1]
        return None

    def _difference(self, index):
        replay = self._replayer.in_kernel(index)
        error, fault = self._in_python(replay.rng), replay.trace.fault
        found, expected = _shown(replay.trace.events), _shown(replay.rng.events)
        self.endings[error[0] if error else "returned"] += 1
        for place, (ours, theirs) in enumerate(zip(found, expected, strict=False)):
            if ours != theirs:
                return f"event {place} is {ours}, and {theirs} in CPython"
        if error and fault and error[0] in _kinds(fault) and error[1] == _line_of(fault):
            return None
        if error or fault:
            line = error and self.text.split("\n")[error[1] - 1].strip()
            return f"the kernel has {fault}, and CPython {error}: {line}"
        if len(found) != len(expected) or replay.tape.left:
            return "the kernel makes other events or draws than CPython"
        return None

    def _by_program(self, difference):
        found = {}
        for index in self.samples:
            seed = self.seeds[index // SAMPLES_PER_PROGRAM]
            if seed not in found and (text := difference(index)):
                found[seed] = f"program {seed}, sample {index} of {self.file}: {text}"
        return list(found.values())

    def differences_from_cpython(self):
        return self._by_program(self._difference)

    def differences_when_optimised(self, backend):
        launcher = Launcher(
            warm_backend(backend, 1),
            self.sweep.experiment,
            self.sweep.stop,
            self.sweep.chunks,
            Execution(event_buffer=1 << 16),
        )

        def difference(index):
            traces = self._replayer.in_kernel(index).trace, trace_sample(launcher, 0, index)
            plain, optimised = (trace.fault or _shown(trace.events) for trace in traces)
            return plain != optimised and f"{optimised} when optimised, and otherwise {plain}"

        return self._by_program(difference)


def main(language, count, first=0):
    endings, refused, wrong = Counter(), 0, 0
    for start in range(first, first + count, language.per_model):
        batch = Batch(range(start, start + language.per_model), language)
        problems = batch.unexcused_refusals() + batch.differences_from_cpython()
        if start % (10 * language.per_model) == 0:
            problems += batch.differences_when_optimised("cpu")
        endings += batch.endings
        refused, wrong = refused + len(batch.refusals), wrong + len(problems)
        if not problems:
            Path(batch.file).unlink()
        done = start + language.per_model - first
        print(*problems, f"{done} programs: {refused} refused, {wrong} wrong", sep="\n", flush=True)
    print(f"The samples' endings: {dict(endings)}")
    return wrong


def as_a_program(language):
    os.chdir(folder := tempfile.mkdtemp())
    os.environ["SETTLED_CACHE_DIR"] = str(Path(folder, "compiled"))
    print(f"The models that differ are kept in {folder}")
    return bool(main(language, *map(int, sys.argv[1:])))


if __name__ == "__main__":
    sys.exit(as_a_program(NUMBERS))
