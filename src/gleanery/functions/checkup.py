"""Moved."""

from gleanery.functions.doctor import run_checks as findings  # noqa: F401 moved
