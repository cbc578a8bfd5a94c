"""Moved."""

from gleanery.curate.imports.importer import (
    JOB_KIND,  # noqa: F401 moved
    ImportWriter,  # noqa: F401 moved
)
