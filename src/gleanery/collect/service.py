"""The workspace's operations that make a reading list from hub pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast, get_args

import sqlalchemy as sa

from gleanery.collect.backlog import count_waiting
from gleanery.collect.links import forget_source
from gleanery.collect.options import ClassifyOptions, CollectOptions, PhaseOptions, TextOrFile
from gleanery.collect.reading_list import (
    FIELDS,
    describe_topic,
    find_topic_notices,
    is_listed_in,
    mark_unfinished,
    read_entries,
    republish,
)
from gleanery.collect.schemas import AddResult, Collection, CollectStatus, LinkInfo, QueuedUrlInfo
from gleanery.collect.state import (
    BLOCKED,
    OTHER_PHASE,
    ROW_NOUNS,
    TABLES,
    CollectCounts,
    CollectRequest,
    Phase,
    acquire_write_lock,
    ask_to_rescore,
    format_time,
    read_state,
    timestamp,
)
from gleanery.context import WorkspaceContext
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT, MAX_LIST_MEGABYTES, MAX_WORKERS, check_count
from gleanery.core.notices import Notice, describe_notices
from gleanery.core.paths import expand_path, is_a_file
from gleanery.core.records import ResultPage, check_window, take_page
from gleanery.core.schemas import JsonObject
from gleanery.core.text import clean, shorten, suggest
from gleanery.core.urls.in_text import identifier_url
from gleanery.core.urls.resources import Resource, find_resource
from gleanery.fetch.options import build_execution, checked_proxy
from gleanery.files.exporters.table import ExportColumn, ExportTable
from gleanery.files.readers.taxonomy import parse_taxonomy, read_taxonomy
from gleanery.files.readers.url_lists import (
    NotAUrlError,
    UrlEntry,
    UrlList,
    is_bare_url,
    parse_url,
    read_url_file,
    read_url_list,
)
from gleanery.jobs.ai_models import check_chosen_model, model_usage
from gleanery.jobs.kinds import JobKind, JobKinds, lazy_handler
from gleanery.jobs.liveness import running_jobs
from gleanery.jobs.store import Job, add_job
from gleanery.matching.relevance import Category, checked_topic
from gleanery.store.batches import (
    changed_values,
    insert_rows,
    rows_where_in,
    select_page,
    update_rows,
)
from gleanery.store.database import database_time
from gleanery.store.schema import collect_links as links
from gleanery.store.schema import jobs

UrlInputs = TextOrFile | Iterable[TextOrFile]

_STATUSES: dict[Phase, tuple[str, ...]] = {
    "collect": ("new", "scraping", "done", "scrape_error", "extract_error"),
    "classify": ("new", "scraping", "done", "scrape_error", "classify_error"),
}

_LOGIN = re.compile(r"(?<=//)[^/\s]*@")
_LIKE_A_PATH = re.compile(r"[.~/\\]|[A-Za-z]:[\\/]|[^:@]*\.[A-Za-z]{2,5}$")
_MAX_FILE_NAME = 250


class _ParsedInput(NamedTuple):
    """The URLs that the user gave, read and checked."""

    resources: list[tuple[Resource, str | None]]
    """Each with the label that its list gave it."""
    invalid: list[dict[str, str]]
    warnings: list[str]


def add_urls(
    context: WorkspaceContext, urls: UrlInputs, *, phase: str = "collect", source: str | None = None
) -> AddResult:
    """Add hub pages, or with `phase="classify"` links for the reading list itself.

    Each thing given is a URL, or a list as a path or an open file. `source` labels them.
    """
    phase = _check_phase(phase)
    parsed, label = _parse_input(urls, phase, is_local=context.is_local), _check_label(source)
    with context.database.write() as connection:
        added, existing = _insert_urls(connection, parsed, TABLES[phase], label, context.is_local)
        if phase == "classify" and parsed.resources:
            republish(connection, context.user)
    return AddResult(
        phase=phase,
        added=added,
        existing=existing,
        invalid=parsed.invalid,
        warnings=parsed.warnings,
        notices=describe_notices(parsed.warnings),
    )


def remove_urls(context: WorkspaceContext, urls: UrlInputs, *, phase: str = "collect") -> list[str]:
    """Take away sources with their links, or with `phase="classify"` entries of the list.

    A link that another source has stays. An entry is not promoted again.
    """
    phase = _check_phase(phase)
    parsed = _parse_input(urls, phase, is_local=context.is_local)
    if parsed.invalid:
        entry = parsed.invalid[0]
        raise UsageError(f"{entry['text']!r} cannot be removed: {entry['reason']}.")
    with context.database.write() as connection:
        acquire_write_lock(connection)
        table, removed = TABLES[phase], []
        for key, typed in {key: url for (url, key), _ in parsed.resources}.items():
            url = connection.scalar(sa.select(table.c.url).where(table.c.resource_key == key))
            if url is None:
                missing = f"There is no {ROW_NOUNS[phase]} {typed}."
                raise NotFoundError(Notice(missing, "wrong_phase", other=OTHER_PHASE[phase]))
            if phase == "collect":
                forget_source(connection, url)
            else:
                link = links.update().where(links.c.resource_key == key)
                connection.execute(link.values(promoted_to_classify=True))
            connection.execute(table.delete().where(table.c.url == url))
            removed.append(url)
        republish(connection, context.user)
    return removed


def collect(context: WorkspaceContext, options: CollectOptions) -> Collection:
    """Read the links of the new sources, score them, and promote the relevant ones.

    A source that fails is reported in the result, and does not raise.
    """
    arguments = {
        "relevancy": _check_relevancy(options.relevancy),
        "max_html_tokens": _check_size("max_html_tokens", options.max_html_tokens),
    }
    return _start_phase(context, "collect", options, arguments, {}, [])


def classify(context: WorkspaceContext, options: ClassifyOptions) -> Collection:
    """Fetch and describe the candidates, best first. A taxonomy is kept until it is "none"."""
    categories, notices = _read_taxonomy(context, options.taxonomy)
    new_state = {} if options.taxonomy is None else {"taxonomy": categories}
    runs = sa.select(jobs.c.arguments).where(jobs.c.kind == "collect")
    with context.database.read() as connection:
        latest = connection.scalar(runs.order_by(jobs.c.created_at.desc()).limit(1))
    # A new topic has it score links again, and promote them by the same threshold as before.
    arguments = {"relevancy": CollectRequest(**latest).relevancy} if latest else {}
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
    entries = cast(list[LinkInfo], list(_stream_links(context, relevancy)))
    return take_page(entries, limit, offset)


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
        _check_relevancy(relevancy)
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
    usage = model_usage(context.database, context.settings, context.user, None, tuple(TABLES))
    with context.database.read() as connection:
        state = read_state(connection)
        all_links = sa.select(sa.func.count()).select_from(links)
        promoted = all_links.where(links.c.promoted_to_classify)
        warnings = find_topic_notices(connection)
        return {
            "topic": state.topic,
            "categories": [category.name for category in state.taxonomy],
            "dataset_id": state.dataset_id,
            "warnings": warnings,
            "notices": describe_notices(warnings),
            "sources": _summarise_phase(connection, "collect"),
            "links": {
                "total": connection.execute(all_links).scalar_one(),
                "promoted": connection.execute(promoted).scalar_one(),
            },
            "candidates": _summarise_phase(connection, "classify"),
            "usage": usage,
        }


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
    phase = _check_phase(phase)
    if status is not None and status not in _STATUSES[phase]:
        raise UsageError(f"There is no status {status!r}. {suggest(status, _STATUSES[phase])}")
    columns = TABLES[phase].c
    names = "url source added_at processed_at data error preprocessing_stats".split()
    if phase == "classify":
        names += ["source_url", "collect_relevancy"]
    with context.database.read() as connection:
        is_taken = columns.taken_by.in_(running_jobs(connection))
        shown = sa.case((is_taken, "scraping"), else_=columns.status)
        query = sa.select(*columns[tuple(names)], shown.label("status")).where(is_listed_in(phase))
        if status is not None:
            query = query.where(shown == status)
        rows = select_page(connection, query.order_by(columns.added_at, columns.url), limit, offset)
    return rows.each(lambda row: cast(QueuedUrlInfo, row._asdict()))


def job_kinds(context: WorkspaceContext) -> JobKinds:
    handler = lazy_handler("gleanery.collect.job:CollectJob")
    kind = JobKind(handler, partial(_read_outcome, context), again=_retry_errors, is_shared=True)
    return {"collect": kind, "classify": kind._replace(waits_for=_is_earlier_collect)}


def _start_phase(
    context: WorkspaceContext,
    phase: Phase,
    options: PhaseOptions,
    arguments: JsonObject,
    new_state: JsonObject,
    notices: list[str],
) -> Collection:
    """`arguments` are the phase's own, and `new_state` is what the workspace is to remember."""
    workers, label = options.workers, _check_label(options.source)
    if type(workers) is not int or not 1 <= workers <= MAX_WORKERS:
        raise UsageError(f"workers must be a whole number from 1 to {MAX_WORKERS}.")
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
    least = None if relevancy is None else _check_relevancy(relevancy)
    with context.database.read() as connection:
        for entry in read_entries(connection, read_state(connection).topic, least):
            yield entry.values


def _read_outcome(context: WorkspaceContext, job: Job) -> Collection:
    request, counts = CollectRequest(**job.arguments), CollectCounts(**job.checkpoint or {})
    with context.database.read() as connection:
        state, waiting = read_state(connection), count_waiting(connection, request)
    return Collection.of(
        job,
        phase=request.phase,
        dataset_id=state.dataset_id,
        topic=state.topic,
        done=counts.done,
        errors=counts.unfetched + counts.unread,
        rescored=counts.rescored,
        links=counts.links,
        promoted=counts.promoted,
        waiting=waiting,
    )


def _is_earlier_collect(other: sa.FromClause) -> sa.ColumnElement[bool]:
    """A child job does not wait, since its parent has begun."""
    return (other.c.kind == "collect") & (other.c.id < jobs.c.id) & jobs.c.parent_id.is_(None)


def _retry_errors(connection: sa.Connection, job: Job) -> str:
    changed = {"retry_errors": True, "refresh": False, "asked_at": timestamp(connection)}
    return add_job(connection, job.user_id, job.kind, job.arguments | changed)


def _check_size(name: str, count: int | None) -> int:
    """A count that must be given, capped at what the database can store."""
    return min(check_count(name, 0 if count is None else count) or 1, MAX_COUNT)


def _check_label(label: object) -> str | None:
    if not isinstance(label, str | None):
        raise UsageError(f"A label is text, not {label!r}.")
    return clean(label or "") or None


def _check_phase(phase: object) -> Phase:
    for known in TABLES:
        if phase == known:
            return known
    raise UsageError(f"There is no phase {phase!r}. Use {' or '.join(get_args(Phase))}.")


def _check_relevancy(relevancy: object) -> float:
    is_number = not isinstance(relevancy, bool)
    if not (is_number and isinstance(relevancy, int | float) and 0 <= relevancy <= 1):
        raise UsageError(f"The relevancy must be a number from 0 to 1, not {relevancy!r}.")
    return float(relevancy)


def _summarise_phase(connection: sa.Connection, phase: Phase) -> dict[str, Any]:
    columns, statuses = TABLES[phase].c, _STATUSES[phase]
    is_listed = is_listed_in(phase)
    groups = (columns.source, columns.status, columns.taken_by)
    query = sa.select(*groups, sa.func.count()).where(is_listed).group_by(*groups)
    running = running_jobs(connection)
    by_label: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for label, status, taken_by, count in connection.execute(query):
        by_label[label]["scraping" if taken_by in running else status] += count
    total = sum(by_label.values(), Counter[str]())

    def listed(where: sa.ColumnElement[bool], *names: str) -> list[dict[str, Any]]:
        rows = sa.select(*columns[names]).where(where, is_listed).order_by(columns.added_at)
        return [dict(row) for row in connection.execute(rows).mappings()]

    is_blocked = columns.page_status.in_(BLOCKED)
    return {
        "total": total.total(),
        "by_status": {status: total[status] for status in statuses},
        "by_label": [
            {"label": label} | {status: by_label[label][status] for status in statuses}
            for label in sorted(by_label, key=lambda label: (label is None, label))
        ],
        "errors": listed(columns.error.is_not(None), "url", "status", "source", "error"),
        "blocked": [row["url"] for row in listed(is_blocked, "url")],
    }


def _parse_input(given: Any, phase: Phase, *, is_local: bool) -> _ParsedInput:
    """One thing or several: each a URL, an open file, or for the local user a file's path."""
    parsed = _ParsedInput([], [], [])
    is_one = hasattr(given, "read") or isinstance(given, str) or not isinstance(given, Iterable)
    for one in [given] if is_one else given:
        entries, warnings = _read_entries(one, is_local, wants_feeds=phase == "collect")
        parsed.warnings.extend(warnings)
        for entry in entries:
            try:
                parsed.resources.append((find_resource(parse_url(entry.text)), entry.label))
            except NotAUrlError as error:
                shown = shorten(_LOGIN.sub("…@", clean(entry.text)), 200)
                parsed.invalid.append({"text": shown, "place": entry.place, "reason": str(error)})
    return parsed


def _read_entries(given: Any, is_local: bool, *, wants_feeds: bool) -> UrlList:
    if hasattr(given, "read"):
        content = given.read((MAX_LIST_MEGABYTES << 20) + 1)
        raw = content.encode(errors="replace") if isinstance(content, str) else content
        name = str(getattr(given, "name", "the list")).replace("<stdin>", "standard input")
        return read_url_list(raw, Path(name).name, wants_feeds=wants_feeds)
    if not isinstance(given, str | Path):
        raise UsageError(f"{given!r} is not a URL, a path or an open file.")
    if isinstance(given, Path) or (is_local and _names_a_file(given)):
        return read_url_file(expand_path(given), wants_feeds=wants_feeds)
    return UrlList([UrlEntry(given)], [])


def _names_a_file(text: str) -> bool:
    """Whether the text is meant as a path, so that a missing file is not taken for a site."""
    if identifier_url(text):
        return False
    is_too_long = len(text.encode(errors="replace")) > _MAX_FILE_NAME > text.find("/")
    if "://" in text or "\0" in text or is_too_long:
        return False
    if is_a_file(text):
        return True
    return not is_bare_url(text.strip()) and bool(_LIKE_A_PATH.match(text) or Path(text).is_dir())


def _insert_urls(
    connection: sa.Connection,
    parsed: _ParsedInput,
    table: sa.Table,
    label: str | None,
    granted: bool,
) -> tuple[list[str], list[str]]:
    """Returns the URLs that were added, and those that were there already."""
    acquire_write_lock(connection)
    keys = (resource.key for resource, _ in parsed.resources)
    query = sa.select(table.c.url, table.c.resource_key, table.c.granted, table.c.source)
    stored = list(rows_where_in(connection, query, table.c.resource_key, keys))
    renewed = {
        row.url: changed_values(
            row, {"granted": row.granted or granted, "source": row.source or label}
        )
        for row in stored
    }
    update_rows(connection, table, renewed)
    known = {row.resource_key: row.url for row in stored}
    moment, rows, repeated = _next_added_at(connection, table), [], []
    for (url, key), own_label in parsed.resources:
        if key in known:
            repeated.append(known[key])
            continue
        known[key], moment = url, moment + timedelta(microseconds=1)
        row = {"url": url, "resource_key": key, "source": label or own_label, "granted": granted}
        rows.append(row | {"status": "new", "added_at": format_time(moment)})
    insert_rows(connection, table, rows)
    return [str(row["url"]) for row in rows], repeated


def _next_added_at(connection: sa.Connection, table: sa.Table) -> datetime:
    """`added_at` keeps the order of adding, whatever the clock does."""
    last = connection.scalar(sa.select(sa.func.max(table.c.added_at)))
    now = database_time(connection)
    return max(now, datetime.fromisoformat(last)) if last else now
