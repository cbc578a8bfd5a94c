"""Moved."""

from gleanery.html.markdown import Chunk as Chunk
from gleanery.html.markdown import split_chunk as split_chunk
from gleanery.html.markdown import split_page as split_page
