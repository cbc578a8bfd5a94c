"""The verbs that make a reading list from hub pages."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

import sqlalchemy as sa

from gleanery.collect import adding, listing, publishing, request
from gleanery.collect.outcome import Collection, collection_of
from gleanery.collect.state import as_text, ask_to_rescore, now, read_state, take_turn
from gleanery.collect.status import notices_of_topic, status_of
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT, check_count
from gleanery.core.notices import Notice
from gleanery.core.paths import expand_path
from gleanery.core.records import ResultPage, check_window, take_page
from gleanery.core.settings import Settings
from gleanery.core.text import clean
from gleanery.fetch.execution import build_execution
from gleanery.fetch.options import checked_proxy
from gleanery.files.table import Column, Table
from gleanery.files.taxonomy import read_taxonomy, taxonomy_in
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import chosen_model, model_usage
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.runner import Handler
from gleanery.jobs.store import Job, add_job
from gleanery.matching.relevance.categories import Category
from gleanery.matching.relevance.scorer import checked_topic
from gleanery.workspace.base import Json
from gleanery.workspace.jobs import JobKind, Jobs

Given = str | Path | IO[Any]


class Collecting(Jobs):
    def add(
        self, urls: Given | Iterable[Given], *, phase: str = "collect", source: str | None = None
    ) -> Json:
        """Add hub pages, or with `phase="classify"` links for the reading list itself.

        Each thing given is a URL, or a list as a path or an open file. `source` labels them.
        """
        known = request.checked_phase(phase)
        offer = adding.offer_of(_each(urls), known, is_local=self._is_local)
        with self._database.write() as connection:
            added, existing = adding.add(
                connection, offer, known, _checked_label(source), granted=self._is_local
            )
            if known == "classify" and offer.resources:
                publishing.republish(connection, self._user)
        facts = {"phase": known, "added": added, "existing": existing}
        return facts | {"invalid": offer.invalid, "warnings": offer.warnings}

    def remove(self, urls: Given | Iterable[Given], *, phase: str = "collect") -> list[str]:
        """Take away sources with their links, or with `phase="classify"` entries of the list."""
        known = request.checked_phase(phase)
        offer = adding.offer_of(_each(urls), known, is_local=self._is_local)
        with self._database.write() as connection:
            removed = adding.remove(connection, offer, known)
            publishing.republish(connection, self._user)
        return removed

    def collect(
        self,
        *,
        limit: int = request.USUAL_LIMIT,
        workers: int = request.USUAL_WORKERS,
        relevancy: float = request.USUAL_RELEVANCY,
        topic: str | None = None,
        model: str | None = None,
        max_html_tokens: int = request.USUAL_HTML_TOKENS,
        retry_errors: bool = False,
        refresh: bool = False,
        rescore: bool = False,
        source: str | None = None,
        delay: int | None = None,
        concurrency: int | None = None,
        attempts: int | None = None,
        backoff: int | None = None,
        timeout: int | None = None,
        proxy: str | None = None,
        ignore_robots: bool = False,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Collection:
        """Read the links of the new sources, score them, and promote the relevant ones.

        The arguments are the flags of `gleanery collect`. A source that fails does not raise.
        """
        job_id = self._ask_for(
            "collect",
            {"delay": delay, "concurrency": concurrency, "attempts": attempts, "backoff": backoff}
            | {"timeout": timeout, "proxy": proxy, "model": model, "topic": topic},
            remembered={},
            limit=limit,
            workers=workers,
            label=source,
            rescore=rescore,
            ignore_robots=ignore_robots,
            retry_errors=retry_errors,
            refresh=refresh,
            relevancy=request.checked_relevancy(relevancy),
            max_html_tokens=_counted("max_html_tokens", max_html_tokens),
        )
        return self._collect(job_id, background, on_progress)

    def classify(
        self,
        *,
        limit: int = request.USUAL_LIMIT,
        workers: int = request.USUAL_WORKERS,
        taxonomy: Given | None = None,
        topic: str | None = None,
        model: str | None = None,
        retry_errors: bool = False,
        refresh: bool = False,
        rescore: bool = False,
        source: str | None = None,
        delay: int | None = None,
        concurrency: int | None = None,
        attempts: int | None = None,
        backoff: int | None = None,
        timeout: int | None = None,
        proxy: str | None = None,
        ignore_robots: bool = False,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Collection:
        """Fetch and describe the candidates, best first. A taxonomy is kept until it is "none"."""
        categories, notices = self._taxonomy(taxonomy)
        job_id = self._ask_for(
            "classify",
            {"delay": delay, "concurrency": concurrency, "attempts": attempts, "backoff": backoff}
            | {"timeout": timeout, "proxy": proxy, "model": model, "topic": topic},
            remembered={} if taxonomy is None else {"taxonomy": categories},
            notices=notices,
            limit=limit,
            workers=workers,
            label=source,
            rescore=rescore,
            ignore_robots=ignore_robots,
            retry_errors=retry_errors,
            refresh=refresh,
        )
        return self._collect(job_id, background, on_progress)

    def links(
        self, *, relevancy: float | None = None, limit: int | None = None, offset: int = 0
    ) -> ResultPage[Json]:
        """The reading list, best first. With `relevancy`, every link that scores that much."""
        most, start = check_window(limit, offset)
        return take_page(list(self._link_rows(relevancy)), most, start)

    def export_links(
        self,
        output: str | Path | TextIO,
        *,
        format: str | None = None,
        relevancy: float | None = None,
        limit: int | None = None,
    ) -> list[str]:
        """Write what `links` gives. Returns warnings about what would not fit."""
        most, _ = check_window(limit, 0)
        if relevancy is not None:
            request.checked_relevancy(relevancy)
        with self._database.read() as connection:
            about = publishing.about(read_state(connection).topic)
            notices = notices_of_topic(connection)
        columns = [Column(f["name"], f["type"], "multiple" in f) for f in listing.FIELDS]
        table = Table(columns, lambda: islice(self._link_rows(relevancy), most), about=about)
        return [*notices, *self._write(table, output, format)]

    def collect_status(self) -> Json:
        """Counts by status and label, the errors, and what models have cost."""
        with self._database.read() as connection:
            status = status_of(connection)
        kinds = tuple(request.TABLES)
        return status | {
            "usage": model_usage(self._database, self._settings, self._user, None, kinds)
        }

    def _taxonomy(self, given: Given | None) -> tuple[list[Category], list[str]]:
        if given in (None, "none"):
            return [], []
        if hasattr(given, "read"):
            return taxonomy_in(given.read())
        if not (self._is_local and isinstance(given, str | Path)):
            raise UsageError("The taxonomy is a file, with a category on each line.")
        return read_taxonomy(expand_path(given))

    def _link_rows(self, relevancy: float | None) -> Iterator[Json]:
        least = None if relevancy is None else request.checked_relevancy(relevancy)
        with self._database.read() as connection:
            for entry in listing.entries(connection, read_state(connection).topic, least):
                yield entry.values

    def _ask_for(
        self,
        phase: request.Phase,
        given: dict[str, Any],
        *,
        remembered: dict[str, Any],
        limit: int,
        workers: int,
        label: str | None,
        rescore: bool,
        ignore_robots: bool,
        notices: Iterable[str] = (),
        **options: Any,
    ) -> str:
        """`given` holds settings, and `remembered` what the workspace is to keep."""
        workers, label = request.checked_workers(workers), _checked_label(label)
        settings = self._settings.overridden(concurrency=workers).overridden(**given)
        if settings.topic is not None:
            remembered["topic"] = checked_topic(settings.topic)
        model, model_notices = chosen_model(settings)
        table = request.TABLES[phase]
        with self._database.write() as connection:
            if phase == "classify":  # for the links that a new topic has it score
                options["relevancy"] = request.latest_relevancy(connection)
            asked = request.Request(
                phase=phase,
                limit=_counted("limit", limit),
                workers=workers,
                execution=build_execution(settings, obey_robots=not ignore_robots),
                proxy=checked_proxy(settings.proxy),
                model=model,
                notices=[*notices, *model_notices],
                asked_at=as_text(now(connection)),
                label=label,
                **options,
            )
            earlier = take_turn(connection)
            if take_turn(connection, **remembered).topic != earlier.topic:
                publishing.mark_unfinished(connection)
            chosen = [] if label is None else [table.c.source == label]
            if chosen and not connection.execute(table.select().where(*chosen).limit(1)).first():
                raise NotFoundError(Notice(f"Nothing has the label {label!r}.", "no_such_label"))
            if rescore:
                ask_to_rescore(connection, table, *chosen)
            return add_job(connection, self._user, phase, asked.model_dump(mode="json"))

    def _job_kinds(self) -> dict[str, JobKind]:
        kind = JobKind(_collect_job, self._collection, again=_with_errors)
        return super()._job_kinds() | dict.fromkeys(request.TABLES, kind)

    def _collect(self, job_id: str, background: bool, on_progress: OnProgress | None) -> Collection:
        collection: Collection = self._start(job_id, background, on_progress)
        return collection

    def _collection(self, job: Job) -> Collection:
        with self._database.read() as connection:
            return collection_of(connection, job)


def _collect_job(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.collect.job import CollectJob  # only a job needs its readers

    return CollectJob(lease, settings, report)


def _each(given: Any) -> Iterable[Any]:
    is_one = hasattr(given, "read") or isinstance(given, str) or not isinstance(given, Iterable)
    return [given] if is_one else given


def _with_errors(connection: sa.Connection, job: Job) -> str:
    again = {"retry_errors": True, "refresh": False, "asked_at": as_text(now(connection))}
    return add_job(connection, job.user_id, job.kind, job.arguments | again)


def _counted(name: str, count: int | None) -> int:
    return min(check_count(name, 0 if count is None else count) or 1, MAX_COUNT)


def _checked_label(label: object) -> str | None:
    if not isinstance(label, str | None):
        raise UsageError(f"A label is text, not {label!r}.")
    return clean(label or "") or None
