"""The config's keys, types and defaults."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    WithJsonSchema,
    WrapValidator,
    field_validator,
    model_validator,
)

from settled.spec.config.output_settings import OutputSettings
from settled.spec.config.plots import Plots
from settled.spec.declaration.declaration import Chains, OnError, Sampler
from settled.spec.declaration.variants import MAX_VARIANTS
from settled.spec.text.scalars import (
    NUMBER,
    Number,
    Numerics,
    Real,
    Truth,
    Whole,
    any_number,
    is_spelt_whole,
    real_number,
    shortened,
    whole_number,
)
from settled.spec.text.sections import Section, without_nulls

MAX_CHUNKS = 2_000_000
MAX_SAMPLES = 2**63 - 2**32  # what `unlimited` means; a whole number of tiles

EngineChoice = Literal["auto", "compiled", "python"]
Returned = Literal["bool", "float64", "bool[]", "float64[]", "ignore", "summary", "irregular"]


def _count_or(word: str) -> BeforeValidator:
    def parse(given: object) -> int | str:
        if given == word:
            return word
        try:
            count = whole_number(given)
        except ValueError as error:
            raise ValueError(f"{error}; give a count or `{word}`") from None
        if not 1 <= count <= MAX_SAMPLES:
            raise ValueError(f"`{given}` is out of range; give a count from 1 to 9e18, or `{word}`")
        return count

    return BeforeValidator(parse)


def _count_schema(word: str) -> WithJsonSchema:
    spelt = {"type": "string", "pattern": f"^({word}|{NUMBER})$"}
    return WithJsonSchema({"anyOf": [{"type": "integer", "minimum": 1}, spelt]})


CountOrAuto = Annotated[int | Literal["auto"], _count_or("auto"), _count_schema("auto")]
Cap = Annotated[int | Literal["unlimited"], _count_or("unlimited"), _count_schema("unlimited")]


def _as_spelt(given: object) -> int | float:
    """1.0 stays a float, unless a float would lose some of its digits."""
    number = any_number(given)
    return number if is_spelt_whole(given) or float(number) != number else float(number)


End = Annotated[Number, WrapValidator(lambda given, _: _as_spelt(given))]


class Grid(Section):
    """Evenly spaced values, both ends included."""

    start: End
    stop: End
    num: Whole = Field(ge=1)
    spacing: Literal["linear", "log"] = "linear"

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, dict) and "step" in given:
            raise ValueError("give `num`, the number of values, in place of `step`")
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.spacing == "log" and min(self.start, self.stop) <= 0:
            raise ValueError("log spacing needs a positive start and stop")
        if self.num == 1 and self.start != self.stop:
            raise ValueError("one value cannot include both ends; raise `num`, or give a list")
        return self


class Tolerance(Section):
    rtol: Real | None = Field(default=None, ge=0)
    """Stop when the half-width is at most this share of the mean."""
    atol: Real | None = Field(default=None, ge=0)
    """Stop when the half-width is at most this."""


class Stop(Tolerance):
    per: Literal["chunk", "point"] = "chunk"
    """Whether each chunk, or a point's seeds together, must meet the target."""
    outputs: Annotated[
        dict[str, Tolerance] | None,
        WithJsonSchema({"anyOf": [{"type": ["string", "array", "object", "null"]}]}),
    ] = None
    """What the tolerance applies to: a list of names, or a map from name to its own tolerance."""
    confidence: Real = Field(default=0.95, ge=0.5, lt=1)
    min_samples: Whole | None = Field(default=None, ge=1, le=2**62)
    """The least number of samples to draw before stopping. The default is the model's, or 65536."""
    min_length: Whole | None = Field(default=None, ge=32, le=2**40)
    """The least number of steps of each chain. The default is the model's, or 1024."""
    max_samples: Cap | None = None
    """The default is 1e10, or no cap for a search."""
    events: Whole | None = Field(default=None, ge=1, le=2**53)
    """Stop once there are at least this many events."""
    hits: dict[str, Annotated[Whole, Field(ge=1, le=2**53)]] | None = None
    """Stop once each of these outputs has been non-zero at least this often."""

    def tolerances(self, by_default: list[str]) -> dict[str, tuple[float, float]]:
        """The rtol and atol of each of `outputs` that has one, or else of those quantities."""
        found = {}
        named = dict.fromkeys(by_default, self) if self.outputs is None else self.outputs
        for name, own in named.items():
            rtol = self.rtol if own.rtol is None else own.rtol
            atol = self.atol if own.atol is None else own.atol
            if rtol or atol:
                found[name] = rtol or 0.0, atol or 0.0
        return found

    @field_validator("hits", mode="before")
    @classmethod
    def _by_name(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("say which output to count, as in {block_error: 100}")
        return without_nulls(given)

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        number = shortened(given) if isinstance(given, str | int | float) else ""
        if re.fullmatch(NUMBER, number):
            key = "rtol" if float(number) < 1 else "max_samples"
            raise ValueError(
                f"say what {number} is, as in {{'{key}': {number}}}. `rtol` is a relative "
                "tolerance, `atol` an absolute one, and `max_samples` a count"
            )
        return given

    @field_validator("confidence")
    @classmethod
    def _has_a_tail(cls, confidence: float) -> float:
        if 0.5 + confidence / 2 == 1:
            raise ValueError("is too close to 1 for a float64; give at most 15 nines")
        return confidence

    @field_validator("outputs", mode="before")
    @classmethod
    def _as_map(cls, given: Any) -> Any:
        if isinstance(given, str | list):
            names = [given] if isinstance(given, str) else [str(name) for name in given]
            if not names:
                raise ValueError("the list is empty; leave it out to watch every output")
            for name in names:
                if names.count(name) > 1:
                    raise ValueError(f"`{name}` is listed twice")
            return {name: {} for name in names}
        return (
            {name: own or {} for name, own in given.items()} if isinstance(given, dict) else given
        )


class Range(Section):
    """A search over the integers from start up to, but not including, stop."""

    start: Whole = Field(default=0, ge=0)
    stop: Whole = Field(le=2**64)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 < self.stop - self.start <= MAX_SAMPLES:
            raise ValueError("needs start < stop, and at most 9e18 candidates")
        return self


class Solve(Section):
    """Finds where a monotone quantity crosses a value, at each point of the sweep."""

    parameter: str = Field(alias="for")
    between: tuple[End, End]
    """The parameter's least and greatest value."""
    output: str
    """A scalar output, or a derived quantity."""
    equals: Real
    tolerance: Number | None = Field(default=None, gt=0)
    """How closely to find the parameter. An integer's default is 1."""

    @field_validator("between", mode="before")
    @classmethod
    def _rising(cls, given: Any) -> Any:
        is_pair = isinstance(given, list | tuple) and len(given) == 2
        if not (is_pair and real_number(given[0]) < real_number(given[1])):
            raise ValueError("must be [low, high], with low < high")
        return given


class Execution(Section):
    """How the work is done. Nothing here changes a result."""

    backend: Literal["auto", "gpu", "cpu"] = "auto"
    chunks_per_job: CountOrAuto = "auto"
    parts: Whole = Field(default=1, ge=1, le=100_000)
    """Jobs that share one search."""
    event_buffer: CountOrAuto = "auto"
    """Records that the device holds before it yields."""
    checkpoint_seconds: Real = Field(default=60, gt=0)
    jobs_per_gpu: Whole = Field(default=1, ge=1, le=64)
    threads: CountOrAuto = "auto"
    """CPU threads of each job."""
    blocks: CountOrAuto = "auto"
    """The most GPU blocks to launch."""
    launch_seconds: Real | None = Field(default=None, gt=0)
    """The longest launch. The default is 0.5 under a display watchdog, otherwise no limit."""
    sample_seconds: Real | None = Field(default=None, gt=0)
    """In CPython, a sample that takes longer fails its chunk. The default is no limit."""


def _seeds(given: object) -> int | list[int]:
    if not isinstance(given, list):
        if (count := whole_number(given)) < 1:
            raise ValueError("give a count of at least 1, or a list such as [0]")
        return count
    seeds = [whole_number(seed) for seed in given]
    if not seeds:
        raise ValueError("the list is empty")
    seen = set()
    for seed in seeds:
        if seed in seen or not 0 <= seed < 2**63:
            raise ValueError(
                f"seed {seed} is {'listed twice' if seed in seen else 'outside 0 to 2^63 - 1'}"
            )
        seen.add(seed)
    return seeds


class Config(Section):
    """A settled sweep."""

    model: str
    """A built-in model's name, a C++ model's folder, or a Python file as FILE.py[:function]."""
    engine: EngineChoice | None = None
    """For a Python function. `auto`, the default, compiles it if it can, and else runs CPython."""
    on_error: OnError | None = None
    """With `skip`, a sample that raises or gives NaN counts as missing. The default is `fail`."""
    params: dict[str, Any] = {}
    """Fixed parameter values."""
    sweep: dict[str, Any] = {}
    """Axes to cross: each a list, or {start, stop, num, spacing}."""
    points: Annotated[Any, WithJsonSchema({"type": ["string", "array", "null"]})] = None
    """Rows of parameter values, crossed with the sweep: a table's file, or a list."""
    seeds: Annotated[int | list[int] | None, BeforeValidator(_seeds)] = None
    """A count (0, 1, ...), or a list. The default is 1."""
    outputs: dict[str, OutputSettings] | None = None
    """For an output's name, its `range` or `histogram`, in place of the model's."""
    returns: dict[str, Returned] | None = None
    """In CPython: an output's type if the first samples do not show it, `summary` or `ignore`."""
    lengths: dict[str, dict[str, Annotated[Whole, Field(ge=1)]]] | None = None
    """In CPython: an array output's length at a point, as a message gives it."""
    emits: dict[str, Literal["bool", "int64", "uint64", "float64"]] | None = None
    """In CPython: the type of an event's field that the first samples do not show."""
    variants: dict[str, dict[str, Any]] | None = None
    """By name, changes to the parameters. Each sample runs again with them, on the same draws."""
    derived: dict[str, str] | None = None
    """For a name, a formula in the outputs' means, quantile() and tail_mean()."""
    controls: dict[str, dict[str, Real | str]] | None = None
    """For an output's name, other outputs with their known means, as numbers or formulas."""
    sampler: Sampler | None = None
    """`sobol` spreads the draws evenly. The default is the model's, or `random`."""
    chains: Chains | None = None
    """How many each chunk of a chain model has. The default is the model's, or 32."""
    stop: Stop = Stop()
    solve: Solve | None = None
    range: Range | None = None
    plugins: dict[str, Any] | None = None
    """For the name of an installed statistic or study, its settings."""
    common_random_numbers: Truth = False
    """Every point uses the same streams."""
    merge: list[str] = []
    """Other results folders to pool with this one."""
    math: Literal["exact", "fast"] = "exact"
    numerics: Numerics | None = None
    """The version of the draws and the sums. The default is the model's, or 2."""
    outdir: str = "results"
    execution: Execution = Execution()
    plots: Plots = Plots()

    @property
    def solved(self) -> str | None:
        return self.solve.parameter if self.solve else None

    @property
    def seed_count(self) -> int:
        return len(self.seeds) if isinstance(self.seeds, list) else self.seeds or 1

    @field_validator("outputs", mode="before")
    @classmethod
    def _by_name(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(
                "give settings by name, as in {price: {range: [0, 100]}}. To choose the outputs "
                "that the tolerance applies to, use `stop.outputs`"
            )
        return without_nulls(given)

    @field_validator("controls", mode="before")
    @classmethod
    def _with_means(cls, given: Any) -> Any:
        named = without_nulls(given) if isinstance(given, dict) else None
        if named is None or not all(isinstance(own, dict) and own for own in named.values()):
            raise ValueError(
                "give an output's controls with their known means, as in {price: {geometric: 5.62}}"
            )
        return named

    @field_validator("variants", "derived", mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return without_nulls(given) if isinstance(given, dict) else given

    @field_validator("variants")
    @classmethod
    def _nameable(cls, variants: dict[str, dict[str, Any]]) -> Any:
        if len(variants) > MAX_VARIANTS:
            raise ValueError(f"there are {len(variants)}, and the limit is {MAX_VARIANTS}")
        for name, changes in variants.items():
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
                raise ValueError(f"`{name}` is not a name: use letters, digits and underscores")
            if not changes:
                raise ValueError(f"`{name}` changes no parameter")
        return variants

    @field_validator("merge", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("outdir", mode="before")
    @classmethod
    def _plain_path(cls, given: object) -> str:
        if not str(given).strip():
            raise ValueError("is empty")
        if any(mark in str(given) for mark in "{}\n\0"):
            raise ValueError("must be a path without braces, which Snakemake reads as wildcards")
        return str(given)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.range and self.seeds is not None:
            raise ValueError("`range` takes the place of `seeds`; give only one of them")
        if self.execution.parts > 1 and not self.range:
            raise ValueError("execution.parts shares a search among jobs, so it needs a `range`")
        if self.solve:
            self._refuse_beside_solve(self.solve)
        return self

    def _refuse_beside_solve(self, solve: Solve) -> None:
        if self.range:
            raise ValueError("`solve` cannot be combined with a search over a `range`")
        for key in ("rtol", "atol", "outputs", "events", "hits"):
            if getattr(self.stop, key):
                raise ValueError(
                    f"`solve` cannot be combined with `stop.{key}`. It runs each point until its "
                    "side is known; give the precision as `solve.tolerance`"
                )
        if self.stop.per == "point":
            raise ValueError("`solve` cannot be combined with `stop.per: point`")
        for key in ("params", "sweep"):
            if solve.parameter in getattr(self, key):
                raise ValueError(f"`{solve.parameter}` is solved for, so take it out of `{key}`")
