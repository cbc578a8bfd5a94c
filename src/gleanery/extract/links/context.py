"""Moved."""

from gleanery.extract.links.links import MAX_CONTEXT as MAX_CONTEXT
from gleanery.extract.links.links import is_label as is_label
