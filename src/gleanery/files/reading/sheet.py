"""Moved."""

from gleanery.files.readers.sheet import (
    Cell,  # noqa: F401 moved
    ReadOptions,  # noqa: F401 moved
    Sheet,  # noqa: F401 moved
    UnreadableError,  # noqa: F401 moved
    as_text,  # noqa: F401 moved
    check_size,  # noqa: F401 moved
    is_blank,  # noqa: F401 moved
    stored_value,  # noqa: F401 moved
)
from gleanery.files.readers.sheet import make_distinct as distinct  # noqa: F401 moved
from gleanery.files.readers.sheet import quote_cell as quoted  # noqa: F401 moved
