"""Judges the pages of a listing: each has its items, says that it has none, or is a bad page."""

from collections.abc import Sequence

from gleanery.extract.listing.extraction import Row
from gleanery.extract.pagination.page_numbers import numberings
from gleanery.fetch.loader import BadPageError, require_ok
from gleanery.html.document import Document
from gleanery.html.page_status import (
    Expected,
    Judgement,
    PageShape,
    SiteHistory,
    Status,
    new_notice,
    says_no_results,
    shape_of,
)
from gleanery.html.page_status.wording import plain
from gleanery.html.text import text_of

_PAGER_WORDS = 2
"""An emptied page may have gained a link back, but no message."""


class ListingJudge:
    """For the pages of one walk, in their order."""

    def __init__(self, *, is_rendered: bool) -> None:
        self._is_rendered = is_rendered
        self._site = SiteHistory()
        self._previous: Document | None = None
        self._previous_size = 0
        self.has_said_no_results = False

    def note(self, document: Document, size: int = 0) -> None:
        """Take in a page that is known to be good, and has `size` items."""
        self._site.add(shape_of(document))
        self._previous, self._previous_size = document, size

    def require_listing(
        self, document: Document, rows: Sequence[Row], url: str, *, is_last: bool = False
    ) -> None:
        """Raise `BadPageError` unless the page has items, or is the listing with none left."""
        known = Expected(url, site=self._site, items=texts_in(rows), is_rendered=self._is_rendered)
        if rows:
            require_ok(document, known)
            if is_last or len(rows) < self._previous_size:
                self._require_no_notice(document, rows, url)
            self._previous, self._previous_size = document, len(rows)
            return
        # Without the history, in which one empty page would be the look-alike of another.
        shape = require_ok(document, Expected(url, is_rendered=self._is_rendered))
        if self._site.pages_have_end_tags and not (shape.has_end_tag or shape.is_fragment):
            require_ok(document, known)
        self.has_said_no_results = says_no_results(document)
        if not (self.has_said_no_results or self._is_previous_page_emptied(shape)):
            heading = next(iter(shape.headings), shape.title)[:60]
            named = f" (it is headed {heading!r})" if heading else ""
            status: Status = "error" if shape.text else "blank"
            reason = f"it has none of the listing's items{named}"
            raise BadPageError(url, Judgement(status, reason))
        self._require_no_notice(document, rows, url)

    def _require_no_notice(self, document: Document, rows: Sequence[Row], url: str) -> None:
        """A list that stops at an error or a login wall has not ended."""
        items = " ".join(text_of(part) for row in rows for part in row.parts)
        if self._previous and (notice := new_notice(document, self._previous, items)):
            raise BadPageError(url, Judgement("error", f"its list stops at {notice!r}"))

    def _is_previous_page_emptied(self, shape: PageShape) -> bool:
        if self._previous is None or not shape.text:
            return False
        before = plain(f"{self._previous.title} {self._previous.tree.root.text}").split()
        words = set(plain(f"{shape.title} {shape.text}").split()).difference(before)
        has_same_heading = shape.headings == () or words.isdisjoint(
            word for word in plain(shape.headings[0]).split() if not word.isdigit()
        )
        new = [word for word in words if not word.isdigit()]
        return has_same_heading and len(new) <= min(_PAGER_WORDS, len(shape.links))


def require_first_page(
    document: Document, rows: Sequence[Row], url: str, *, is_rendered: bool
) -> None:
    """Raise `BadPageError` for a bad page, but not for a challenge that a browser may yet pass."""
    if any(part.is_named_page and part.number <= 1 for part in numberings(url)):
        url = document.url  # sites send /page/1 on to the address without the number
    try:
        require_ok(document, Expected(url, items=texts_in(rows), is_rendered=is_rendered))
    except BadPageError as error:
        may_pass = error.judgement.status == "blocked" and document.has_scripts
        if is_rendered or rows or not may_pass:
            raise


def texts_in(rows: Sequence[Row]) -> set[str]:
    """What the first items display. A heading that is among it is an item's, not the page's."""
    return {str(cell) for row in rows[:5] for cell in row.cells.values()}
