"""Extracts entities from a crawl's stored pages: as a phase of the crawl, or as its own job."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import SpendingCapError
from gleanery.core.notices import Notice, StoredNotice
from gleanery.core.settings import Settings
from gleanery.core.text import counted, storable
from gleanery.curate.clusters import lock_entities
from gleanery.curate.entity_queries import count_rows
from gleanery.curate.extraction.known_artists import (
    KNOWN,
    NAMES,
    accepted_names,
    doubtful_names,
    find_known_artists,
    lacks_known_artists,
)
from gleanery.curate.extraction.stored_pages import FEED_ENGINE, GONE, MENTIONS
from gleanery.curate.observations import EntityWriter, Observation, add_origin_to_job, origin_hash
from gleanery.curate.review.entities import apply_rules
from gleanery.curate.type_store import select_types
from gleanery.extract.entities import READER_VERSION
from gleanery.jobs.ai_models import open_model
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import Completion, OnProgress, SimpleProgress
from gleanery.store.schema import discovered_urls, entities, jobs, pages

if TYPE_CHECKING:
    from gleanery.curate.extraction.feeds import CrawlFeeds
    from gleanery.curate.extraction.page_reader import PageEntities, PageReader

KIND = "extract"

_STEP_SECONDS = 2.0
_MODEL_THREADS, _PAGES_PER_QUERY, _MAX_IN_FLIGHT = 4, 200, 8


class ExtractionPlan(BaseModel):
    types: list[str]
    model: str | None = None
    again: bool = False
    """Whether to read pages on which nothing has changed, too."""
    secrets: dict[str, str] | None = None
    """For a crawl with credentials: what to hide in its pages, and what to show in its place."""


class ExtractionState(BaseModel):
    position: int = 0
    """The position, among the crawl's URLs, of the last page that is done."""
    is_second_pass: bool = False
    are_feeds_stored: bool = False
    done: int = 0
    failed: int = 0
    last_error: str | None = None
    is_capped: bool = False
    ungrounded: int = 0
    """Entities that the model gave, and the page does not have."""

    def verdict(self, crawl_id: str) -> Completion:
        warnings: list[str] = []
        if self.failed:
            message = f"Extraction failed on {counted(self.failed, 'page')}. {self.last_error}"
            warnings.append(Notice(message, "extraction_failed", crawl=crawl_id))
        if self.ungrounded:
            warnings.append(
                f"Dropped {counted(self.ungrounded, 'name')} that the model gave and the pages "
                "do not have."
            )
        shortfall = "spending_cap" if self.is_capped else "extraction_failed"
        return Completion(not self.failed, shortfall if self.failed else "extracted", warnings)


class ExtractRequest(BaseModel):
    crawl_id: str
    plan: ExtractionPlan
    notices: list[StoredNotice]
    owner: str | None = None
    """The only user who may see the job, if its crawl is private."""


class ExtractJob(Handler):
    """Extracts from a finished crawl's pages again, with no fetching."""

    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        super().__init__(lease, settings, report)
        self._request = request = ExtractRequest(**lease.job.arguments)
        self._state = ExtractionState(**lease.job.checkpoint or {})
        self._extractor = PageExtractor(
            lease, settings, request.crawl_id, request.plan, self._state
        )

    def advance(self) -> bool:
        is_done = self._extractor.advance(self._report)
        with self._lease.commit() as connection:
            self._extractor.save(connection)
            self._lease.save(connection, self._state.model_dump())
            if is_done:
                complete, reason, warnings = self._state.verdict(self._request.crawl_id)
                notices = self._request.notices
                self._lease.finish(connection, reason, notices + warnings, complete=complete)
        return is_done

    def close(self) -> None:
        self._extractor.close()


def latest_plan(connection: sa.Connection, crawl_id: str) -> ExtractionPlan | None:
    """The plan of the latest extraction job for this crawl, if there was one."""
    query = sa.select(jobs.c.arguments).where(jobs.c.kind == KIND)
    for arguments in connection.scalars(query.order_by(jobs.c.created_at.desc())).all():
        if arguments["crawl_id"] == crawl_id:
            return ExtractionPlan(**arguments["plan"] | {"again": False})
    return None


class _PageTask(NamedTuple):
    page: sa.Row[Any]
    types: list[EntityType]
    future: Future[PageEntities] | None
    """None if no type is due."""
    known_artists: frozenset[str]


class PageExtractor:
    """Reads the pages that are due on a thread pool, and stores the results in crawl order.

    Once all are read, a second pass goes over those that are in doubt about a name, and reads again
    the ones for which another page or an approved artist settles it.
    """

    def __init__(
        self,
        lease: Lease,
        settings: Settings,
        crawl_id: str,
        plan: ExtractionPlan,
        state: ExtractionState,
    ) -> None:
        self._lease, self._settings, self._crawl_id = lease, settings, crawl_id
        self._plan, self._state = plan, state
        known = discovered_urls.c
        # A failed URL has a stored page only if that has gone from the site, or is a feed.
        stored = (
            sa.select(known.position, *pages.c["url_hash", "url", "content_hash", "headers"])
            .add_columns(pages.c.extracted_with)
            .join(pages, pages.c.url_hash == known.page_hash)
            .where(known.job_id == crawl_id, known.status.in_(("fetched", "failed")))
        )
        self._pages = stored.where(pages.c.engine != FEED_ENGINE)
        self._feed_rows = (
            stored.where(pages.c.engine == FEED_ENGINE)
            .add_columns(*pages.c["html", "fetched_at"])
            .order_by(known.priority, known.position)
        )
        self._feeds: CrawlFeeds | None = None
        self._are_pages_read = False
        self._pool = ThreadPoolExecutor(_MODEL_THREADS if plan.model else 1, "gleanery-extractor")
        self._reader: PageReader | None = None
        self._types: list[EntityType] = []
        self._total, self._waiting = 0, self._list_pages(state.position)
        self._in_flight: deque[_PageTask] = deque()
        self._finished: list[_PageTask] = []
        self._known_artists: set[str] | None = None

    def advance(self, report: OnProgress) -> bool:
        """Read until a commit is due. True if nothing is left."""
        reader = self._reader or self._open()
        if self._state.is_second_pass and self._known_artists is None:
            with self._lease.database.read() as connection:
                stamps = connection.scalars(
                    self._pages.with_only_columns(pages.c.extracted_with)
                ).all()
                self._known_artists = find_known_artists(connection, stamps)
        deadline = time.monotonic() + _STEP_SECONDS
        while time.monotonic() < deadline and not self._lease.stop.is_set():
            self._start_more(reader)
            if not self._in_flight:
                if self._state.is_second_pass or self._plan.model:
                    self._are_pages_read = True
                    return True
                if not self._finished:  # the second pass needs all that the first one stores
                    self._state.is_second_pass, self._state.position = True, 0
                    self._waiting = self._list_pages(0)
                return False
            if future := self._in_flight[0].future:
                if not wait([future], 0.1).done:
                    continue
                future.result()  # a page's own failure is in the result; any other error raises
            self._finished.append(self._in_flight.popleft())
            done = min(self._total, self._state.done + len(self._finished))
            report(SimpleProgress(f"Extracted from {counted(done, 'page')}", done / self._total))
        return False

    def save(self, connection: sa.Connection) -> None:
        for task in self._finished:
            origin = origin_hash("page", task.page.url_hash)
            if task.future:
                self._store(connection, task, task.future.result())
            if self._state.is_second_pass:
                _apply_rules_to_origin(connection, origin)
            else:
                self._state.done += 1
            add_origin_to_job(connection, self._crawl_id, origin)
            self._state.position = task.page.position
        self._finished = []
        if self._feeds and self._are_pages_read and not self._state.are_feeds_stored:
            keys = connection.scalars(self._pages.with_only_columns(pages.c.url_hash)).all()
            for error in self._feeds.store(connection, keys):
                self._state.failed, self._state.last_error = self._state.failed + 1, error
            self._state.are_feeds_stored = True

    def close(self) -> None:
        if self._in_flight:
            self._lease.stop.set()  # or a model's calls would be waited for
        self._pool.shutdown(cancel_futures=True)
        if self._reader:
            self._reader.close()

    def _open(self) -> PageReader:
        # The entity reader is slow to import, and most commands have no use for it.
        from gleanery.curate.extraction.page_reader import PageReader

        with self._lease.database.read() as connection:
            self._types = select_types(connection, self._plan.types)
            self._total = count_rows(connection, self._pages)
            feeds = connection.execute(self._feed_rows).all()
        name = self._plan.model
        model = open_model(self._lease, self._settings, name) if name else None
        self._reader = PageReader(self._lease.database, model, self._plan.secrets)
        if feeds:
            from gleanery.curate.extraction.feeds import CrawlFeeds

            self._feeds = CrawlFeeds(self._crawl_id, feeds, self._types, self._reader.redact)
        return self._reader

    def _start_more(self, reader: PageReader) -> None:
        plan = self._plan
        for page in islice(self._waiting, _MAX_IN_FLIGHT - len(self._in_flight)):
            stamps = page.extracted_with or {}
            known = accepted_names(stamps)
            if self._known_artists is None:
                types = [t for t in self._types if plan.again or _is_due(page, t, plan.model)]
            else:
                known |= doubtful_names(stamps) & self._known_artists
                types = [t for t in self._types if lacks_known_artists(stamps, t.name, known)]
            future = self._pool.submit(reader.read, page.url_hash, types, known) if types else None
            self._in_flight.append(_PageTask(page, types, future, known))

    def _list_pages(self, after: int) -> Iterator[sa.Row[Any]]:
        position = discovered_urls.c.position
        query = self._pages.order_by(position).limit(_PAGES_PER_QUERY)
        while True:
            with self._lease.database.read() as connection:
                listed = connection.execute(query.where(position > after)).all()
            if not listed:
                return
            for page in listed:
                if not self._state.is_second_pass or doubtful_names(page.extracted_with or {}):
                    yield page
            after = listed[-1].position

    def _store(self, connection: sa.Connection, task: _PageTask, result: PageEntities) -> None:
        page = task.page
        origin, place = origin_hash("page", page.url_hash), {"content_hash": page.content_hash}
        assert self._reader is not None
        url = self._reader.redact(page.url, page.url)
        stamps = dict(page.extracted_with or {})
        if result.artist_names is not None:
            stamps[NAMES] = {
                kind: sorted(keys) for kind, keys in result.artist_names._asdict().items()
            }
        doubtful = doubtful_names(stamps)
        for entity_type in task.types:
            before = stamps.pop(entity_type.name, {})
            if result.problem and before.get("model"):  # its last reading is the better one
                stamps[entity_type.name] = {
                    n: before[n] for n in ("model", MENTIONS) if n in before
                }
                continue
            observed = [Observation(one, url, place) for one in result.found[entity_type.name]]
            is_whole = result.problem is None
            writer = EntityWriter(self._crawl_id, origin, entity_type)
            lock_entities(connection)
            mentions = before.get(MENTIONS, [])
            for mention in mentions if is_whole else ():
                # If its feed is no longer crawled, the page goes on with the entity.
                if not (self._feeds and mention["origin"] in self._feeds.origins):
                    writer.take_over(connection, mention["origin"], mention["key"])
            matches = writer.match(connection, observed, is_whole)
            if self._feeds:
                matches, fresh = self._feeds.hold_back(connection, entity_type, matches, mentions)
                mentions = fresh if is_whole else fresh or mentions
            elif is_whole:
                mentions = []
            written = writer.write(connection, matches) if matches else []
            # If in doubt, the rules wait for the second pass, which may change what they approve.
            if self._plan.model or not doubtful:
                apply_rules(connection, written)
            if is_whole:
                stamps[entity_type.name] = _make_stamp(page, entity_type, self._plan.model)
                if known := sorted(doubtful & task.known_artists):
                    stamps[entity_type.name][KNOWN] = known
            if mentions:
                stamps.setdefault(entity_type.name, {})[MENTIONS] = mentions
        state, error = self._state, result.problem and storable(str(result.problem))
        state.ungrounded += result.ungrounded
        if error:
            state.failed, state.last_error = state.failed + 1, error
            state.is_capped |= isinstance(result.problem, SpendingCapError)
        is_same = (pages.c.url_hash == page.url_hash) & (pages.c.content_hash == page.content_hash)
        status = "failed" if error else "completed"
        changes = {"extraction_status": status, "extraction_error": error, "extracted_with": stamps}
        connection.execute(pages.update().where(is_same).values(changes))


def _apply_rules_to_origin(connection: sa.Connection, origin: str) -> None:
    lock_entities(connection)
    own = sa.select(entities.c.id).where(entities.c.origin_hash == origin)
    apply_rules(connection, connection.scalars(own).all())


def _make_stamp(page: sa.Row[Any], entity_type: EntityType, model: str | None) -> dict[str, Any]:
    """What a page is read with for one type. It is stored in `pages.extracted_with`."""
    return {
        "content": GONE if GONE in page.headers else page.content_hash,
        "type": entity_type.fingerprint,
        "reader": READER_VERSION,
        "model": model,
    }


def _is_due(page: sa.Row[Any], entity_type: EntityType, model: str | None) -> bool:
    """Whether the page is yet to be read with its present content, type, reader and model."""
    stored = (page.extracted_with or {}).get(entity_type.name, {})
    wanted = _make_stamp(page, entity_type, model)
    if stored.get("model") and not model:  # a model's reading is not replaced by a lesser one
        return any(stored.get(name) != wanted[name] for name in ("content", "type"))
    return any(stored.get(name) != value for name, value in wanted.items())
