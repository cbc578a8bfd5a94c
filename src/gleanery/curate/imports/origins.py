"""Moved."""

from gleanery.curate.imports.sources import TableSource as Origin  # noqa: F401 moved
from gleanery.curate.imports.sources import load_dataset as dataset_origin  # noqa: F401 moved
from gleanery.curate.imports.sources import load_file as file_origin  # noqa: F401 moved
