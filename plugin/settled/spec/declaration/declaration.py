"""model.yaml: what a model takes and what it gives."""

import itertools
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from settled.errors import suggestion
from settled.spec.declaration.expression import CONTROLLED, Expression, Tail, parse_formula
from settled.spec.declaration.forms import FORMS, INTERPRETED_FORMS, Form, FormName
from settled.spec.declaration.layout import Layout
from settled.spec.declaration.parts import (
    MAX_TALLIES,
    PER_POINT,
    BurnIn,
    Name,
    Output,
    Parameter,
    Scalar,
    Tally,
)
from settled.spec.text.scalars import Numerics, Truth, Whole
from settled.spec.text.sections import Section

MAX_TAIL_TABLES = 64
SOBOL_REPLICATES = 32

Sampler = Literal["random", "sobol"]
OnError = Literal["fail", "skip"]


def _chain_count(count: int) -> int:
    if not 16 <= count <= 65536 or count.bit_count() != 1:
        raise ValueError(f"must be a power of two from 16 to 65536, not {count}")
    return count


Chains = Annotated[Whole, AfterValidator(_chain_count)]


class Declaration(Section):
    """A settled model's declaration."""

    description: str = ""
    form: FormName = "sample"
    by: Literal["thread", "team"] = "thread"
    """form: chain. What runs each chain."""
    chains: Chains = 32
    """form: chain. The default of the config's `chains`."""
    min_length: Whole = Field(default=1024, ge=32, le=2**40)
    """form: chain. The default of stop.min_length."""
    sampler: Sampler = "random"
    """The default of the config's `sampler`."""
    numerics: Numerics | None = None
    """The default of the config's `numerics`."""
    params: dict[Name, Parameter] = {}
    outputs: dict[Name, Output] = {}
    event: dict[Name, Scalar] = {}
    """The record that emit() appends, in field order."""
    tallies: dict[Name, Tally] = Field(default={}, max_length=MAX_TALLIES)
    derived: dict[Name, str] = {}
    """Functions of the outputs' means, with propagated errors."""
    min_samples: Whole = Field(default=65536, ge=1, le=2**62)
    """The default of stop.min_samples."""
    strand: Whole | None = Field(default=None, ge=1, le=65536)
    """The most samples in a row that share one random stream; a power of two."""
    max_steps: Whole = Field(default=10**6, ge=1, lt=2**31)
    """form: step. A sample with more steps is an error."""
    max_updates: Whole = Field(default=1000, ge=1, lt=2**32)
    """form: queue. A sample with more updates than this for each task is an error."""
    burn_in: BurnIn | None = None
    """For samples that are Markov chains. Rows warn where the start may still show."""
    checked: Truth = True
    """An index outside an array parameter fails the chunk. Otherwise it is undefined."""
    variants: SkipJsonSchema[dict[str, dict[str, Any]]] = {}  # a config's; `outputs` has theirs
    interpreted: SkipJsonSchema[bool] = False  # CPython calls it
    on_error: SkipJsonSchema[OnError] = "fail"

    @property
    def form_name(self) -> str:
        return "team_chain" if self.by == "team" else self.form

    @property
    def kind(self) -> Form:
        return (INTERPRETED_FORMS if self.interpreted else FORMS)[self.form_name]

    @property
    def replicates(self) -> int:
        """Whose scatter gives the intervals; none if the samples are independent."""
        return self.chains if self.kind.has_chains else SOBOL_REPLICATES * (self.sampler == "sobol")

    @property
    def chain_layout(self) -> Layout:
        return self.kind.layout(self.strand).shared_among(self.chains)

    @property
    def replicate_columns(self) -> int:
        """The sums that a rung keeps of a component. A chain has that of the squares too."""
        return self.replicates * (1 + self.kind.has_chains)

    @property
    def budget(self) -> int:
        """The work past which a sample fails; zero if the form has no such limit."""
        return int(getattr(self, self.kind.budget)) if self.kind.budget else 0

    @property
    def steps_of_all_runs(self) -> int:
        return min(self.max_steps * (1 + len(self.variants)), 2**31 - 1)

    @property
    def own_outputs(self) -> list[str]:
        """Without the variants'."""
        return list(self.outputs)[: len(self.outputs) // (1 + len(self.variants))]

    def run_of(self, output: str) -> int:
        """Zero for the point's own output; otherwise its variant's number, from one."""
        return list(self.outputs).index(output) // len(self.own_outputs)

    @property
    def quantities(self) -> list[str]:
        """All that has rows in the summary."""
        return [*self.outputs, *self.derived]

    @property
    def object_params(self) -> list[str]:
        return [name for name, each in self.params.items() if each.identities]

    @property
    def array_params(self) -> list[str]:
        return [name for name, parameter in self.params.items() if parameter.is_array]

    @cached_property
    def scalar_outputs(self) -> list[str]:
        return [name for name, output in self.outputs.items() if not output.shape]

    @property
    def array_outputs(self) -> list[str]:
        return [name for name, output in self.outputs.items() if output.shape]

    @property
    def axis_names(self) -> list[str]:
        outputs = (self.outputs[name] for name in self.array_outputs)
        return list(dict.fromkeys(each.axis.name if each.axis else "index" for each in outputs))

    @cached_property
    def numeric_params(self) -> list[str]:
        return [name for name, parameter in self.params.items() if parameter.is_number]

    @cached_property
    def numeric_names(self) -> list[str]:
        """The parameters that a derived quantity can use."""
        own = self.numeric_params
        return own + [f"{variant}.{name}" for variant in self.variants for name in own]

    @cached_property
    def expressions(self) -> dict[str, Expression]:
        numeric, parsed = self.numeric_names, dict[str, Expression]()
        for name, text in self.derived.items():
            try:
                parsed[name] = parse_formula(text, self.scalar_outputs, numeric, parsed)
                if not parsed[name].inputs:
                    raise ValueError("must use at least one output")
            except ValueError as error:
                raise ValueError(f"derived.{name}: {error}") from None
        return parsed

    @cached_property
    def tails(self) -> list[Tail]:
        return list(dict.fromkeys(t for each in self.expressions.values() for t in each.tails))

    @cached_property
    def relaxation(self) -> Expression:
        assert self.burn_in
        return self._formula("burn_in.relaxation", self.burn_in.relaxation)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """The outputs whose covariance a derived quantity needs, in the outputs' order."""
        inputs = [set(expression.inputs) for expression in self.expressions.values()]
        together = itertools.combinations(self.scalar_outputs, 2)
        return [pair for pair in together if any(used.issuperset(pair) for used in inputs)]

    @cached_property
    def watched_by_default(self) -> list[str]:
        """The outputs. One that has controls is watched by its controlled estimate."""
        named = (each for name, each in self.expressions.items() if name.endswith(CONTROLLED))
        controls = [control for each in named for control in each.controls]
        better = {
            c.output: name for c in controls if (name := c.output + CONTROLLED) in self.derived
        }
        known = {control.name for control in controls if control.output in better} - better.keys()
        return [better.get(name, name) for name in self.outputs if name not in known]

    def _formula(self, place: str, text: str) -> Expression:
        """In the parameters."""
        try:
            return parse_formula(text, [], self.numeric_params)
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None

    def _check_replicates(self) -> None:
        if self.form != "chain":
            for key in sorted(self.model_fields_set & {"by", "chains", "min_length"}):
                raise ValueError(
                    f"{key}: is only for a model of `form: chain`, or a Python function that yields"
                )
        elif self.event or self.burn_in or not self.outputs:
            raise ValueError(
                "a chain needs outputs, and has neither events nor `burn_in`: the first half of "
                "its steps is left out"
            )
        elif "min_samples" in self.model_fields_set:
            raise ValueError("min_samples: a chain has `min_length`, its least number of steps")
        if self.sampler == "sobol" and self.form not in ("sample", "step"):
            raise ValueError(
                f"sampler: `sobol` is for a sample that one thread draws, and this model is a "
                f"{self.form}"
            )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.outputs or self.event or self.tallies):
            raise ValueError("declare at least one of `outputs`, `event` and `tallies`")
        if self.strand and (self.strand.bit_count() != 1 or self.form in ("team", "queue")):
            raise ValueError(
                "strand: must be a power of two, and only for the forms sample, step and chain"
            )
        self._check_replicates()
        for name in self.expressions.keys() & self.outputs.keys():
            raise ValueError(f"derived.{name}: an output has that name already")
        if len({(tail.output, tail.weight) for tail in self.tails}) > MAX_TAIL_TABLES:
            raise ValueError(
                f"derived: quantile() and tail_mean() can read at most {MAX_TAIL_TABLES} outputs"
            )
        for name in self.event.keys() & {"seed", "sample", "label"}:
            raise ValueError(
                f"event.{name}: the events table has that column already; rename the field"
            )
        integers = [name for name, parameter in self.params.items() if parameter.is_integer]
        for name, tally in self.tallies.items():
            _check_names(f"tallies.{name}.shape", tally.shape, integers, "an integer parameter")
        if self.burn_in and self.relaxation:
            _check_names("burn_in.steps", [self.burn_in.steps], integers, "an integer parameter")
        static = [name for name in integers if self.params[name].static]
        for name, output in self.outputs.items():
            place, lengths = f"outputs.{name}", [n for n in output.shape if n != PER_POINT]
            _check_names(f"{place}.shape", lengths, static, "a static integer parameter")
            for end in (output.axis.start, output.axis.stop) if output.axis else ():
                self._formula(f"{place}.axis", end)
            if output.histogram and (weight := output.histogram.weight):
                scalars = self.scalar_outputs
                _check_names(f"{place}.histogram.weight", [weight], scalars, "a scalar output")
        return self


def _check_names(place: str, given: list[int | str], known: list[str], kind: str) -> None:
    for name in given:
        if isinstance(name, str) and name not in known:
            raise ValueError(f"{place}: `{name}` is not {kind}. {suggestion(name, known)}")
