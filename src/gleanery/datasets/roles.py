"""Moved."""

from gleanery.datasets.catalog import column_for as column_for
