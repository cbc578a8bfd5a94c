"""A table as a data frame. Neither library is a dependency: whoever asks for one has it."""

from importlib import import_module
from typing import Any

from gleanery.core.errors import MissingPartError
from gleanery.files.narrowing import Kind, converted_rows, kinds_of
from gleanery.files.table import Table

_PANDAS_TYPES = {
    "text": "string",
    "int": "Int64",
    "float": "float64",
    "day": "datetime64[ms]",
    "local": "datetime64[ms]",
    "zoned": "datetime64[ms, UTC]",
}


def as_pandas(table: Table) -> Any:
    pandas, kinds = _library("pandas"), kinds_of(table)
    cells = _by_column(table, kinds)
    types = {
        c.name: "object" if c.multiple else _PANDAS_TYPES[kinds[c.name]] for c in table.columns
    }
    return pandas.DataFrame({n: pandas.Series(cells[n], dtype=type) for n, type in types.items()})


def as_polars(table: Table) -> Any:
    polars, kinds = _library("polars"), kinds_of(table)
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


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingPartError(f"That needs {name}. Run: pip install {name}") from error


def _by_column(table: Table, kinds: dict[str, Kind]) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {name: [] for name in kinds}
    for row in converted_rows(table, kinds):
        for name, values in cells.items():
            values.append(row[name])
    return cells
