"""What the compiler says of a model, and what comparing its runs shows."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from settled.engine.cxx import Compiler
from settled.engine.program import Program
from settled.errors import SettledError
from settled.modelling.sources import mentions
from settled.pilot.copied_state import copied_states
from settled.pilot.diagnostics import diagnostics
from settled.pilot.draw_order import unordered_draws
from settled.pilot.trials import Crash, TooSlow, build_for, run_trials
from settled.plan.chunk import Chunk
from settled.plan.setup import Setup
from settled.plan.values import INTEGER_RANGES
from settled.statistics.warnings import RowWarning

_NARROW = ("int32", "uint32")
_INTEGER_NARROWING = ("conversion", "shorten-64-to-32", "implicit-int-conversion")
_REPORT_LINES = 14


@dataclass
class Findings:
    warnings: list[RowWarning] = field(default_factory=list)
    converts: bool = False  # the code has a conversion that may change a value
    narrowings: list[str] = field(default_factory=list)  # the places of those between integers
    samples: int | None = None  # that were run; None if they were too slow
    report: str = ""  # of a sanitizer


def ask_compiler(programs: list[Program], compiler: Compiler) -> Findings:
    with ThreadPoolExecutor() as threads:
        orders = threads.map(lambda program: unordered_draws(program, compiler), programs)
        asked = threads.map(lambda program: diagnostics(program, compiler), programs)
        said = dict.fromkeys(each for of_program in asked for each in of_program)
        open_orders = sorted({place for places in orders for place in places})
    unset = {each.place: each.text for each in said if "uninitialized" in each.option}
    warnings = [
        RowWarning("uninitialised", f"{place}: {text}; give it a value where it is declared")
        for place, text in unset.items()
    ]
    remedy = "compilers run them in different orders, so give each draw its own statement"
    warnings += [
        RowWarning("draw order", f"{place}: two draws in one expression; {remedy}")
        for place in open_orders
    ]
    warnings += copied_states(programs[0].model)
    narrowings = {
        each.place
        for each in said
        if each.option in _INTEGER_NARROWING and not ("float" in each.text or "double" in each.text)
    }
    return Findings(warnings, len(said) > len(unset), list(map(str, sorted(narrowings))))


def compare_runs(setup: Setup, chunks: list[Chunk]) -> Findings:
    """The sanitized build fills unset variables with a pattern. It must agree with the real one."""
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(build_for, setup, chunks, "release")
            watched = run_trials(setup, chunks, "sanitized")
        plain = run_trials(setup, chunks, "release", watched) if setup.math == "exact" else []
    except TooSlow:
        return Findings()
    except Crash as crash:
        return _crash_findings(str(crash), Program.at(setup, chunks[0].point))
    found = Findings(samples=sum(trial.samples for trial in watched if not trial.failure))
    for chunk, first, second in zip(chunks, watched, plain, strict=False):
        if first.bits != second.bits:
            text = f"two builds of the model give different results for the chunk {chunk}"
            if not setup.model.is_translated:
                text += "; look for a variable or an array item that is read before it is set"
            if first.failure:
                text += f". In the build for debugging, {first.failure.removesuffix('.')}"
            return replace(found, warnings=[RowWarning("irreproducible", text)])
    return found


def _crash_findings(output: str, program: Program) -> Findings:
    lines = [line.strip() for line in output.splitlines() if line.strip(" =")]
    causes = [line for line in lines if "runtime error:" in line or line.startswith("SUMMARY:")]
    own = [line for line in lines if any(f"{file}:" in line for file in program.origins.values())]
    if not (own or causes or len(lines) == 1):  # such as a sanitizer that cannot start here
        raise SettledError(f"the pilot cannot run: {lines[-1]}")
    text = (causes or lines)[0].removeprefix("SUMMARY: ")
    if own and not any(f"{file}:" in text for file in program.origins.values()):
        text += f", from {own[0].rpartition(' ')[2]}"
    warning = RowWarning("undefined behaviour", f"{text}; `settled check` has the details")
    return Findings([warning], samples=0, report="\n".join(lines[:_REPORT_LINES]))


def could_narrow(setup: Setup, compiled: Findings) -> bool:
    narrow = any(output.type in _NARROW for output in setup.declaration.outputs.values())
    counts = mentions(setup.model.sources, r"\b(poisson|binomial|geometric)\b")
    return (compiled.converts and narrow) or (bool(compiled.narrowings) and counts)


def _widened(setup: Setup) -> Setup:
    content = setup.declaration.model_dump(exclude_defaults=True)
    for output in content.get("outputs", {}).values():
        if output["type"] in _NARROW:
            output.update(type="int64", range=None)
    model = replace(setup.model, declaration=setup.declaration.parse(content, "the pilot"))
    return Setup(setup.config, model, setup.arrays, setup.seed_count)


def _narrowings(setup: Setup, chunks: list[Chunk], places: list[str]) -> Iterator[str]:
    try:
        build_for(wide := _widened(setup), chunks, "debug")
    except SettledError:  # the code depends on an output's type
        wide = setup
    trials = list(zip(chunks, run_trials(wide, chunks, "debug"), strict=True))
    for chunk, trial in trials:
        for part, extremes in zip(
            setup.shape(chunk.point).components, trial.extremes, strict=False
        ):
            if (kind := part.output.type) in _NARROW:
                low, high = INTEGER_RANGES[kind]
                for value in (value for value in extremes if not low <= value <= high):
                    yield (
                        f"the output `{part}` is given {value:,.0f} at {chunk.point}, which wraps "
                        f"around in its type, {kind}; declare it int64"
                    )
    for chunk, trial in trials:
        if places and trial.largest_count > INTEGER_RANGES["int32"][1]:
            yield (
                f"a draw counts {trial.largest_count:,} at {chunk.point}, which 32 bits may not "
                f"hold, and an integer is narrowed at {', '.join(places)}; use int64_t there"
            )


def find_narrowing(setup: Setup, chunks: list[Chunk], compiled: Findings) -> Findings:
    """By giving 64 bits to the outputs that have 32, and seeing whether they are needed."""
    try:
        text = next(_narrowings(setup, chunks, compiled.narrowings), None)
    except (TooSlow, Crash):  # comparing the runs has met that too
        return Findings()
    return Findings([RowWarning("narrowing", text)] if text else [])
