"""Moved."""

from gleanery.html.sections import find_main_heading as find_main_heading
from gleanery.html.sections import outbound_url as outbound_url
from gleanery.html.sections import section_under as section_under
