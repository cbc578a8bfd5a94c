"""Moved."""

from gleanery.html.headings import find_main_heading as main_heading  # noqa: F401 moved
from gleanery.html.headings import outbound_url as leads_away  # noqa: F401 moved
from gleanery.html.headings import section_under as under  # noqa: F401 moved
from gleanery.html.tree import is_small  # noqa: F401 moved
