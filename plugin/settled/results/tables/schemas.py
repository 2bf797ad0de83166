"""The columns of each result table, after the parameters."""

from typing import Any

import pyarrow as pa

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import MAX_TALLY_RANK


def _columns(**names_by_type: str) -> list[tuple[str, Any]]:
    return [
        (name, pa.type_for_alias(kind))
        for kind, names in names_by_type.items()
        for name in names.split()
    ]


_STATISTICS = _columns(
    string="output", int64="index", float64="mean stderr ci_low ci_high std min max"
)
_SEED = _columns(int64="seed")
TALLY_STATISTICS = ("mean", "stderr", "ci_low", "ci_high")
AXES = [f"axis{axis}" for axis in range(MAX_TALLY_RANK)]

COLUMNS = {
    "summary": _STATISTICS + _columns(int64="samples seeds events", string="status warnings"),
    "chunks": _SEED
    + _STATISTICS
    + _columns(
        int64="samples events nonzero",
        string="status warnings",
        uint64="argmin argmax",
        float64="m2 m3 m4",
    ),
    "runs": _SEED
    + _columns(
        float64="started",
        string="host backend device compiler",
        int64="samples_from samples_drawn launches",
    )
    + _columns(float64="seconds"),
    "histograms": _columns(string="name", int64="bin", float64="low high")
    + _columns(int64="count", float64="mean stderr", string="warnings"),
    "quantiles": _columns(string="name", float64="probability value ci_low ci_high")
    + _columns(string="warnings"),
    "solutions": _columns(string="name", float64="value ci_low ci_high")
    + _columns(string="status warnings"),
    "convergence": _SEED
    + _columns(string="output", int64="samples", float64="mean stderr ci_low ci_high")
    + _columns(int64="index nonzero events"),
    "exceedance": _columns(string="name", float64="value probability ci_low ci_high"),
    "chain_means": _SEED
    + _columns(string="output", int64="index chain_length chain", float64="mean"),
}
# A parameter of any other model keeps such a name.
_OF_CHAINS = ("chain_length", "chain")


def replicate_columns(declaration: Declaration) -> list[str]:
    """Those that follow the statistics of a row."""
    of_chains = ["autocorrelation_time", "r_hat"] * declaration.kind.has_chains
    return ["effective_samples", *of_chains] * bool(declaration.replicates)


def table_columns(name: str, declaration: Declaration) -> list[tuple[str, Any]]:
    columns = COLUMNS[name]
    if name not in ("summary", "chunks"):
        return columns
    end = columns.index(_STATISTICS[-1]) + 1
    more = _columns(float64=" ".join(replicate_columns(declaration)))
    return [*columns[:end], *more, *columns[end:]]


def tally_columns(rank: int) -> list[tuple[str, Any]]:
    axes = " ".join(["bin", *AXES[:rank]])
    return _columns(string="name", int64=axes, float64=" ".join(TALLY_STATISTICS))


RESERVED = frozenset(
    ["label", "sample", *AXES, *(name for table in COLUMNS.values() for name, _ in table)]
).difference(_OF_CHAINS)


def reserved_names(declaration: Declaration) -> frozenset[str]:
    return RESERVED.union(replicate_columns(declaration), _OF_CHAINS * declaration.kind.has_chains)
