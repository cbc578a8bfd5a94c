"""What every way of paging yields: visits, and then an ending."""

import hashlib
import json
from collections.abc import Generator
from dataclasses import dataclass

from gleanery.extract.listing.extraction import Row
from gleanery.html.document import Document
from gleanery.scrape.structure import Model

_SIZES_KEPT = 4


@dataclass(frozen=True)
class Ending:
    """Why a run stopped. `message` is for the user, where the reason alone says too little."""

    reason: str
    complete: bool = True
    message: str = ""


class Position(Model):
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
    """Says where the link to the next page was missing, though there was one."""
    visited: list[str] = []
    """Digests of the addresses and the contents of the pages so far."""
    failures: list[str] = []
    had_cookies: bool = False

    def note_size(self, rows: int) -> None:
        self.sizes = [*self.sizes, rows][-_SIZES_KEPT:]

    @property
    def last_page_was_short(self) -> bool:
        """Whether it had fewer rows than the equal pages before it, as a last page does."""
        *before, last = self.sizes or [0]
        if len(set(before)) != 1:
            return False
        return last < before[0] if len(before) > 1 else last < 0.7 * before[0]


@dataclass(frozen=True)
class Visit:
    document: Document
    rows: list[Row]
    is_last: bool = False


Walk = Generator[Visit, None, Ending]


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).hexdigest()
