"""Moved."""

from gleanery.fetch.response import (
    NOT_MODIFIED,  # noqa: F401 moved
    Validators,  # noqa: F401 moved
)
from gleanery.fetch.response import find_validators as validators_in  # noqa: F401 moved
from gleanery.fetch.response import may_be_cached as may_be_kept  # noqa: F401 moved
# mypy: implicit-reexport
