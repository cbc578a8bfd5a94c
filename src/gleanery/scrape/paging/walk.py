"""What every way of paging has in common: it yields pages, and returns why it stopped."""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gleanery.core.notices import StoredNotice, restate
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.sections import OpenSections
from gleanery.extract.pagination.totals import StatedTotals
from gleanery.html.document import Document
from gleanery.scrape.ending import StopReason
from gleanery.scrape.identity import RowIdentity, digest
from gleanery.scrape.structure import StoredModel

_SIZES_KEPT = 4
_CLEARLY_SHORTER = 0.7


@dataclass(frozen=True)
class ListingPage:
    document: Document
    rows: list[Row]
    is_last: bool = False
    stated: StatedTotals | None = None
    """The totals of a page of data. Those of other pages are in their text."""
    warnings: Sequence[str] = ()


Walk = Generator[ListingPage, None, StopReason]


class WalkPosition(StoredModel):
    """How far a walk has come. The walk changes it before it yields the page concerned."""

    page: int = 0
    next_url: str | None = None
    last_known_page: int = 0
    promised: list[int] = []
    """Later pages that a pager has linked to by number, and not merely as the next."""
    earlier_pages: int = 0
    """How many pages the last good run read."""
    sizes: list[int] = []
    """How many rows each of the last few pages had."""
    lost_link: str | None = None
    """A message on where the link to the next page was missing, though more pages exist."""
    visited: list[str] = []
    """Digests of the addresses and the contents of the pages so far."""
    failures: list[StoredNotice] = []
    had_cookies: bool = False
    next_body: str | None = None
    """For an API, what the request for `next_url` sends."""
    records: int = 0
    """How many records an API has given."""
    is_promised: bool = False
    """Whether its last answer spoke of more."""
    api_failure: StoredNotice | None = None
    """Why the walk went back from a site's own API to its page."""

    def restart(self, url: str) -> None:
        """Forget the pages so far, to walk from that address. The checkpoint holds this object."""
        for name, value in WalkPosition(next_url=url, api_failure=self.api_failure):
            setattr(self, name, value)

    def expect(self, pages: int, page_size: int) -> None:
        """Take the last good run's length as what this one should reach."""
        self.earlier_pages = pages
        if pages > 1 and not self.sizes:
            self.sizes = [page_size, page_size]  # so that a short page one shows as such

    def add_size(self, rows: int) -> None:
        self.sizes = [*self.sizes, rows][-_SIZES_KEPT:]

    def add_failure(self, page: int, error: Exception) -> None:
        self.failures.append(restate(f"Page {page} failed: {error}.", error))

    @property
    def last_page_was_short(self) -> bool:
        """Whether it had fewer rows than the equal pages before it, as a last page does."""
        *before, last = self.sizes or [0]
        if len(set(before)) != 1:
            return False
        return last < before[0] if len(before) > 1 else last < _CLEARLY_SHORTER * before[0]


@dataclass(frozen=True)
class ListSnapshot:
    """A listing's page at one moment."""

    document: Document
    rows: list[Row]
    keys: list[str]
    fresh: list[Row]
    """The rows that the snapshot before it did not have."""

    @cached_property
    def content(self) -> str:
        """Equal for two snapshots with the same items."""
        return digest(sorted(self.keys))

    @property
    def has_hidden_rows(self) -> bool:
        """Whether the page has rows that it does not show, which its pager may only uncover."""
        heads = self.document.tree.elements_of([row.parts[0] for row in self.rows if row.parts])
        return any(head.hidden for head in heads)

    def adds_to(self, before: "ListSnapshot") -> bool:
        """Whether most of the earlier rows are still there, and so were not replaced."""
        return len(self.rows) - len(self.fresh) > len(before.rows) / 2


def read_snapshot(
    document: Document,
    plan: ListPlan,
    keys_before: Sequence[str] = (),
    rows_before: Sequence[Row] = (),
) -> ListSnapshot:
    """With `rows_before`, a row keeps a heading that has scrolled out of the page."""
    rows = extract(document, plan)
    sections = OpenSections({})
    sections.end_page([row.cells for row in rows_before], plan.fields)
    sections.carry_into([row.cells for row in rows], plan.fields)
    keys = RowIdentity(plan.fields).keys(rows)
    known = Counter(keys_before)
    fresh = []
    for row, key in zip(rows, keys, strict=True):
        known[key] -= 1
        if known[key] < 0:
            fresh.append(row)
    return ListSnapshot(document, rows, keys, fresh)
