"""How one point's sums are read.

The device's side is rule/stop_rule.hpp, which gets what `Estimator.watches` gives.
"""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from settled.spec.declaration.contrasts import Contrast, Weighted
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.expression import Expression, Tail, regression_of
from settled.spec.declaration.shape import Shape
from settled.stats.doubts.statistic import DoubtKind, doubt_of
from settled.stats.estimates.derived import estimate_derived, means_of
from settled.stats.estimates.interval import Estimate, Targets, estimate_component
from settled.stats.estimates.noise import as_judged, noise_of, noise_of_bins
from settled.stats.estimates.replicate_warnings import (
    binned_warnings,
    first_unmixed,
    replicate_warnings,
    widening,
)
from settled.stats.estimates.trust import RARE_BRANCH
from settled.stats.estimates.warnings import weight_warnings
from settled.stats.estimates.with_contrasts import with_contrasts
from settled.stats.moments import MOMENTS
from settled.stats.row_warning import RowWarning
from settled.stats.statistic import Sums
from settled.stats.tails.reader import TailReader
from settled.stats.tails.statistic import TAILS

Program = list[tuple[str, Any]]


class Watch(NamedTuple):
    """One quantity of a stop rule: an input, or a derived quantity's postfix program."""

    name: str
    component: int
    program: Program
    rtol: float
    atol: float
    output: range = range(0)  # all the components of the output that it is one of


def definitions(declaration: Declaration, targets: Targets) -> list[object]:
    """All of the declaration that decides where these targets stop a chunk."""
    found: list[object] = []
    for name in sorted(targets):
        expression = declaration.expressions.get(name)
        outputs = map(declaration.outputs.get, expression.inputs if expression else [name])
        found += [expression and expression.steps, [output and output.bounds for output in outputs]]
        for tail in expression.tails if expression else ():
            found += [tail.level.steps, declaration.outputs[tail.output].bounds]
    return found


def _in_doubt(estimate: Estimate, sums: Sums, component: int) -> Estimate:
    """If the samples may have missed a rare branch."""
    if branch := doubt_of(sums, component, DoubtKind.BRANCH, DoubtKind.MEASURED_BRANCH):
        estimate.remarks += (RowWarning(RARE_BRANCH, str(branch)),)
        estimate.trusted = False
    return estimate


@dataclass(frozen=True)
class Estimator:
    declaration: Declaration
    shape: Shape
    params: Mapping[str, Any]
    z: float

    def estimates(
        self,
        sums: Sums,
        components: Iterable[int] | None = None,
        derived: Container[str] | None = None,
        readings: Mapping[str, Estimate] | None = None,
    ) -> list[Estimate]:
        """Of these components, and then of these derived quantities; by default, of all.

        `readings` stand in for the tails of those names.
        """
        numbers = range(len(sums[MOMENTS])) if components is None else components
        known = {number: self.of_component(number, sums) for number in numbers}
        found, readings = list(known.values()), readings or {}
        for name, expression in self.declaration.expressions.items():
            if derived is None or name in derived:
                for tail in expression.tails:
                    if (number := self.number_of[tail.name]) not in known:
                        known[number] = readings.get(tail.name) or self.of_tail(tail, sums)
                found.append(self.of_derived(name, known, sums))
        return found

    def of_derived(self, name: str, known: Mapping[int, Estimate], sums: Sums) -> Estimate:
        """`known` has its inputs, by their number."""
        expression = self.declaration.expressions[name]
        inputs = {n: known[n] for n in map(self.number_of.__getitem__, expression.inputs)}
        if expression.is_one_tail:
            return replace(*inputs.values(), name=name)
        means = means_of(expression, inputs, sums, self.constants, self.z)
        found = estimate_derived(name, expression, inputs, sums, means)
        if contrasts := self.contrasts_in(name):
            rewritten = self.shape.contrasts.expressions[name]
            found = with_contrasts(found, means, rewritten, contrasts, sums)
        return found

    def judged(self, name: str, sums: Sums, capped: bool) -> Estimate:
        """A scalar's estimate, which is trusted only where the stop rule would trust it.

        Chunks that the rule stopped have passed its tests of mixing, and `capped` ones have not.
        """
        found = self.estimates(as_judged(sums) if capped else sums)
        own = next(each for each in found if each.name == name)
        if (stuck := first_unmixed(found)) and own.trusted:
            text = f"`{name}` cannot be trusted while `{stuck.label}` has not mixed"
            return replace(
                own, trusted=False, remarks=(*own.remarks, RowWarning("not mixed", text))
            )
        return own

    def of_component(self, number: int, sums: Sums) -> Estimate:
        part, moments = self.shape.components[number], sums[MOMENTS][number]
        bounds, noise = part.output.bounds, noise_of(sums, number)
        # A few calls of a function that returns 0 or 1 often all give the same.
        guesses = self.declaration.interpreted and not bounds and moments.is_constant
        if guesses := guesses and moments.mean in (0, 1):
            bounds = (0.0, 1.0)
        found = estimate_component(part.name, part.index, moments, bounds, self.z, noise)
        found.guesses_bounds = guesses
        if noise:
            found.remarks = tuple(replicate_warnings(found, part.output.type))
        return _in_doubt(found, sums, number)

    def components_of(self, estimate: Estimate) -> list[int]:
        """Those whose samples it is made of."""
        first = self.shape.first_component
        if expression := self.declaration.expressions.get(estimate.name):
            names = [*expression.inputs, *(tail.output for tail in expression.tails)]
            return [first[name] for name in names if name in first]
        return [first[estimate.name] + (estimate.index or 0)] if estimate.name else []

    def means_read(self, targets: Targets) -> set[int]:
        """The components whose means, or tail means, these targets depend on."""
        names = set(targets)
        for expression in filter(None, map(self.declaration.expressions.get, targets)):
            names.update(expression.inputs, (t.output for t in expression.tails if t.is_mean))
        return {number for number, each in enumerate(self.shape.components) if each.name in names}

    @cached_property
    def number_of(self) -> dict[str, int]:
        """Each input of the derived quantities: the components, the contrasts, and the tails."""
        later = [each.name for each in self.shape.contrasts.each]
        later += [tail.name for tail in self.declaration.tails]
        numbered = enumerate(later, len(self.shape.components))
        return self.shape.first_component | {name: number for number, name in numbered}

    @cached_property
    def contrasts(self) -> list[tuple[Contrast, Weighted]]:
        return [(each, each.at(self.constants)) for each in self.shape.contrasts.each]

    @property
    def weights(self) -> list[float]:
        """Of all the contrasts' terms."""
        return [weight for _, each in self.contrasts for weight in each.weights.values()]

    def contrasts_in(self, name: str) -> list[tuple[Contrast, Weighted]]:
        rewritten = self.shape.contrasts.expressions.get(name)
        return [each for each in self.contrasts if rewritten and each[0].name in rewritten.inputs]

    @cached_property
    def constants(self) -> dict[str, Any]:
        """The parameters for a formula. A variant's step is the one that the model takes."""
        declared, variants = self.declaration.params, self.declaration.variants
        changed = {name for changes in variants.values() for name in changes}
        prefixes = ["", *(f"{variant}." for variant in variants)]
        rounded = [p + n for n in changed if declared[n].type == "float32" for p in prefixes]
        return {**self.params, **{name: float(np.float32(self.params[name])) for name in rounded}}

    def level_of(self, tail: Tail) -> float:
        return tail.level.evaluate(self.params)[0]

    def reading_key(self, tail: Tail) -> str:
        """All that the device's readings of it depend on, besides the samples."""
        table = self.shape.table_of(tail)
        return json.dumps(
            [table.key, table.output.bounds, tail.is_mean, self.level_of(tail), self.z]
        )

    def of_tail(self, tail: Tail, sums: Sums) -> Estimate:
        table, number = self.shape.table_of(tail), self.number_of[tail.output]
        moments = sums[MOMENTS][number]
        reader = TailReader(tail, self.level_of(tail), table, sums[TAILS][table.key], moments)
        noise = noise_of_bins(sums, number)
        found = reader.estimate(self.z * widening(noise))
        if noise:
            found.stderr, found.remarks = found.half_width / self.z, binned_warnings(sums, noise)
            found.trusted &= not noise.unmixed
        if tail.weight:
            doubts = weight_warnings(self.of_component(self.number_of[tail.weight], sums))
            found.tail_warnings = (*(found.tail_warnings or ()), *doubts)
        return _in_doubt(found, sums, number) if tail.is_mean else found

    def watches(self, targets: Targets) -> Iterator[Watch]:
        number_of = self.number_of
        for name, tolerances in targets.items():
            if (expression := self.declaration.expressions.get(name)) is None:
                for number in (output := self.shape.components_named(name)):
                    yield Watch(str(self.shape.components[number]), number, [], *tolerances, output)
                continue
            if expression.is_one_tail:
                yield Watch(name, number_of[expression.inputs[0]], [], *tolerances)
                continue
            yield Watch(name, 0, self._programs(name, expression), *tolerances)

    def _programs(self, name: str, expression: Expression) -> Program:
        """With contrasts: the first program's length, the weights, and a second program in them."""
        plain = self._program(expression, self.constants)
        if not (contrasts := self.contrasts_in(name)):
            return plain
        constants = dict(self.constants)
        for contrast, weighted in contrasts:
            constants |= contrast.constants(weighted)
        opening = [("constant", number) for number in (len(plain), *self.weights)]
        return opening + plain + self._program(self.shape.contrasts.expressions[name], constants)

    def _program(self, expression: Expression, constants: Mapping[str, Any]) -> Program:
        number_of = self.number_of
        program: Program = [("input", number_of[n]) for n in expression.inputs]
        for op, operand in expression.steps:
            if op == "parameter":
                program.append(("constant", constants[str(operand)]))
            elif op == "coefficient":
                program.append((op, 0))
                program += [("input", number_of[n]) for n in regression_of(operand)]
            else:
                program.append((op, number_of[str(operand)] if op == "mean" else operand))
        return program
