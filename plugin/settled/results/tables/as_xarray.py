"""The summary as labelled arrays."""

from typing import Any

import numpy as np
import pandas as pd

from settled.errors import SettledError, require_known
from settled.results.tables.point_table import column_names
from settled.results.tables.result_tables import ResultTables
from settled.results.tables.schemas import COLUMNS
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.variant_values import axis_places

_POINT = "point"


def _dimensions(
    points: pd.DataFrame, config: dict[str, Any], column_of: dict[str, str]
) -> list[str]:
    """Columns whose product is all the points, or none if there are no such."""
    axes = [column_of[name] for name in config["sweep"]]
    ordered = [*(str(name) for name in points if name not in axes and name != "label"), *axes]
    for columns in ([name for name in ("label", *axes) if name in points], ordered):
        varying = [name for name in columns if points[name].nunique() > 1 or name in axes]
        if np.prod([points[name].nunique() for name in varying]) == len(points) and (
            len(points) == 1 or not points.duplicated(varying).any()
        ):
            return varying
    return [_POINT]


def as_dataset(results: ResultTables, column: str) -> Any:
    try:
        import xarray
    except ImportError:
        raise SettledError("to_xarray() needs xarray: pip install xarray") from None
    known = [name for name in COLUMNS["summary"] if name not in ("output", "index")]
    known += ["missing"] * results.manifest["model"]["declaration"].get("interpreted", False)
    require_known(column, known, f"the summary has no `{column}`.")
    manifest = results.manifest
    declaration = Declaration.parse(manifest["model"]["declaration"], "the manifest")
    column_of, params = column_names(declaration), manifest["parameter_columns"]
    summary = results.summary.drop_duplicates([*params, "output", "index"])
    numbers = summary.groupby(params, sort=False, dropna=False).ngroup() if params else 0
    summary = summary.assign(**{"/number": numbers})
    points = summary.drop_duplicates("/number")[params].reset_index(drop=True)
    dimensions = _dimensions(points, manifest["config"], column_of)
    if dimensions == [_POINT]:
        points = points.assign(**{_POINT: points.index})
    coordinates: dict[str, Any] = {name: points[name].unique().tolist() for name in dimensions}
    order = np.lexsort([pd.factorize(points[name])[0] for name in dimensions[::-1]] or [[0]])
    shape = [len(coordinates[name]) for name in dimensions]

    def gridded(by_point: Any) -> Any:
        return (
            np.asarray(by_point)[order].reshape(*shape, *np.shape(by_point)[1:])
            if shape or np.ndim(by_point) > 1
            else by_point[0]
        )

    def coordinate(by_point: Any, *inner: str) -> Any:
        """Without the dimensions along which it does not change."""
        array = xarray.DataArray(gridded(by_point), dims=[*dimensions, *inner])
        constant = [d for d in dimensions if array.equals(array.isel({d: 0}).broadcast_like(array))]
        return array.isel(dict.fromkeys(constant, 0)).variable

    for name in (name for name in params if name not in dimensions):
        coordinates[name] = coordinate(points[name].tolist())
    variables = {}
    for name in summary["output"].dropna().unique().tolist():
        rows = summary[summary["output"] == name]
        if rows["index"].isna().all():
            variables[name] = (dimensions, gridded(rows[column].to_numpy()))
            continue
        values = rows.pivot(index="/number", columns="index", values=column).to_numpy()
        variables[name] = ([*dimensions, inner := f"{name}_index"], gridded(values))
        if axis := declaration.outputs[name].axis:
            places = np.full(values.shape, np.nan)
            for number, length in enumerate(rows.groupby("/number").size()):
                own = {n: points[column_of[n]][number] for n in declaration.params}
                places[number, :length] = axis_places(declaration, name, length, own)
            taken = axis.name in coordinates or axis.name in set(summary["output"])
            coordinates[f"{name}_{axis.name}" if taken else axis.name] = coordinate(places, inner)
    attributes = {"digest": results.digest, "column": column}
    # A parameter gives way to an output of the same name.
    dataset = xarray.Dataset(coords=coordinates, attrs=attributes)
    renamed = {name: f"param_{name}" for name in coordinates.keys() & variables.keys()}
    dataset = dataset.rename(renamed).assign(
        {n: ([renamed.get(d, d) for d in dims], data) for n, (dims, data) in variables.items()}
    )
    # An axis that is the same at every point can stand in for the index.
    alone = {
        c.dims[0]: n
        for n, c in dataset.coords.items()
        if c.ndim == 1 and c.dims[0] not in (*dimensions, *renamed.values())
    }
    return dataset.swap_dims(alone)
