"""Moved."""

from gleanery.html.boilerplate import (
    PAGER_NAME,  # noqa: F401 moved
    in_article,  # noqa: F401 moved
)
from gleanery.html.boilerplate import ContentWeights as Regions  # noqa: F401 moved
from gleanery.html.tree import split_words as words_of  # noqa: F401 moved
