"""The second phase of a scrape: follows each stored item's link, and adds what its page says."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.records import utc_now
from gleanery.core.text import WORD, clean, counted, folded
from gleanery.core.urls import same_site
from gleanery.datasets.amending import Amendable, amend_items, read_items, shown_by_link
from gleanery.datasets.items import Values
from gleanery.extract.details.facts import as_text
from gleanery.extract.details.growth import grown
from gleanery.extract.details.learning import Sample, free_name, learn_plan
from gleanery.extract.details.plan import (
    ERROR,
    MARKDOWN,
    MAX_DETAIL_FIELDS,
    DetailPlan,
    read_fields,
    read_markdown,
)
from gleanery.extract.details.repair import repaired
from gleanery.extract.listing.plan import Cells
from gleanery.extract.listing.typed import cell_name
from gleanery.fetch.firecrawl_reply import AccountError
from gleanery.fetch.http import TransientError
from gleanery.fetch.loader import BadPageError
from gleanery.html.page_status import PageShape, is_same_address, names_item
from gleanery.scrape.details.columns import DetailColumns, with_cells
from gleanery.scrape.details.fetching import DetailFetcher
from gleanery.scrape.details.links import SAMPLE_SIZE, Link, PendingLinks
from gleanery.scrape.details.state import DetailState
from gleanery.scrape.pages import Pages
from gleanery.store.database import Database

STEP_SECONDS = 2.0
STEP_PAGES = 100
_SAMPLE_ELEMENTS = 300_000
_NO_LINK = "the item has no link to a web page of its own"
_COMMON_PAGE = "it shows the same page as other items' links do"


class _Visit(NamedTuple):
    link: Link
    sample: Sample
    shape: PageShape
    names_item: bool


class _Outcome(NamedTuple):
    cells: Cells
    markdown: str | None = None
    error: str | None = None


class DetailPass:
    """Call `advance` and then `store` until `advance` is true, saving the state with each store."""

    def __init__(
        self, pages: Pages, database: Database, dataset_id: str, state: DetailState
    ) -> None:
        self._database, self._dataset_id, self._state = database, dataset_id, state
        self._fetcher = DetailFetcher(pages, state)
        self._columns = DetailColumns(state)
        self._links: Iterator[Link] | None = None
        self._ahead: deque[tuple[Link, Cells]] = deque()
        self._sample: list[_Visit] = []
        self._unnamed: dict[str, str] = {}
        """By address, the fingerprints of the short pages that did not name their item."""
        self._unsaved: dict[str, _Outcome] = {}
        self._untallied: list[Cells] = []
        self._stored_as = self._columns.fields if state.read else []

    @property
    def schema(self) -> list[dict[str, Any]]:
        found = {field["name"]: field for field in self._columns.schema}
        names = dict.fromkeys([*(self._state.wanted or found), ERROR])
        return [found[name] for name in names if name in found]

    @property
    def plan(self) -> DetailPlan | None:
        """What to keep with the recipe after a complete run."""
        return self._state.final_plan()

    @property
    def failures(self) -> int:
        return self._state.failed

    @property
    def progress(self) -> tuple[int, int]:
        """The pages done, and the pages in all."""
        state = self._state
        return state.read + state.failed + len(self._sample), state.total or 0

    @property
    def is_incomplete(self) -> bool:
        """Whether a page that exists was missed, most are gone, or the engine refused to go on."""
        state = self._state
        is_empty = not state.read and bool(state.unlinked)
        return bool(state.refusal or state.missed) or is_empty or state.failed > state.read

    @property
    def lost(self) -> list[str]:
        return self._state.lost

    @property
    def warnings(self) -> list[str]:
        state = self._state
        warnings = [
            f"The detail column {name} was full in the last run, and the pages no longer have it."
            for name in self.lost
        ]
        if state.failed:
            warnings.append(state.failure_report())
        if state.unlinked:
            warnings.append(f"{counted(state.unlinked, 'item')} had no link to a detail page.")
        return [*warnings, *state.column_warnings(), *self._columns.doubts()]

    def advance(self) -> bool:
        """Fetch and read for a while. What was read can be stored even if this is interrupted."""
        deadline = time.monotonic() + STEP_SECONDS
        try:
            for _ in range(STEP_PAGES):
                self._look_ahead()
                if not self._ahead:
                    self._learn()
                    return True
                self._follow(*self._ahead[0])
                self._ahead.popleft()
                if time.monotonic() > deadline:
                    break
            return False
        finally:
            self._columns.observe(self._untallied, utc_now())
            self._untallied = []

    def store(self, connection: sa.Connection) -> None:
        fields, context = self._columns.fields, self._columns.context(utc_now())
        self._retype(connection)

        def with_details(item: Amendable) -> Amendable:
            cells, markdown, error = self._unsaved[item.id]
            item = with_cells(item, cells, fields, context)
            return item._replace(values=item.values | {MARKDOWN: markdown, ERROR: error})

        amend_items(connection, self._dataset_id, list(self._unsaved), with_details)
        self._unsaved, self._stored_as = {}, fields if self._state.read else []

    def _retype(self, connection: sa.Connection) -> None:
        """Read the stored rows again in the columns whose format later pages have changed."""
        before = {field.name: field for field in self._stored_as}
        fields = self._columns.fields
        changed = [f for f in fields if cell_name(f) in before and before.get(f.name) != f]
        if not changed:
            return

        def retyped(item: Amendable) -> Amendable:
            if item.values.get(MARKDOWN) is None:
                return item
            context = self._columns.context(item.scraped_at)
            return with_cells(item, _cells(item.shown), changed, context)

        amend_items(connection, self._dataset_id, None, retyped)

    def _look_ahead(self) -> None:
        state, window = self._state, self._fetcher.window
        if self._links is None:
            pending = PendingLinks(self._database, self._dataset_id, state.link_field)
            state.total = state.read + state.failed + pending.count
            self._links = iter(pending)
        if len(self._ahead) < window and (links := list(islice(self._links, STEP_PAGES))):
            with self._database.read() as connection:
                items = read_items(connection, [link.items[0] for link in links])
            listed = {item.id: _cells(item.shown) for item in items}
            self._ahead += [(link, listed[link.items[0]]) for link in links]
        self._fetcher.prefetch([link.url for link, _ in islice(self._ahead, window) if link.url])

    def _follow(self, link: Link, listed: Cells) -> None:
        state = self._state
        if link.url is None:
            state.unlinked += 1
            self._unsaved[link.items[0]] = _Outcome({}, error=_NO_LINK)
            return
        title = as_text(listed.get(state.title_field, ""))
        try:
            page, shape = self._fetcher.get(link.url, title, link.listed_on)
        except FetchError as error:
            if isinstance(error, AccountError):
                state.refusal = error.reason
            is_missed = _may_exist(error) and same_site(link.url, link.listed_on)
            self._fail(link.url, link.items, clean(error.reason), is_missed=is_missed)
            for address in error.judgement.look_alikes if isinstance(error, BadPageError) else ():
                if fingerprint := self._unnamed.pop(address, None):
                    self._retract(fingerprint, clean(error.reason), is_missed=is_missed)
            return
        sample = Sample(page, {state.link_field: link.url} | listed)
        is_named = names_item(shape._replace(headings=(page.title, *shape.headings)), title)
        visit = _Visit(link, sample, shape, is_named)
        state.named += is_named
        if not is_named and shape.is_short:
            self._unnamed[shape.url] = page.fingerprint
        # A long page that stands in for others shows itself when a second link leads to it.
        if not is_named and self._retract(page.fingerprint, _COMMON_PAGE):
            self._fail(link.url, link.items, _COMMON_PAGE)
        elif state.plan is not None:
            self._read(visit, state.plan)
        else:
            self._sample.append(visit)
            size = sum(len(one.sample.page.zones.tree.elements) for one in self._sample)
            if len(self._sample) >= SAMPLE_SIZE or size > _SAMPLE_ELEMENTS:
                self._learn()

    def _retract(self, fingerprint: str, reason: str, *, is_missed: bool = True) -> bool:
        """Fail the earlier page that says this and does not name its item. False if none does."""
        state = self._state
        twins = [one for one in self._sample if one.sample.page.fingerprint == fingerprint]
        if twins and not twins[0].names_item:
            self._sample.remove(twins[0])
            url, items = twins[0].link.url or "", twins[0].link.items
        elif fingerprint in state.strangers:
            url, items = state.strangers[fingerprint]
            state.read -= bool(items)
        else:
            return False
        if items:
            self._fail(url, items, reason, is_missed=is_missed)
        state.note_stranger(fingerprint, url, [])
        return True

    @property
    def _pages_name_items(self) -> bool:
        return self._state.named >= max(2, self._state.read / 2)

    def _is_notice(self, visit: _Visit, plan: DetailPlan) -> bool:
        """Whether a short page lacks the title and the fields that the other items' pages have."""
        state = self._state
        if visit.names_item or not visit.shape.is_short or visit.shape.has_data:
            return False
        title = folded(as_text(visit.sample.listed.get(state.title_field, "")))
        if not self._pages_name_items or title in folded(visit.shape.text):
            return False
        return _is_foreign(read_fields(visit.sample.page, plan), plan)

    def _fail(self, url: str, items: list[str], reason: str, *, is_missed: bool = True) -> None:
        self._state.count_failure(url, reason)
        self._state.missed += is_missed
        self._unsaved |= dict.fromkeys(items, _Outcome({}, error=reason))

    def _learn(self) -> None:
        state, visits = self._state, self._sample
        if not visits:
            return
        # One stranger would make every constant of the site look like a field.
        named = [visit for visit in visits if visit.names_item]
        in_place = [v for v in visits if v.names_item or _keeps_id(v.link.url or "", v.shape)]
        chosen = named if len(named) * 2 > len(visits) else in_place or visits
        state.culture = chosen[0].sample.page.document.culture
        context = self._columns.context(utc_now())
        if state.earlier_plan is None:
            state.plan = learn_plan([visit.sample for visit in chosen], state.listing, context)
        else:
            pages = [visit.sample.page for visit in chosen]
            plan, state.moved, state.misread = repaired(
                state.earlier_plan, pages, self._earlier_cells(chosen), context
            )
            state.plan = _clear_of(plan, state.listing)
        self._sample = []
        for visit in visits:
            self._read(visit, state.plan)
        self._require_wanted()

    def _require_wanted(self) -> None:
        """A misspelt field must show after the sample, and not after every page."""
        self._columns.observe(self._untallied, utc_now())
        self._untallied = []
        known = [*self._state.listing, *(field["name"] for field in self._columns.schema)]
        if missing := [name for name in self._state.wanted or () if name not in known]:
            raise UsageError(
                f"Neither the listing nor its detail pages have a field {missing[0]!r}. "
                f"There are: {', '.join(known)}."
            )

    def _earlier_cells(self, visits: list[_Visit]) -> list[Cells]:
        state, urls = self._state, [visit.link.url or "" for visit in visits]
        shown: dict[str, Values] = {}
        if state.earlier_dataset_id:
            with self._database.read() as connection:
                shown = shown_by_link(connection, state.earlier_dataset_id, state.link_field, urls)
        return [_cells(shown.get(url, {})) for url in urls]

    def _read(self, visit: _Visit, plan: DetailPlan) -> None:
        state, page, url = self._state, visit.sample.page, visit.link.url or ""
        is_doubtful = not visit.names_item and not is_same_address(page.document.url, url)
        is_other_item = is_doubtful and self._pages_name_items and not _keeps_id(url, visit.shape)
        if is_other_item or (is_doubtful and _is_foreign(read_fields(page, plan), plan)):
            state.note_stranger(page.fingerprint, url, [])
            other = "that does not name the item" if is_other_item else "of another kind"
            self._fail(url, visit.link.items, f"it redirects to a page {other}")
            return
        if self._is_notice(visit, plan):
            state.note_stranger(page.fingerprint, url, [])
            self._fail(url, visit.link.items, "it shows neither the item's title nor its fields")
            return
        if not is_doubtful:
            room = 0 if state.earlier_plan else MAX_DETAIL_FIELDS - len(plan.fields)
            plan, left_out = grown(plan, visit.sample, state.listing, room)
            state.plan = plan
            state.leave_out(left_out)
        cells = {n: cell for n, cell in read_fields(page, plan).items() if n not in state.misread}
        state.read += 1
        if not visit.names_item:
            state.note_stranger(page.fingerprint, url, visit.link.items)
        self._untallied.append(cells)
        self._unsaved |= dict.fromkeys(visit.link.items, _Outcome(cells, read_markdown(page, plan)))


def _keeps_id(asked: str, landed: PageShape) -> bool:
    """Whether a redirect kept the end of the address, as one to the item's own page does."""
    last = WORD.findall(asked)[-2:]
    own = [word for word in last if word not in ("html", "htm", "php", "aspx")][-1:]
    return set(own) <= set(WORD.findall(landed.url.split("/", 3)[-1]))


def _may_exist(error: FetchError) -> bool:
    """False for a page that is gone, is no web page, or is one that Gleanery may not ask for."""
    if error.status is not None:
        return error.status >= 400 and error.status not in (404, 410)
    return isinstance(error, TransientError) or isinstance(error.__cause__, TransientError)


def _cells(shown: Values) -> Cells:
    """A stored item's values as texts. A user's default may be a number."""
    return {
        name: [str(one) for one in value] if isinstance(value, list) else str(value)
        for name, value in shown.items()
        if value is not None
    }


def _is_foreign(cells: Cells, plan: DetailPlan) -> bool:
    usual = [field.name for field in plan.fields if field.share >= 0.8]
    return len(usual) > 1 and sum(name in cells for name in usual) * 3 <= len(usual)


def _clear_of(plan: DetailPlan, listing: list[str]) -> DetailPlan:
    """The plan with a new name for any field whose own the listing has since taken."""
    fields = list(plan.fields)
    for at, field in enumerate(fields):
        if field.name in listing:
            name = free_name(field.name, listing, [other.name for other in fields])
            fields[at] = replace(field, name=name)
    return replace(plan, fields=tuple(fields))
