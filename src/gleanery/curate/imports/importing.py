"""Moved."""

from gleanery.curate.imports.importer import ImportRequest as Request  # noqa: F401 moved
from gleanery.curate.imports.importer import import_table  # noqa: F401 moved
