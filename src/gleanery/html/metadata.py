"""Moved."""

from gleanery.html.document import refresh_target as refresh_target
from gleanery.html.structured_data import Metadata as Metadata
from gleanery.html.structured_data import read_meta_tags as read_meta_tags
