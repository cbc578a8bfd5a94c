"""The detail phase of a run: follows each stored item's link, and adds what its page says."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.options import Engine
from gleanery.core.records import utc_now
from gleanery.core.text import WORD, clean, fold_key
from gleanery.core.urls import canonical_url, is_web, same_site
from gleanery.core.values.context import Context
from gleanery.datasets.items import (
    EditableItem,
    ItemLink,
    Values,
    amend_items,
    read_items,
    shown_by_link,
    stream_links,
)
from gleanery.extract.details.facts import as_text
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.plan import (
    ERROR,
    MARKDOWN,
    MAX_DETAIL_FIELDS,
    DetailPlan,
    Sample,
    extend_plan,
    learn_plan,
    read_fields,
    read_markdown,
    repair_plan,
    unused_name,
)
from gleanery.extract.listing.plan import Cells, Field
from gleanery.extract.listing.typed_rows import cell_name, convert_row
from gleanery.fetch.errors import BadPageError, FirecrawlAccountError, is_not_found, is_transient
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, PageShape, is_same_address, names_item
from gleanery.scrape.pages import Pages
from gleanery.scrape.run.checkpoint import DetailState
from gleanery.store.database import Database

_SAMPLE_SIZE = 10
"""How many pages the columns are learned from."""
_MATCHES_NEEDED = 3
_BAD_PAGES_RETRIED = 3
_LINKS_READ_AT_ONCE = 100
_MAX_NAMES_LEFT_OUT = 20
_MAX_SAMPLE_ELEMENTS = 300_000
"""The sample is held in memory, so it has fewer pages if they are very large."""
_NO_LINK = "the item has no link to a web page of its own"
_COMMON_PAGE = "it shows the same page as other items' links do"


class DetailLink(NamedTuple):
    url: str
    """Empty for an item with no page of its own."""
    items: list[str]
    """The ids of the items that lead there."""
    listed_on: str


class PendingLinks:
    """The distinct links of the items that have no details yet. Only their hashes are held."""

    def __init__(self, database: Database, dataset_id: str, link_field: str) -> None:
        self._items = partial(stream_links, database, dataset_id, link_field, (MARKDOWN, ERROR))
        self._repeats: defaultdict[int, list[str]] = defaultdict(list)
        seen: set[int] = set()
        spread: list[ItemLink] = []
        stride = 1  # every so many links go into `spread`, which is thinned as it grows
        for item in self._items():
            if (key := _page_key(item)) is None:
                continue
            if key in seen:
                self._repeats[key].append(item.id)
                continue
            if len(seen) % stride == 0:
                spread.append(item)
            if len(spread) > 8 * _SAMPLE_SIZE:
                spread, stride = spread[::2], stride * 2
            seen.add(key)
        self.count = len(seen)
        size = min(_SAMPLE_SIZE, len(spread))
        self._sample = [spread[n * len(spread) // size] for n in range(size)]

    def __iter__(self) -> Iterator[DetailLink]:
        """First a sample from all over the listing, whose neighbours are often too alike."""
        yield from map(self._link, self._sample)
        done = {item.id for item in self._sample}.union(*self._repeats.values())
        yield from (self._link(item) for item in self._items() if item.id not in done)

    def _link(self, item: ItemLink) -> DetailLink:
        if item.link is None or (key := _page_key(item)) is None:
            return DetailLink("", [item.id], item.page_url)
        return DetailLink(item.link, [item.id, *self._repeats.get(key, ())], item.page_url)


def _page_key(item: ItemLink) -> int | None:
    """None for an item that has no page of its own."""
    if item.link is None or not is_web(item.link):
        return None
    page = canonical_url(item.link)
    if is_web(item.page_url) and page == canonical_url(item.page_url):
        return None
    return int.from_bytes(blake2b(page.encode(), digest_size=12).digest())


class DetailFetcher:
    """Gets items' pages, by plain HTTP once that has proved to give what the browser does."""

    def __init__(self, pages: Pages, state: DetailState) -> None:
        self._pages, self._state = pages, state
        self._bad_in_a_row = 0

    @property
    def window(self) -> int:
        """How many pages to have under way, so that none of the recipe's slots stands idle."""
        return 2 * self._pages.fetcher.options.concurrency

    def prefetch(self, urls: Iterable[str]) -> None:
        if not self._is_comparing:
            self._pages.prefetch(urls, self._engine)

    def get(self, link: DetailLink, title: str) -> tuple[DetailPage, PageShape]:
        """Raises `BadPageError` if the site sends something else for the item with that title."""
        url, engine = link.url, self._engine
        expected = Expected(url, title, link.listed_on, is_rendered=engine != "http")

        def load() -> tuple[Document, PageShape]:
            document = self._pages.get(url, engine)
            return document, self._pages.loader.check(document, expected)

        # A site that keeps refusing is not helped by asking for every page thrice.
        attempts = 1 if self._bad_in_a_row >= _BAD_PAGES_RETRIED else None
        try:
            document, shape = self._pages.retry_until_ok(url, load, attempts)
        except BadPageError:
            self._bad_in_a_row += 1
            raise
        self._bad_in_a_row, page = 0, DetailPage(document)
        if self._is_comparing:
            is_same = self._is_same_by_http(url, page)
            self._state.http_matches = self._state.http_matches + 1 if is_same else -1
        return page, shape

    @property
    def _engine(self) -> Engine:
        return "http" if self._state.http_matches >= _MATCHES_NEEDED else self._state.engine

    @property
    def _is_comparing(self) -> bool:
        # One who chooses Firecrawl may want no request to come from their own address.
        return self._engine == "browser" and self._state.http_matches >= 0

    def _is_same_by_http(self, url: str, rendered: DetailPage) -> bool:
        try:
            plain = DetailPage(self._pages.get(url))
        except FetchError:
            return False  # the site serves only browsers
        texts = {leaf.value for leaf in plain.content.leaves}
        has_text = all(leaf.value in texts for leaf in rendered.content.leaves)
        return has_text and all(plain.value(s) == fact.value for s, fact in rendered.facts.items())


class _FetchedPage(NamedTuple):
    link: DetailLink
    sample: Sample
    shape: PageShape
    names_item: bool


class _Details(NamedTuple):
    cells: Cells
    markdown: str | None = None
    error: str | None = None


class DetailPhase:
    """Call `advance` until it is true. Now and then call `store`, and save the state with it."""

    def __init__(
        self, pages: Pages, database: Database, dataset_id: str, state: DetailState
    ) -> None:
        self._database, self._dataset_id, self.state = database, dataset_id, state
        self._fetcher = DetailFetcher(pages, state)
        pending = PendingLinks(database, dataset_id, state.link_field)
        state.total = state.read + state.failed + pending.count
        self._links = iter(pending)
        self._ahead: deque[tuple[DetailLink, Cells]] = deque()
        self._sample: list[_FetchedPage] = []
        self._unnamed: dict[str, str] = {}
        """By address, the fingerprints of the short pages that did not name their item."""
        self._unsaved: dict[str, _Details] = {}
        self._uncounted: list[Cells] = []
        self._stored_as = state.fields if state.read else []

    @property
    def schema(self) -> list[dict[str, Any]]:
        columns = self.state.columns
        names = dict.fromkeys([*(self.state.wanted or columns), ERROR])
        return [columns[name] for name in names if name in columns]

    @property
    def progress(self) -> tuple[int, int]:
        """The pages done, and the pages in all."""
        state = self.state
        return state.read + state.failed + len(self._sample), state.total or 0

    def advance(self) -> bool:
        """Follow one link. True once there are no more."""
        self._look_ahead()
        if not self._ahead:
            self._learn()
            return True
        self._follow(*self._ahead[0])
        self._ahead.popleft()
        return False

    def store(self, connection: sa.Connection) -> None:
        self._count_cells()
        fields, context = self.state.fields, self.state.context(utc_now())
        self._retype(connection)

        def add_details(item: EditableItem) -> EditableItem:
            cells, markdown, error = self._unsaved[item.id]
            item = _type_cells(item, cells, fields, context)
            return item._replace(values=item.values | {MARKDOWN: markdown, ERROR: error})

        amend_items(connection, self._dataset_id, list(self._unsaved), add_details)
        self._unsaved, self._stored_as = {}, fields if self.state.read else []

    def _count_cells(self) -> None:
        self.state.observe(self._uncounted)
        self._uncounted = []

    def _retype(self, connection: sa.Connection) -> None:
        """Read the stored rows again in the columns whose format later pages have changed."""
        before = {field.name: field for field in self._stored_as}
        fields = self.state.fields
        changed = [f for f in fields if cell_name(f) in before and before.get(f.name) != f]
        if not changed:
            return

        def retype(item: EditableItem) -> EditableItem:
            if item.values.get(MARKDOWN) is None:
                return item
            context = self.state.context(item.scraped_at)
            return _type_cells(item, _as_cells(item.shown), changed, context)

        amend_items(connection, self._dataset_id, None, retype)

    def _look_ahead(self) -> None:
        window = self._fetcher.window
        if len(self._ahead) < window and (links := list(islice(self._links, _LINKS_READ_AT_ONCE))):
            with self._database.read() as connection:
                items = read_items(connection, [link.items[0] for link in links])
            listed = {item.id: _as_cells(item.shown) for item in items}
            self._ahead += [(link, listed[link.items[0]]) for link in links]
        self._fetcher.prefetch([link.url for link, _ in islice(self._ahead, window) if link.url])

    def _follow(self, link: DetailLink, listed: Cells) -> None:
        state = self.state
        if not link.url:
            state.unlinked += 1
            self._unsaved[link.items[0]] = _Details({}, error=_NO_LINK)
            return
        title = as_text(listed.get(state.title_field, ""))
        try:
            page, shape = self._fetcher.get(link, title)
        except FetchError as error:
            self._record_fetch_error(link, error)
            return
        sample = Sample(page, {state.link_field: link.url} | listed)
        is_named = names_item(shape._replace(headings=(page.title, *shape.headings)), title)
        fetched = _FetchedPage(link, sample, shape, is_named)
        if is_named:
            state.named += 1
        elif shape.is_short:
            self._unnamed[shape.url] = page.fingerprint
        # A long page that stands in for others shows itself when a second link leads to it.
        if not is_named and self._retract(page.fingerprint, _COMMON_PAGE):
            self._fail(link.url, link.items, _COMMON_PAGE)
        elif state.plan is not None:
            self._read(fetched, state.plan)
        else:
            self._sample.append(fetched)
            size = sum(len(one.sample.page.zones.tree.elements) for one in self._sample)
            if len(self._sample) >= _SAMPLE_SIZE or size > _MAX_SAMPLE_ELEMENTS:
                self._learn()

    def _record_fetch_error(self, link: DetailLink, error: FetchError) -> None:
        if isinstance(error, FirecrawlAccountError):
            self.state.refusal = error.reason
        reason = clean(error.reason)
        is_missed = _may_exist(error) and same_site(link.url, link.listed_on)
        self._fail(link.url, link.items, reason, is_missed=is_missed)
        if isinstance(error, BadPageError):  # pages that passed before may now prove to be like it
            for address in error.judgement.look_alikes:
                if fingerprint := self._unnamed.pop(address, None):
                    self._retract(fingerprint, reason, is_missed=is_missed)

    def _retract(self, fingerprint: str, reason: str, *, is_missed: bool = True) -> bool:
        """Fail the earlier page with this fingerprint that did not name its item, if any."""
        state = self.state
        twins = [one for one in self._sample if one.sample.page.fingerprint == fingerprint]
        if twins and not twins[0].names_item:
            self._sample.remove(twins[0])
            url, items = twins[0].link.url, twins[0].link.items
        elif fingerprint in state.strangers:
            url, items = state.strangers[fingerprint]
            if items:
                state.read -= 1
        else:
            return False
        if items:
            self._fail(url, items, reason, is_missed=is_missed)
        state.add_unnamed_page(fingerprint, url, [])
        return True

    def _why_wrong_page(
        self, fetched: _FetchedPage, plan: DetailPlan, *, is_redirected: bool
    ) -> str | None:
        """Why a page that does not name its item is taken for some other page, if it is."""
        if fetched.names_item:
            return None
        state, shape = self.state, fetched.shape
        others_name_items = state.named >= max(2, state.read / 2)
        lacks_fields = _lacks_usual_fields(read_fields(fetched.sample.page, plan), plan)
        if is_redirected and others_name_items and not _keeps_id(fetched.link.url, shape):
            return "it redirects to a page that does not name the item"
        if is_redirected and lacks_fields:
            return "it redirects to a page of another kind"
        title = fold_key(as_text(fetched.sample.listed.get(state.title_field, "")))
        is_bare = shape.is_short and not shape.has_data and title not in fold_key(shape.text)
        if is_bare and others_name_items and lacks_fields:
            return "it shows neither the item's title nor its fields"
        return None

    def _fail(self, url: str, items: list[str], reason: str, *, is_missed: bool = True) -> None:
        self.state.count_failure(url, reason, is_missed=is_missed)
        self._unsaved |= dict.fromkeys(items, _Details({}, error=reason))

    def _learn(self) -> None:
        """Learn the columns from the sample, or repair the last run's, and read the sample."""
        state, sample = self.state, self._sample
        if not sample:
            return
        # One page of another kind would make every constant of the site look like a field.
        named = [fetched for fetched in sample if fetched.names_item]
        in_place = [p for p in sample if p.names_item or _keeps_id(p.link.url, p.shape)]
        chosen = named if len(named) * 2 > len(sample) else in_place or sample
        state.culture = chosen[0].sample.page.document.culture
        context = state.context(utc_now())
        if state.earlier_plan is None:
            state.plan = learn_plan([fetched.sample for fetched in chosen], state.listing, context)
        else:
            pages = [fetched.sample.page for fetched in chosen]
            plan, state.moved, state.misread = repair_plan(
                state.earlier_plan, pages, self._earlier_cells(chosen), context
            )
            state.plan = _rename_clashes(plan, state.listing)
        self._sample = []
        for fetched in sample:
            self._read(fetched, state.plan)
        self._require_wanted()

    def _require_wanted(self) -> None:
        """A misspelt field must show after the sample, and not after every page."""
        self._count_cells()
        known = [*self.state.listing, *self.state.columns]
        if missing := [name for name in self.state.wanted or () if name not in known]:
            raise UsageError(
                f"Neither the listing nor its detail pages have a field {missing[0]!r}. "
                f"There are: {', '.join(known)}."
            )

    def _earlier_cells(self, sample: list[_FetchedPage]) -> list[Cells]:
        state, urls = self.state, [fetched.link.url for fetched in sample]
        shown: dict[str, Values] = {}
        if state.earlier_dataset_id:
            with self._database.read() as connection:
                shown = shown_by_link(connection, state.earlier_dataset_id, state.link_field, urls)
        return [_as_cells(shown.get(url, {})) for url in urls]

    def _read(self, fetched: _FetchedPage, plan: DetailPlan) -> None:
        state, page, url = self.state, fetched.sample.page, fetched.link.url
        is_doubtful = not fetched.names_item and not is_same_address(page.document.url, url)
        if why := self._why_wrong_page(fetched, plan, is_redirected=is_doubtful):
            state.add_unnamed_page(page.fingerprint, url, [])
            self._fail(url, fetched.link.items, why)
            return
        if not is_doubtful:
            room = 0 if state.earlier_plan else MAX_DETAIL_FIELDS - len(plan.fields)
            plan, left_out = extend_plan(plan, fetched.sample, state.listing, room)
            state.plan = plan
            state.left_out = list(dict.fromkeys([*state.left_out, *left_out]))[:_MAX_NAMES_LEFT_OUT]
        cells = {n: cell for n, cell in read_fields(page, plan).items() if n not in state.misread}
        state.read += 1
        if not fetched.names_item:
            state.add_unnamed_page(page.fingerprint, url, fetched.link.items)
        self._uncounted.append(cells)
        self._unsaved |= dict.fromkeys(
            fetched.link.items, _Details(cells, read_markdown(page, plan))
        )


def _keeps_id(asked: str, landed: PageShape) -> bool:
    """Whether a redirect kept the end of the address, as one to the item's own page does."""
    last = WORD.findall(asked)[-2:]
    own = [word for word in last if word not in ("html", "htm", "php", "aspx")][-1:]
    return set(own) <= set(WORD.findall(landed.url.split("/", 3)[-1]))


def _may_exist(error: FetchError) -> bool:
    """False for a page that is gone, is no web page, or is one that Gleanery may not ask for."""
    if error.status is not None:
        return error.status >= 400 and not is_not_found(error)
    return is_transient(error)


def _as_cells(shown: Values) -> Cells:
    """A stored item's values as texts. A user's default may be a number."""
    return {
        name: [str(one) for one in value] if isinstance(value, list) else str(value)
        for name, value in shown.items()
        if value is not None
    }


def _lacks_usual_fields(cells: Cells, plan: DetailPlan) -> bool:
    usual = [field.name for field in plan.fields if field.share >= 0.8]
    return len(usual) > 1 and sum(name in cells for name in usual) * 3 <= len(usual)


def _rename_clashes(plan: DetailPlan, listing: list[str]) -> DetailPlan:
    """The plan with a new name for any field whose own the listing has since taken."""
    fields = list(plan.fields)
    for at, field in enumerate(fields):
        if field.name in listing:
            name = unused_name(field.name, listing, [other.name for other in fields])
            fields[at] = replace(field, name=name)
    return replace(plan, fields=tuple(fields))


def _type_cells(
    item: EditableItem, cells: Cells, fields: Sequence[Field], context: Context
) -> EditableItem:
    """The item with these fields typed from the cells, and the wording that typing changed."""
    typed = convert_row(cells, fields, context)
    displayed = {name: cell for name, cell in item.displayed.items() if name not in typed}
    for field in fields:
        cell = cells.get(field.name)
        if cell_name(field) == field.name and cell != typed[field.name]:
            displayed[field.name] = cell
    return item._replace(values=item.values | typed, displayed=displayed)
