"""Moved."""

from gleanery.files.exporters.columnar import as_pandas as as_pandas
from gleanery.files.exporters.columnar import as_polars as as_polars
