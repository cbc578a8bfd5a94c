"""Parquet, pandas and Polars, in which a column has one type. All three libraries are optional."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from gleanery.core.entities.found import as_list
from gleanery.core.errors import MissingPartError
from gleanery.files.exporters.table import ExportColumn, ExportTable, parse_iso_date

StorageType = Literal["text", "int", "float", "day", "local", "zoned"]
_Kinds = Mapping[str, StorageType]

_GROUP_ROWS = 10_000
_CONVERTERS: dict[StorageType, Callable[[Any], Any]] = {
    "float": float,
    "day": parse_iso_date,
    "local": parse_iso_date,
    "zoned": parse_iso_date,
}


def write_parquet(table: ExportTable, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    by_kind = {
        "text": pa.string(),
        "int": pa.int64(),
        "float": pa.float64(),
        "day": pa.date32(),
        "local": pa.timestamp("ms"),
        "zoned": pa.timestamp("ms", "UTC"),
    }
    kinds = infer_storage_types(table)
    schema = pa.schema(_column_types(table, kinds, by_kind, pa.list_))
    rows = _convert_rows(table, kinds)
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def as_pandas(table: ExportTable) -> Any:
    pandas, kinds = _import_library("pandas"), infer_storage_types(table)
    by_kind = {
        "text": "string",
        "int": "Int64",
        "float": "float64",
        "day": "datetime64[ms]",
        "local": "datetime64[ms]",
        "zoned": "datetime64[ms, UTC]",
    }
    cells, types = _by_column(table, kinds), _column_types(table, kinds, by_kind, lambda _: object)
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
    schema = _column_types(table, kinds, by_kind, polars.List)
    return polars.DataFrame(_by_column(table, kinds), schema=schema)


def _column_types(
    table: ExportTable, kinds: _Kinds, by_kind: Mapping[str, Any], list_of: Callable[[Any], Any]
) -> dict[str, Any]:
    """By column, its type in a library's own terms."""
    types = ((column, by_kind[kinds[column.name]]) for column in table.columns)
    return {column.name: list_of(type) if column.multiple else type for column, type in types}


def _import_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingPartError(f"That needs {name}. Run: pip install {name}") from error


def _by_column(table: ExportTable, kinds: _Kinds) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {name: [] for name in kinds}
    for row in _convert_rows(table, kinds):
        for name, values in cells.items():
            values.append(row[name])
    return cells


def infer_storage_types(table: ExportTable) -> _Kinds:
    """By column, the narrowest type that holds every value."""
    seen: dict[str, set[StorageType]] = {
        c.name: set() for c in table.columns if c.type in ("number", "date")
    }
    for row in table.rows() if seen else ():
        for name, kinds in seen.items():
            kinds.update(_storage_type_of(one) for one in as_list(row[name]) if one is not None)
    return {c.name: _narrowest(c, seen.get(c.name, set())) for c in table.columns}


def _convert_rows(table: ExportTable, kinds: _Kinds) -> Iterator[dict[str, Any]]:
    converters = {name: _CONVERTERS[kind] for name, kind in kinds.items() if kind in _CONVERTERS}
    for row in table.rows():
        typed = {name: _convert_each(convert, row[name]) for name, convert in converters.items()}
        yield row | typed


def _convert_each(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [_convert_each(convert, one) for one in value]
    return None if value is None else convert(value)


def _storage_type_of(value: str | float) -> StorageType:
    if not isinstance(value, str):
        return "int" if isinstance(value, int) and abs(value) < 2**63 else "float"
    day = parse_iso_date(value)
    if isinstance(day, datetime):
        return "zoned" if day.tzinfo else "local"
    return "day" if day else "text"


def _narrowest(column: ExportColumn, kinds: set[StorageType]) -> StorageType:
    if column.type == "number":
        return "int" if kinds == {"int"} else "float"
    if column.type == "date" and len(kinds) <= 1:  # mixed precision stays ISO 8601 text
        return next(iter(kinds), "day")
    return "text"
