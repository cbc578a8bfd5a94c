"""Moved."""

from gleanery.crawl.request import (
    NOT_SHARED,  # noqa: F401 moved
    has_credentials,  # noqa: F401 moved
)
from gleanery.crawl.request import find_crawl_secrets as secrets_of  # noqa: F401 moved
from gleanery.crawl.request import hash_credentials as credentials_mark  # noqa: F401 moved
# mypy: implicit-reexport
