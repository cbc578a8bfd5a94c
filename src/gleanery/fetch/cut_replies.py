"""Moved."""

from gleanery.fetch.browser.traffic import is_cut_data  # noqa: F401 moved
# mypy: implicit-reexport
