"""Moved."""

from gleanery.core.urls.in_text import URL_IN_TEXT as WRITTEN_URL  # noqa: F401 moved
from gleanery.core.urls.in_text import find_urls as written_addresses  # noqa: F401 moved
from gleanery.core.urls.in_text import identifier_url as numbered_address  # noqa: F401 moved
from gleanery.core.urls.in_text import without_punctuation  # noqa: F401 moved
