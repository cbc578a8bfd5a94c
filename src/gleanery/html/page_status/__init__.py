"""Tells the page that was asked for from what a site sends in its place with status 200."""

from gleanery.html.page_status.judgement import (
    Expected,
    Judgement,
    SiteHistory,
    is_same_address,
    judge,
    names_item,
)
from gleanery.html.page_status.phrases import Status
from gleanery.html.page_status.shape import (
    PageShape,
    find_new_notice,
    measure_page,
    says_no_results,
)

__all__ = [
    "Expected", "Judgement", "PageShape", "SiteHistory", "Status", "find_new_notice",
    "is_same_address", "judge", "measure_page", "names_item", "says_no_results",
]  # fmt: skip
