"""The workspace's operations that make a reading list from hub pages."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO, cast

import sqlalchemy as sa

from gleanery.collect.inputs import delete_urls, insert_urls, parse_input
from gleanery.collect.options import ClassifyOptions, CollectOptions, PhaseOptions, TextOrFile
from gleanery.collect.reading_list import (
    FIELDS,
    describe_topic,
    mark_unfinished,
    read_entries,
    republish,
)
from gleanery.collect.request import (
    TABLES,
    CollectRequest,
    Phase,
    check_phase,
    check_relevancy,
    check_workers,
    latest_relevancy,
)
from gleanery.collect.schemas import AddResult, CollectStatus, LinkInfo, QueuedUrlInfo
from gleanery.collect.state import acquire_write_lock, ask_to_rescore, read_state, timestamp
from gleanery.collect.status import (
    Collection,
    find_topic_notices,
    list_rows,
    read_collection,
    read_status,
)
from gleanery.context import WorkspaceContext
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT, check_count
from gleanery.core.notices import Notice, describe_notices
from gleanery.core.paths import expand_path
from gleanery.core.records import ResultPage, check_window, take_page
from gleanery.core.schemas import JsonObject
from gleanery.core.settings import Settings
from gleanery.core.text import clean
from gleanery.fetch.execution import build_execution
from gleanery.fetch.options import checked_proxy
from gleanery.files.exporters.table import ExportColumn, ExportTable
from gleanery.files.readers.taxonomy import parse_taxonomy, read_taxonomy
from gleanery.jobs.kinds import Handler, JobKind, JobKinds
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import check_chosen_model, model_usage
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.store import Job, add_job
from gleanery.matching.relevance import Category, checked_topic

UrlInputs = TextOrFile | Iterable[TextOrFile]


def add_urls(
    context: WorkspaceContext, urls: UrlInputs, *, phase: str = "collect", source: str | None = None
) -> AddResult:
    """Add hub pages, or with `phase="classify"` links for the reading list itself.

    Each thing given is a URL, or a list as a path or an open file. `source` labels them.
    """
    known_phase = check_phase(phase)
    parsed = parse_input(_as_iterable(urls), known_phase, is_local=context.is_local)
    with context.database.write() as connection:
        added, existing = insert_urls(
            connection, parsed, known_phase, _check_label(source), granted=context.is_local
        )
        if known_phase == "classify" and parsed.resources:
            republish(connection, context.user)
    return AddResult(
        phase=known_phase,
        added=added,
        existing=existing,
        invalid=parsed.invalid,
        warnings=parsed.warnings,
        notices=describe_notices(parsed.warnings),
    )


def remove_urls(context: WorkspaceContext, urls: UrlInputs, *, phase: str = "collect") -> list[str]:
    """Take away sources with their links, or with `phase="classify"` entries of the list."""
    known_phase = check_phase(phase)
    parsed = parse_input(_as_iterable(urls), known_phase, is_local=context.is_local)
    with context.database.write() as connection:
        removed = delete_urls(connection, parsed, known_phase)
        republish(connection, context.user)
    return removed


def collect(context: WorkspaceContext, options: CollectOptions) -> Collection:
    """Read the links of the new sources, score them, and promote the relevant ones.

    A source that fails is reported in the result, and does not raise.
    """
    arguments = {
        "relevancy": check_relevancy(options.relevancy),
        "max_html_tokens": _check_size("max_html_tokens", options.max_html_tokens),
    }
    return _start_phase(context, "collect", options, arguments, {}, [])


def classify(context: WorkspaceContext, options: ClassifyOptions) -> Collection:
    """Fetch and describe the candidates, best first. A taxonomy is kept until it is "none"."""
    categories, notices = _read_taxonomy(context, options.taxonomy)
    new_state = {} if options.taxonomy is None else {"taxonomy": categories}
    with context.database.read() as connection:
        # A new topic has it score links again, and promote them by the same threshold as before.
        arguments = {"relevancy": latest_relevancy(connection)}
    return _start_phase(context, "classify", options, arguments, new_state, notices)


def list_links(
    context: WorkspaceContext,
    *,
    relevancy: float | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[LinkInfo]:
    """The reading list, best first. With `relevancy`, every link that scores that much."""
    check_window(limit, offset)
    links = cast(list[LinkInfo], list(_stream_links(context, relevancy)))
    return take_page(links, limit, offset)


def export_links(
    context: WorkspaceContext,
    output: str | Path | TextIO,
    *,
    format: str | None = None,
    relevancy: float | None = None,
    limit: int | None = None,
) -> list[str]:
    """Write what `links` gives. Returns warnings about what would not fit."""
    check_window(limit, 0)
    if relevancy is not None:
        check_relevancy(relevancy)
    with context.database.read() as connection:
        about = describe_topic(read_state(connection).topic)
        notices = find_topic_notices(connection)
    columns = [ExportColumn(f["name"], f["type"], "multiple" in f) for f in FIELDS]
    table = ExportTable(
        columns, lambda: islice(_stream_links(context, relevancy), limit), about=about
    )
    return notices + context.write_table(table, output, format)


def get_status(context: WorkspaceContext) -> CollectStatus:
    """Counts by status and label, the errors, and what models have cost."""
    with context.database.read() as connection:
        status = read_status(connection)
    usage = model_usage(context.database, context.settings, context.user, None, tuple(TABLES))
    return {**status, "usage": usage}


def list_queue(
    context: WorkspaceContext,
    phase: str,
    *,
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[QueuedUrlInfo]:
    """The sources, or with `phase="classify"` the candidates, in the order added."""
    check_window(limit, offset)
    with context.database.read() as connection:
        return list_rows(connection, check_phase(phase), status, limit, offset)


def job_kinds(context: WorkspaceContext) -> JobKinds:
    kind = JobKind(_make_handler, partial(_read_outcome, context), again=_retry_errors)
    return {"collect": kind, "classify": kind}


def _start_phase(
    context: WorkspaceContext,
    phase: Phase,
    options: PhaseOptions,
    arguments: JsonObject,
    new_state: JsonObject,
    notices: list[str],
) -> Collection:
    """`arguments` are the phase's own, and `new_state` is what the workspace is to remember."""
    workers, label = check_workers(options.workers), _check_label(options.source)
    settings = context.settings.overridden(concurrency=workers).overridden(
        **options.pace, proxy=options.proxy, model=options.model, topic=options.topic
    )
    if settings.topic is not None:
        new_state = new_state | {"topic": checked_topic(settings.topic)}
    model, model_notices = check_chosen_model(settings)
    with context.database.write() as connection:
        request = CollectRequest(
            phase=phase,
            limit=_check_size("limit", options.limit),
            workers=workers,
            execution=build_execution(settings, obey_robots=not options.ignore_robots),
            proxy=checked_proxy(settings.proxy),
            model=model,
            notices=notices + model_notices,
            asked_at=timestamp(connection),
            retry_errors=options.retry_errors,
            refresh=options.refresh,
            label=label,
            **arguments,
        )
        earlier = acquire_write_lock(connection)
        if acquire_write_lock(connection, **new_state).topic != earlier.topic:
            mark_unfinished(connection)
        conditions = _label_conditions(connection, TABLES[phase], label)
        if options.rescore:
            ask_to_rescore(connection, TABLES[phase], *conditions)
        job_id = add_job(connection, context.user, phase, request.model_dump(mode="json"))
    outcome: Collection = context.launcher.start(job_id, options.background, options.on_progress)
    return outcome


def _label_conditions(
    connection: sa.Connection, table: sa.Table, label: str | None
) -> list[sa.ColumnElement[bool]]:
    if label is None:
        return []
    has_label = table.c.source == label
    if not connection.execute(table.select().where(has_label).limit(1)).first():
        raise NotFoundError(Notice(f"Nothing has the label {label!r}.", "no_such_label"))
    return [has_label]


def _read_taxonomy(
    context: WorkspaceContext, given: TextOrFile | None
) -> tuple[list[Category], list[str]]:
    """The categories, and warnings about the file."""
    if given in (None, "none"):
        return [], []
    if hasattr(given, "read"):
        return parse_taxonomy(given.read())
    if not (context.is_local and isinstance(given, str | Path)):
        raise UsageError("The taxonomy is a file, with a category on each line.")
    return read_taxonomy(expand_path(given))


def _stream_links(context: WorkspaceContext, relevancy: float | None) -> Iterator[JsonObject]:
    least = None if relevancy is None else check_relevancy(relevancy)
    with context.database.read() as connection:
        for entry in read_entries(connection, read_state(connection).topic, least):
            yield entry.values


def _make_handler(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.collect.job import CollectJob  # the readers are slow to import

    return CollectJob(lease, settings, report)


def _read_outcome(context: WorkspaceContext, job: Job) -> Collection:
    with context.database.read() as connection:
        return read_collection(connection, job)


def _retry_errors(connection: sa.Connection, job: Job) -> str:
    changed = {"retry_errors": True, "refresh": False, "asked_at": timestamp(connection)}
    return add_job(connection, job.user_id, job.kind, job.arguments | changed)


def _as_iterable(given: Any) -> Iterable[Any]:
    is_one = hasattr(given, "read") or isinstance(given, str) or not isinstance(given, Iterable)
    return [given] if is_one else given


def _check_size(name: str, count: int | None) -> int:
    """A count that must be given, capped at what the database can store."""
    return min(check_count(name, 0 if count is None else count) or 1, MAX_COUNT)


def _check_label(label: object) -> str | None:
    if not isinstance(label, str | None):
        raise UsageError(f"A label is text, not {label!r}.")
    return clean(label or "") or None
