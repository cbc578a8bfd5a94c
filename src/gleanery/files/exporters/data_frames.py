"""Converts a table to a pandas or Polars data frame. Neither library is a dependency."""

from importlib import import_module
from typing import Any

from gleanery.core.errors import MissingPartError
from gleanery.files.exporters.table import (
    ExportTable,
    StorageType,
    convert_rows,
    infer_storage_types,
)

_PANDAS_TYPES = {
    "text": "string",
    "int": "Int64",
    "float": "float64",
    "day": "datetime64[ms]",
    "local": "datetime64[ms]",
    "zoned": "datetime64[ms, UTC]",
}


def as_pandas(table: ExportTable) -> Any:
    pandas, kinds = _import_library("pandas"), infer_storage_types(table)
    cells = _by_column(table, kinds)
    types = {
        c.name: "object" if c.multiple else _PANDAS_TYPES[kinds[c.name]] for c in table.columns
    }
    return pandas.DataFrame({n: pandas.Series(cells[n], dtype=type) for n, type in types.items()})


def as_polars(table: ExportTable) -> Any:
    polars, kinds = _import_library("polars"), infer_storage_types(table)
    by_kind = {
        "text": polars.String,
        "int": polars.Int64,
        "float": polars.Float64,
        "day": polars.Date,
        "local": polars.Datetime("ms"),
        "zoned": polars.Datetime("ms", "UTC"),
    }
    types = ((column, by_kind[kinds[column.name]]) for column in table.columns)
    schema = {c.name: polars.List(type) if c.multiple else type for c, type in types}
    return polars.DataFrame(_by_column(table, kinds), schema=schema)


def _import_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingPartError(f"That needs {name}. Run: pip install {name}") from error


def _by_column(table: ExportTable, kinds: dict[str, StorageType]) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {name: [] for name in kinds}
    for row in convert_rows(table, kinds):
        for name, values in cells.items():
            values.append(row[name])
    return cells
