"""Moved."""

from gleanery.fetch.browser.chromium import find_browser  # noqa: F401 moved
# mypy: implicit-reexport
