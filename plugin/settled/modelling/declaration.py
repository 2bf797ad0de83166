"""model.yaml: what a model takes and what it gives."""

import itertools
import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from settled.errors import suggestion
from settled.modelling.axis import Axis
from settled.modelling.expression import (
    CONTROLLED,
    Expression,
    Tail,
    parse_expression,
    parse_formula,
)
from settled.modelling.forms import FORMS, Form, FormName
from settled.reading.scalars import Number, Numerics, Real, Truth, Whole, whole_number
from settled.reading.sections import Section

Scalar = Literal["bool", "int32", "int64", "uint32", "uint64", "float32", "float64"]

PER_POINT = "*"  # the length of a Python model's array output, which its translation finds
MAX_TALLIES, MAX_TALLY_RANK = 8, 4  # as in abi.hpp

MAX_TAIL_TABLES = 64
SOBOL_REPLICATES = 32

Sampler = Literal["random", "sobol"]

_ITEM_TYPES = (*get_args(Scalar), "int8", "int16", "uint8", "uint16")
_PARAMETER_TYPE = rf"^(({'|'.join(_ITEM_TYPES)})(\[\])*|choice|text)$"


def _name(name: str) -> str:
    # Names become those of columns and files.
    if not re.fullmatch(r"[^/\\\x00-\x1f\x7f-\x9f]+", name):
        raise ValueError("a name cannot be empty, or have a slash, backslash or control character")
    return name


def _parameter_type(given: str) -> str:
    if not re.fullmatch(_PARAMETER_TYPE, given):
        raise ValueError(
            f"must be `choice`, `text` or one of {', '.join(_ITEM_TYPES)}, with `[]` for each "
            f"axis of an array, not `{given}`"
        )
    return given


def _extent(given: object) -> int | str:
    if isinstance(given, str) and (given[:1].isidentifier() or given == PER_POINT):
        return given
    return whole_number(given)


def _chain_count(count: int) -> int:
    if not 16 <= count <= 65536 or count.bit_count() != 1:
        raise ValueError(f"must be a power of two from 16 to 65536, not {count}")
    return count


Chains = Annotated[Whole, AfterValidator(_chain_count)]
Name = Annotated[str, AfterValidator(_name)]
Extent = Annotated[int | str, BeforeValidator(_extent)]
ParameterType = Annotated[
    str,
    AfterValidator(_parameter_type),
    WithJsonSchema({"type": "string", "pattern": _PARAMETER_TYPE}),
]


class Parameter(Section):
    type: ParameterType
    choices: list[str] = []
    """The alternatives of a `choice`."""
    default: Any = None
    min: Number | None = None
    max: Number | None = None
    static: Truth = False
    """Compile the value in, so that it can size an array."""
    description: str = ""

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, dict) and "choices" in given:
            return {"type": "choice", **given}
        return {"type": given} if isinstance(given, str) else given

    @property
    def is_array(self) -> bool:
        return self.type.endswith("[]")

    @property
    def rank(self) -> int:
        return self.type.count("[]")

    @property
    def is_text(self) -> bool:
        return self.type == "text"

    @property
    def is_number(self) -> bool:
        return self.type in _ITEM_TYPES

    @property
    def is_integer(self) -> bool:
        return "int" in self.type and not self.is_array

    @property
    def item_type(self) -> str:
        return "int32" if self.type == "choice" else self.type.replace("[]", "")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.type == "choice") != bool(self.choices) or len(set(self.choices)) < len(
            self.choices
        ):
            raise ValueError(
                "a `choice` needs a list of distinct `choices`, and no other type has one"
            )
        if self.static and self.is_array:
            raise ValueError("an array cannot be static")
        return self


class Histogram(Section):
    min: Real
    max: Real
    bins: Whole = Field(ge=1, le=100_000)
    spacing: Literal["linear", "log"] = "linear"
    weight: Name | None = None
    """Another output, by which each sample counts."""
    quantiles: list[Annotated[Real, Field(gt=0, lt=1)]] = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min >= self.max or (self.spacing == "log" and self.min <= 0):
            raise ValueError("needs min < max, and min > 0 with log spacing")
        return self


class Output(Section):
    type: Scalar
    shape: list[Extent] = Field(default=[], max_length=1)
    """The length of an array output: a number, or a static parameter."""
    range: tuple[Real, Real] | None = None
    """Bounds on every sample's value. They guard the interval against unseen jumps."""
    histogram: Histogram | None = None
    axis: Axis | None = None
    """What an array output is drawn against."""
    description: str = ""

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (0.0, 1.0) if self.type == "bool" else self.range

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.range and not -1e70 <= self.range[0] < self.range[1] <= 1e70:
            raise ValueError(
                "`range` must be [low, high] with low < high, both within 1e70 of zero"
            )
        if self.histogram and self.shape:
            raise ValueError("an array output cannot have a histogram")
        if self.axis and not self.shape:
            raise ValueError("only an array output has an `axis`")
        return self


class Tally(Section):
    shape: list[Extent] = Field(min_length=1, max_length=MAX_TALLY_RANK)
    """Each axis's length: a number, or an integer parameter."""
    resolution: Real = Field(default=2.0**-40, ge=1e-290, le=1e290)
    """Weights are rounded to multiples of this, and must be under 2^62 of them."""
    description: str = ""


class BurnIn(Section):
    steps: Name
    """The integer parameter that says how long a sample's chain runs before it is measured."""
    relaxation: str
    """The steps in which the start's effect falls by a factor of e: a formula in parameters."""


class Declaration(Section):
    """A settled model's declaration."""

    description: str = ""
    form: FormName = "sample"
    by: Literal["thread", "team"] = "thread"
    """form: chain. What runs each chain."""
    chains: Chains = 32
    """form: chain. The default of the config's `chains`."""
    min_length: Whole = Field(default=1024, ge=1, le=2**40)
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

    @property
    def form_name(self) -> str:
        return "team_chain" if self.by == "team" else self.form

    @property
    def kind(self) -> Form:
        return FORMS[self.form_name]

    @property
    def replicates(self) -> int:
        """Whose scatter gives the intervals; none if the samples are independent."""
        return self.chains if self.kind.has_chains else SOBOL_REPLICATES * (self.sampler == "sobol")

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
    def numeric_names(self) -> list[str]:
        """The parameters that a derived quantity can use."""
        numeric = [name for name, p in self.params.items() if p.is_number]
        return numeric + [f"{variant}.{name}" for variant in self.variants for name in numeric]

    @cached_property
    def expressions(self) -> dict[str, Expression]:
        numeric, parsed = self.numeric_names, dict[str, Expression]()
        for name, text in self.derived.items():
            try:
                parsed[name] = parse_expression(text, self.scalar_outputs, numeric, parsed)
            except ValueError as error:
                raise ValueError(f"derived.{name}: {error}") from None
        return parsed

    @cached_property
    def tails(self) -> list[Tail]:
        return list(dict.fromkeys(t for each in self.expressions.values() for t in each.tails))

    @cached_property
    def relaxation(self) -> Expression:
        assert self.burn_in
        numeric = [name for name, p in self.params.items() if p.is_number]
        try:
            return parse_formula(self.burn_in.relaxation, [], numeric)
        except ValueError as error:
            raise ValueError(f"burn_in.relaxation: {error}") from None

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
            _check_names(
                f"outputs.{name}.shape",
                [n for n in output.shape if n != PER_POINT],
                static,
                "a static integer parameter",
            )
            try:
                if output.axis:
                    output.axis.check([n for n, each in self.params.items() if each.is_number])
            except ValueError as error:
                raise ValueError(f"outputs.{name}.axis: {error}") from None
            if output.histogram and output.histogram.weight:
                place = f"outputs.{name}.histogram.weight"
                _check_names(
                    place, [output.histogram.weight], self.scalar_outputs, "a scalar output"
                )
        return self


def _check_names(place: str, given: list[int | str], known: list[str], kind: str) -> None:
    for name in given:
        if isinstance(name, str) and name not in known:
            raise ValueError(f"{place}: `{name}` is not {kind}. {suggestion(name, known)}")
