"""Moved."""

from gleanery.workspace.users import UserWorkspace as Guest  # noqa: F401 moved
