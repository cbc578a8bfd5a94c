"""What the detail phase stores about itself: its columns, its counts, and their warnings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from gleanery.core.notices import Notice
from gleanery.core.options import Engine
from gleanery.core.records import utc_now
from gleanery.core.text import counted
from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context, DateOrder
from gleanery.extract.details.plan import ERROR, MARKDOWN, MAX_DETAIL_FIELDS, DetailPlan
from gleanery.extract.listing.plan import Cells, Field
from gleanery.extract.listing.typed_rows import decide_formats, gather_evidence
from gleanery.scrape.run.item_pipeline import ColumnStats, describe_column

_MAX_REASONS = 5
_MAX_NAMES = 20
_MAX_UNNAMED_PAGES = 100
_IDENTIFIER = re.compile(
    r"^detail_title$|(?:^|_)(?:gtin|mpn|issn|doi|identifier|id|accession|reference|ref|model)(?:$|_)"
    r"|.(?:_number|_no|nummer|_nr)$"
)
"""Names of columns that stay text, however like numbers their values look."""


class DetailState(ColumnStats):
    """Which items are done is not kept here: those have their details in the dataset."""

    link_field: str
    title_field: str = "title"
    listing: list[str]
    """The names of the listing's columns, none of which is ever written."""
    wanted: list[str] | None = None
    """The detail columns that the user named, if they named any."""
    engine: Engine = "http"
    date_order: DateOrder | None = None
    earlier_plan: DetailPlan | None = None
    """The last run's. With it, the columns are that run's."""
    earlier_dataset_id: str | None = None

    plan: DetailPlan | None = None
    """None until the sample has been read."""
    total: int | None = None
    """How many distinct pages the items link to."""
    read: int = 0
    failures: dict[str, tuple[int, str]] = {}
    """By reason, how many pages failed, and one of them."""
    missed: int = 0
    """How many of the failed pages are the listing's site's own, and may well exist."""
    named: int = 0
    """How many pages had their item's title."""
    unlinked: int = 0
    refusal: str | None = None
    """Why the engine stopped serving pages at all."""
    moved: list[str] = []
    """The columns that a repair found in another place."""
    misread: list[str] = []
    """The columns whose place now holds something else, and that are left empty."""
    left_out: list[str] = []
    """Labels that got no column."""
    strangers: dict[str, tuple[str, list[str]]] = {}
    """By fingerprint, the latest pages that did not name their item: the link, and its items."""
    http_matches: int = 0
    """How many pages were the same by HTTP as through the engine. Negative once one was not."""

    @property
    def failed(self) -> int:
        return sum(count for count, _ in self.failures.values())

    @property
    def fields(self) -> list[Field]:
        """The plan's fields, and a currency after each price."""
        plan = self.plan or self.earlier_plan
        planned = [field.as_field() for field in plan.fields] if plan else []
        fields = decide_formats(planned, {}, self.context(utc_now()))
        return [field for field in fields if field.name not in self.listing]

    @property
    def columns(self) -> dict[str, dict[str, Any]]:
        """By name, the schema entry of each column that the detail pages can add."""
        markdown, error = ({"name": name, "type": "string"} for name in (MARKDOWN, ERROR))
        columns = [markdown, *map(describe_column, self.fields), error]
        return {column["name"]: column | {"detail": True} for column in columns}

    def context(self, now: datetime) -> Context:
        return Context(self.culture, now, self.date_order)

    def observe(self, rows: Sequence[Cells], now: datetime) -> None:
        """Count these pages' cells, and decide each column's format anew."""
        if self.plan is None or not rows:
            return
        context = self.context(now)
        planned = [field.as_field() for field in self.plan.fields]
        evidence = {name: ColumnEvidence(counts) for name, counts in self.evidence.items()}
        gather_evidence(evidence, planned, rows, context)
        self.evidence = {name: dict(+counts) for name, counts in evidence.items()}
        identifiers = [f.name for f in planned if _IDENTIFIER.search(f.name) and f.type != "url"]
        planned = [replace(f, type="string") if f.name in identifiers else f for f in planned]
        typed = {f.name: f for f in decide_formats(planned, evidence, context, identifiers)}
        fields = tuple(replace(f, format=typed[f.name].format) for f in self.plan.fields)
        self.plan = replace(self.plan, fields=fields)
        for cells in rows:
            for name, cell in cells.items():
                self.filled[name] = self.filled.get(name, 0) + 1
                if isinstance(cell, str) and typed[name].convert(cell, context) is None:
                    self.count_unread(name, cell)

    def count_failure(self, url: str, reason: str) -> None:
        if reason not in self.failures and len(self.failures) >= _MAX_REASONS:
            reason = "other reasons"
        count, example = self.failures.get(reason, (0, url))
        self.failures[reason] = (count + 1, example)

    def add_unnamed_page(self, fingerprint: str, url: str, items: list[str]) -> None:
        """`items` are those that have the page as their details, and would lose them."""
        self.strangers.pop(fingerprint, None)
        self.strangers[fingerprint] = (url, items)
        if len(self.strangers) > _MAX_UNNAMED_PAGES:
            del self.strangers[next(iter(self.strangers))]

    def leave_out(self, names: Sequence[str]) -> None:
        self.left_out = list(dict.fromkeys([*self.left_out, *names]))[:_MAX_NAMES]

    @property
    def lost(self) -> list[str]:
        """The columns that were full in the last run, and that no page now has."""
        fields = self.plan.fields if self.plan and self.earlier_plan and self.read else ()
        return [
            field.name
            for field in fields
            if self.wanted is None or field.name in self.wanted
            if field.name in self.misread
            or (not self.filled.get(field.name) and _is_loss(field.share, self.read))
        ]

    def final_plan(self) -> DetailPlan | None:
        """The plan to store, with how full each column was. A lost one stays expected."""
        if self.plan is None:
            return self.earlier_plan
        lost, fields = self.lost, []
        for field in self.plan.fields:
            filled = self.filled.get(field.name, 0)
            # Too few pages say little about a field that none of them has.
            keeps_share = field.name in lost or (not filled and self.read < 10)
            share = round(min(1, filled / max(1, self.read)), 3)
            fields.append(field if keeps_share else replace(field, share=share))
        return replace(self.plan, fields=tuple(fields))

    def warnings(self) -> list[str]:
        warnings = [
            f"The detail column {name} was full in the last run, and the pages no longer have it."
            for name in self.lost
        ]
        if self.failed:
            warnings.append(self._describe_failures())
        if self.unlinked:
            warnings.append(f"{counted(self.unlinked, 'item')} had no link to a detail page.")
        warnings += self._describe_column_changes()
        for field in self.fields:
            warnings += self.typing_doubts(field, self.date_order)
        return warnings

    def _describe_failures(self) -> str:
        reasons = (
            f"{reason} ({count:,}, such as {url})" if count > 1 else f"{reason} ({url})"
            for reason, (count, url) in self.failures.items()
        )
        pages = counted(self.read + self.failed, "detail page")
        return (
            f"{self.failed:,} of {pages} failed: {'; '.join(reasons)}. "
            "The rows are kept, with the reason in detail_error."
        )

    def _describe_column_changes(self) -> Iterator[str]:
        fields, lost = self.plan.fields if self.plan else (), self.lost
        for field in fields:
            name, filled = field.name, self.filled.get(field.name, 0)
            if name in self.moved:
                yield f"The detail pages have changed: {name} is now read from {field.sources[0]}."
            expected = field.share * self.read
            is_thinner = filled * 2 < expected and (expected >= 3 or field.share >= 0.5)
            if self.earlier_plan and is_thinner and name not in lost:
                yield (
                    f"{name} is on {filled:,} of {counted(self.read, 'detail page')}, "
                    f"and was on {field.share:.0%} of them in the last run."
                )
        if self.left_out:
            left_out = f"Values of the detail pages were left out ({', '.join(self.left_out)})"
            if self.earlier_plan:
                message = f"{left_out}: they are new since the columns were learned."
                yield Notice(message, "new_detail_labels")
            else:
                limit = f"the limit of {MAX_DETAIL_FIELDS} detail columns"
                yield f"{left_out}: they are beyond {limit}."


def _is_loss(share: float, pages: int) -> bool:
    """Whether chance is too weak a reason for so many pages to lack a field."""
    return share >= 0.7 and (1 - share) ** pages <= 0.01
