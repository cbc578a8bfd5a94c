"""Moved."""

from gleanery.html.chunks import Chunk as Part  # noqa: F401 moved
from gleanery.html.chunks import split_chunk as halves  # noqa: F401 moved
from gleanery.html.chunks import split_page as parts_of  # noqa: F401 moved
