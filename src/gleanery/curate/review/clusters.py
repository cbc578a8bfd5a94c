"""Moved."""

from gleanery.curate.review.golden_edits import (
    Json,  # noqa: F401 moved
    add,  # noqa: F401 moved
    choose,  # noqa: F401 moved
    commit,  # noqa: F401 moved
    join,  # noqa: F401 moved
    preview,  # noqa: F401 moved
    preview_join,  # noqa: F401 moved
    split,  # noqa: F401 moved
)
