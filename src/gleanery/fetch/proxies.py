"""Moved."""

from gleanery.fetch.network import Proxies  # noqa: F401 moved
# mypy: implicit-reexport
