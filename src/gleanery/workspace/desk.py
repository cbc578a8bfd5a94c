"""Moved."""

from gleanery.workspace.web_queries import WebWorkspace as Desk  # noqa: F401 moved
