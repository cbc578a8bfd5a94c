"""Writes Parquet."""

from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gleanery.files.exporters.table import ExportTable, convert_rows, infer_storage_types

_GROUP_ROWS = 10_000
_TYPES = {
    "text": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "day": pa.date32(),
    "local": pa.timestamp("ms"),
    "zoned": pa.timestamp("ms", "UTC"),
}


def write_parquet(table: ExportTable, path: Path) -> None:
    kinds = infer_storage_types(table)
    types = ((column, _TYPES[kinds[column.name]]) for column in table.columns)
    schema = pa.schema((c.name, pa.list_(type) if c.multiple else type) for c, type in types)
    rows = convert_rows(table, kinds)
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(pa.Table.from_pylist(group, schema))
