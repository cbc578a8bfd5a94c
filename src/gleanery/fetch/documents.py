"""Moved."""

from gleanery.fetch.loader import render_page as rendered  # noqa: F401 moved
from gleanery.fetch.response import is_page  # noqa: F401 moved
from gleanery.fetch.response import parse_html as parsed  # noqa: F401 moved
from gleanery.fetch.response import parse_page as page_of  # noqa: F401 moved
# mypy: implicit-reexport
