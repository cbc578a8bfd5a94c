"""Moved."""

from gleanery.files.readers.url_lists import (
    UrlList,  # noqa: F401 moved
    read_url_file,  # noqa: F401 moved
    read_url_list,  # noqa: F401 moved
)
