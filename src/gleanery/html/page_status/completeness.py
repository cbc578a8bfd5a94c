"""Moved."""

from gleanery.html.page_status.shape import find_sign_of_scripts as find_sign_of_scripts
from gleanery.html.page_status.shape import has_end_tag as has_end_tag
from gleanery.html.page_status.shape import stops_midway as stops_midway
