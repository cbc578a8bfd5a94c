"""Moved."""

from gleanery.datasets.views import Frame as Frame
from gleanery.datasets.views import texts_to_embed as texts_to_embed
from gleanery.datasets.views import texts_to_match as texts_to_match
