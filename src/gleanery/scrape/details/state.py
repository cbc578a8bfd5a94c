"""What the detail phase of a run stores about itself, and the warnings that this gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gleanery.core.errors import UsageError
from gleanery.core.text import counted
from gleanery.core.values.context import Culture, DateOrder
from gleanery.extract.details.plan import MAX_DETAIL_FIELDS, DetailPlan
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field
from gleanery.fetch.execution import Engine
from gleanery.scrape.structure import Model

_MAX_REASONS = 5
_MAX_NAMES = 20
_MAX_STRANGERS = 100


class DetailState(Model):
    """It is stored with each checkpoint. Which items are done, the items themselves tell."""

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
    culture: Culture = Culture()
    evidence: dict[str, dict[str, int]] = {}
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
    filled: dict[str, int] = {}
    unread: dict[str, tuple[int, str]] = {}
    """By field, how many values with digits did not fit its type, and one of them."""
    moved: list[str] = []
    misread: list[str] = []
    left_out: list[str] = []
    """Labels that got no column."""
    strangers: dict[str, tuple[str, list[str]]] = {}
    """By fingerprint, the latest pages that did not name their item: the link, and its items."""
    http_matches: int = 0
    """How many pages were the same by HTTP as through the engine. Negative once one was not."""

    @property
    def failed(self) -> int:
        return sum(count for count, _ in self.failures.values())

    def count_failure(self, url: str, reason: str) -> None:
        if reason not in self.failures and len(self.failures) >= _MAX_REASONS:
            reason = "other reasons"
        count, example = self.failures.get(reason, (0, url))
        self.failures[reason] = (count + 1, example)

    def note_stranger(self, fingerprint: str, url: str, items: list[str]) -> None:
        """`items` are those that have the page as their details, and would lose them."""
        self.strangers.pop(fingerprint, None)
        self.strangers[fingerprint] = (url, items)
        if len(self.strangers) > _MAX_STRANGERS:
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
        lost = self.lost
        shares = {name: round(min(1, n / max(1, self.read)), 3) for name, n in self.filled.items()}
        # Too few pages say little about a field that none of them has.
        fields = (
            f
            if f.name in lost
            else replace(f, share=shares.get(f.name, f.share * (self.read < 10)))
            for f in self.plan.fields
        )
        return replace(self.plan, fields=tuple(fields))

    def failure_report(self) -> str:
        reasons = (
            f"{reason} ({count:,}, such as {url})" if count > 1 else f"{reason} ({url})"
            for reason, (count, url) in self.failures.items()
        )
        pages = counted(self.read + self.failed, "detail page")
        return (
            f"{self.failed:,} of {pages} failed: {'; '.join(reasons)}. "
            "The rows are kept, with the reason in detail_error."
        )

    def column_warnings(self) -> Iterator[str]:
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
            why = (
                "are new since the columns were learned. --relearn adds them"
                if self.earlier_plan
                else f"are beyond the limit of {MAX_DETAIL_FIELDS} detail columns"
            )
            names = ", ".join(self.left_out)
            yield f"Values of the detail pages were left out ({names}): they {why}."


def link_field(fields: Sequence[Field], columns: Sequence[str] | None = None) -> str:
    """The listing's field that leads to each item's page. `columns` are those that are kept."""
    pictures = ("src", f"{JSON_LD_PREFIX}image")
    links = [
        f.name for f in fields if f.type == "url" and f.attribute not in pictures and not f.multiple
    ]
    if Roles.of(fields).link:
        return "link"
    if not links:
        raise UsageError("--details follows each item's link, and this listing's items have none.")
    kept = [name for name in links if columns is None or name in columns]
    if len(kept) != 1:
        raise UsageError(
            "--details follows each item's link, and this listing has no field called link. "
            f"Keep exactly one of {', '.join(links)} with --fields, and that will be followed."
        )
    return kept[0]


def _is_loss(share: float, pages: int) -> bool:
    """Whether chance is too weak a reason for so many pages to lack a field."""
    return share >= 0.7 and (1 - share) ** pages <= 0.01
