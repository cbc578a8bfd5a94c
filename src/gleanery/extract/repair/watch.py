"""Checks each later page of a run cheaply, and reads one that has changed by a plan of its own."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.prices import is_other_price
from gleanery.extract.repair.repair import Outcome, Repair
from gleanery.extract.repair.trials import Sought
from gleanery.html.document import Document

_MAX_FRUITLESS_LOOKS = 20
_MAX_HEADERS = 400


class FirstPage(NamedTuple):
    headers: tuple[str, ...]
    size: int


@dataclass
class Watched:
    rows: list[Row]
    outcome: Outcome | None = None
    """What a closer look found, if the page was repaired or is past repair."""


@dataclass
class Watch:
    """A site may roll a redesign out page by page, or serve some pages from an older cache."""

    plan: ListPlan
    memory: Memory
    context: Context
    needed: Collection[str]
    chosen_by_user: bool
    first: FirstPage

    def __post_init__(self) -> None:
        self._seen = {self.first.headers: self.plan}
        """By a page's table headers, the plan that read the last such page."""
        self._fruitless = 0
        fields = (one for one in self.plan.fields if one.name in self.needed)
        sought = [Sought(one, self.memory, self.context) for one in fields]
        self._steady = [one for one in sought if one.is_steady]
        self._prices = [one for one in sought if one.is_current_price]

    def read(self, document: Document, rows: list[Row], *, is_last: bool) -> Watched:
        """`rows` are what the run's plan read on the page."""
        headers = headers_of(document)
        if plan := self._seen.get(headers):
            known = rows if plan is self.plan else extract(document, plan)
            if self._looks_right(known, is_last=is_last):
                return Watched(known)
            if self._fruitless >= _MAX_FRUITLESS_LOOKS:  # its data is just uneven
                return Watched(rows)
        repair = Repair(
            self.plan, self.memory, self.context, self.needed, chosen_by_user=self.chosen_by_user
        )
        outcome = repair.run(document, lambda: ())
        # Page one has the column, so rows that show nothing like it simply have no value.
        outcome.lost = {n: how for n, how in outcome.lost.items() if n not in outcome.absent}
        if outcome.failed:
            return Watched(rows, outcome)
        if not outcome.redesigned:
            self._seen[headers] = self.plan
            self._fruitless += 1
            return Watched(rows)
        self._seen[headers] = outcome.plan
        return Watched(extract(document, outcome.plan), outcome)

    def _looks_right(self, rows: list[Row], *, is_last: bool) -> bool:
        if not rows or (len(rows) < self.first.size and not is_last):
            return False
        for row in rows:
            for one in self._steady:
                cell = row.cells.get(one.name)
                if cell is None or (isinstance(cell, str) and not one.shape.accepts(cell)):
                    return False
            for one in self._prices:
                node, cell = row.nodes.get(one.name), row.cells.get(one.name)
                if node is not None and isinstance(cell, str) and is_other_price(node, cell):
                    return False
        return True


def headers_of(document: Document) -> tuple[str, ...]:
    if not (document.mentions(b"<th") or document.mentions(b"columnheader")):
        return ()
    cells = document.parser.css(
        "thead th, thead td, tr:not(:has(td)) > th:not(:only-child), [role=columnheader]"
    )
    return tuple(cell.text(strip=True) for cell in cells[:_MAX_HEADERS])
