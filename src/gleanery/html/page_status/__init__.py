"""Tells the page that was asked for from what a site sends in its place with status 200."""

from gleanery.html.page_status.history import SiteHistory
from gleanery.html.page_status.judgement import Expected, is_same_address, judge, names_item
from gleanery.html.page_status.shape import PageShape, new_notice, says_no_results, shape_of
from gleanery.html.page_status.status import Judgement, Status

__all__ = [
    "Expected",
    "Judgement",
    "PageShape",
    "SiteHistory",
    "Status",
    "is_same_address",
    "judge",
    "names_item",
    "new_notice",
    "says_no_results",
    "shape_of",
]
