"""Moved."""

from gleanery.html.page_status.completeness import find_sign_of_scripts as sign_of_scripts  # noqa: F401 moved
