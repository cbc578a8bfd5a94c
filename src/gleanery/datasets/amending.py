"""Moved."""

from gleanery.datasets.items import EditableItem as Amendable  # noqa: F401 moved
from gleanery.datasets.items import ItemLink as Linked  # noqa: F401 moved
from gleanery.datasets.items import (
    amend_items,  # noqa: F401 moved
    read_items,  # noqa: F401 moved
    shown_by_link,  # noqa: F401 moved
)
from gleanery.datasets.items import stream_links as links_of  # noqa: F401 moved
