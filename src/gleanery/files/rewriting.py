"""Moved."""

from gleanery.files.exporters.rewriter import Rewriter  # noqa: F401 moved
from gleanery.files.exporters.rewriter import resolve_rewrite_format as format_for  # noqa: F401 moved
