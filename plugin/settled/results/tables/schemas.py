"""The result tables, and their columns after the parameters."""

from settled.plan.experiment import Experiment
from settled.spec.declaration.declaration import Declaration
from settled.stats.registry import BUILT_IN, statistics_of
from settled.stats.report import Columns, Table, columns

_SEED, _STATUS = columns(int64="seed"), columns(string="status warnings")
_ESTIMATE = columns(
    string="output", int64="index", float64="mean stderr ci_low ci_high std min max"
)
_OF_A_CHUNK = columns(int64="events nonzero") | _STATUS
_OF_A_CHUNK |= columns(uint64="argmin argmax", float64="m2 m3 m4")
_OF_AN_ATTEMPT = columns(
    float64="started",
    string="host backend device compiler",
    int64="samples_from samples_drawn launches",
)
OF_A_SOLUTION = columns(string="name", float64="value ci_low ci_high") | _STATUS
# A parameter of any other model keeps such a name.
_OF_CHAINS, _OF_CALLS = ("chain_length", "chain"), ("missing", "variant", "message")


def _of_the_sweep(estimate: dict[str, str], event: dict[str, str], details: Columns) -> list[Table]:
    return [
        Table("summary", estimate | columns(int64="seeds events") | _STATUS, repeats=True),
        Table("chunks", _SEED | estimate | _OF_A_CHUNK),
        Table("runs", _SEED | _OF_AN_ATTEMPT | columns(float64="seconds")),
        Table("events", _SEED | columns(uint64="sample") | event, is_folder=True),
        Table("solutions", {**OF_A_SOLUTION, **details}),
        Table(
            "convergence",
            _SEED
            | columns(string="output", int64="samples", float64="mean stderr ci_low ci_high")
            | columns(int64="index nonzero events"),
        ),
        Table(
            "chain_means",
            _SEED | columns(string="output", int64="index chain_length chain", float64="mean"),
        ),
        Table(
            "failures",
            _SEED | columns(string="variant message", int64="count", uint64="sample"),
        ),
    ]


def _added_to_summary(declaration: Declaration) -> list[str]:
    return [name for each in statistics_of(declaration) for name in each.summary_columns]


def tables_of(experiment: Experiment, details: Columns) -> list[Table]:
    """`details` are those of a study's answers. A statistic that the model lacks has no rows."""
    declaration, every = experiment.declaration, (*BUILT_IN, *experiment.counters)
    estimate = _ESTIMATE | dict.fromkeys(_added_to_summary(declaration), "float64")
    estimate |= columns(int64="samples missing" if declaration.interpreted else "samples")
    of_statistics = [table for each in every for table in each.tables_of(declaration)]
    return [*_of_the_sweep(estimate, dict(declaration.event), details), *of_statistics]


COLUMNS = {
    table.name: list(table.columns)
    for table in (
        *_of_the_sweep(_ESTIMATE | columns(int64="samples"), {}, {}),
        *(t for each in BUILT_IN for t in each.tables),
    )
}
RESERVED = frozenset(["label"]).union(*COLUMNS.values()).difference(_OF_CHAINS, _OF_CALLS)


def reserved_names(declaration: Declaration) -> frozenset[str]:
    own = _OF_CHAINS * declaration.kind.has_chains + _OF_CALLS * declaration.interpreted
    return RESERVED.union(_added_to_summary(declaration), own)
