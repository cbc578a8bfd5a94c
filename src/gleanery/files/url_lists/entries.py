"""Moved."""

from gleanery.files.readers.url_lists import (
    NOT_A_URL,  # noqa: F401 moved
    NotAUrlError,  # noqa: F401 moved
    is_bare_url,  # noqa: F401 moved
    looks_like_url,  # noqa: F401 moved
)
from gleanery.files.readers.url_lists import UrlEntry as Entry  # noqa: F401 moved
from gleanery.files.readers.url_lists import parse_url as url_of  # noqa: F401 moved
