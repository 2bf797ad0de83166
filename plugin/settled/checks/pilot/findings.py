"""What the compiler suspects in a model, and what its runs prove."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from settled.checks.pilot.conversions import Conversion, conversions
from settled.checks.pilot.diagnostics import diagnostics
from settled.checks.pilot.draw_order import unordered_draws
from settled.checks.pilot.draw_order.proof import PART_THE_DRAWS
from settled.checks.pilot.trials import Crash, Trials, first_difference
from settled.engines.native.compiling.cxx import Compiler
from settled.engines.native.compiling.program import Place, Program
from settled.errors import SettledError
from settled.stats.row_warning import RowWarning
from settled.store.bookkeeping.verdict import Fault, Verdict

_REPORT_LINES = 14
# A sanitized build needs far more stack and memory than the real one.
_SHORTAGES = ("stack-overflow", "out-of-memory", "allocation-size-too-big")
_ARITHMETIC = re.compile("runtime error:.*(shift|represent)")
_GIVE_A_VALUE = "give it a value where it is declared"


@dataclass(frozen=True)
class Suspicions:
    unset: list[str] = field(default_factory=list)  # what the compiler says, with the place
    open_orders: list[Place] = field(default_factory=list)
    conversions: list[Conversion] = field(default_factory=list)

    def warnings(self) -> list[RowWarning]:
        order = "two draws in one expression; compilers run them in different orders, so "
        order += PART_THE_DRAWS
        return [
            *(RowWarning("uninitialised", f"{text}; {_GIVE_A_VALUE}") for text in self.unset),
            *(RowWarning("draw order", f"{place}: {order}") for place in self.open_orders),
        ]


@dataclass(frozen=True)
class Comparison(Verdict):
    samples: int = 0  # that ran under the sanitizers
    report: str = ""  # of a sanitizer


def ask_compiler(programs: list[Program], compiler: Compiler) -> Suspicions:
    with ThreadPoolExecutor() as threads:
        orders = threads.map(lambda program: unordered_draws(program, compiler), programs)
        asked = threads.map(lambda program: diagnostics(program, compiler), programs)
        said = list(dict.fromkeys(each for of_program in asked for each in of_program))
        open_orders = sorted({place for places in orders for place in places})
    unset = {each.place: each.text for each in said if "uninitialized" in each.option}
    texts = [f"{place}: {text}" for place, text in unset.items()]
    return Suspicions(texts, open_orders, conversions(programs[0], said))


def compare_runs(trials: Trials, unset: Sequence[str]) -> Comparison:
    """The sanitized build fills unset variables with a pattern. It must agree with the real one.

    The optimiser can agree with the pattern by chance, so suspected variables get zeros too.
    Under fast math, only that second build need agree.
    """
    experiment, sanitized = trials.experiment, replace(trials, build="sanitized")
    rivals = [replace(trials, build="release")] * (experiment.math == "exact")
    rivals += [replace(trials, build="zeroed")] * bool(unset or not rivals)
    try:
        tried = sanitized.run_before(rivals[0])
        found = next(filter(None, (first_difference(sanitized, r, tried) for r in rivals)), None)
    except Crash as crash:
        return _of_crash(crash, sanitized.programs[0])
    if not found:
        return Comparison(samples=sum(trial.samples for trial in tried))
    kind, text = "irreproducible", f"two builds give different results for the chunk {found.chunk}"
    if unset:
        kind, text = "uninitialised", f"{'; '.join(unset)}, and {text}; {_GIVE_A_VALUE}"
    elif experiment.model.handwritten:
        text += (
            f"; look in {experiment.model.folder} for a variable or an array item that is read "
            f"before it is set, and {_GIVE_A_VALUE}, as in `float a[9] = {{}};`"
        )
    if found.failure and not unset:
        text += f". In the build for debugging, {found.failure.removesuffix('.')}"
    return Comparison(faults=[Fault(kind, text, found.chunk.point.key)])


def _of_crash(crash: Crash, program: Program) -> Comparison:
    """Only a sanitizer's finding in the model's own code is a proof."""
    lines = [line.strip() for line in crash.output.splitlines() if line.strip(" =")]
    causes = [line for line in lines if "runtime error:" in line or line.startswith("SUMMARY:")]
    own = [line for line in lines if any(f"{file}:" in line for file in program.origins.values())]
    if not causes or any(word in causes[0] for word in _SHORTAGES):
        raise SettledError(f"its trial could not run here: {(causes or lines)[-1]}")
    text, report = causes[0].removeprefix("SUMMARY: "), "\n".join(lines[:_REPORT_LINES])
    if own and causes[0] not in own:
        text += f", from {own[0].rpartition(' ')[2]}"
    text += f", at {crash.chunk.point}"
    # Arithmetic that overflows in the engine's own headers may be no fault of the model's.
    if not own or (causes[0] not in own and _ARITHMETIC.search(causes[0])):
        warning = RowWarning("undefined behaviour", f"{text}; `settled check` has the details")
        return Comparison([warning], report=report)
    text += (
        "; give each variable a value, and keep each index within its array and each number "
        "within its type. `settled check` has the details"
    )
    return Comparison(
        faults=[Fault("undefined behaviour", text, crash.chunk.point.key)], report=report
    )
