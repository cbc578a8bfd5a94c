"""The reading list: links and candidates together, the most relevant first.

It is also kept as a dataset, under one id and the name `collected`.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import count, islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.state import (
    Phase,
    acquire_write_lock,
    awaits_score,
    is_scored_for,
    read_state,
)
from gleanery.core.notices import Notice
from gleanery.core.text import counted, shorten
from gleanery.datasets import catalog
from gleanery.datasets.items import NewItem, clear_items, store_items
from gleanery.extract.links.links import is_label
from gleanery.store.schema import classify_candidates as candidates
from gleanery.store.schema import collect_links as links
from gleanery.store.schema import collect_sightings as sightings
from gleanery.store.schema import collect_sources as sources
from gleanery.store.schema import datasets

FIELDS: list[dict[str, Any]] = [
    {"name": "title", "type": "string"},
    {"name": "link", "type": "url"},
    {"name": "relevance", "type": "number"},
    {"name": "authors", "type": "string", "multiple": True},
    {"name": "date", "type": "date"},
    {"name": "kind", "type": "string"},
    {"name": "summary", "type": "string"},
    {"name": "categories", "type": "string", "multiple": True},
    {"name": "context", "type": "string"},
    {"name": "found_on", "type": "url"},
    {"name": "source", "type": "string"},
    {"name": "mentions", "type": "number"},
    {"name": "error", "type": "string"},
]

_IS_ADDED_BY_USER = candidates.c.granted.is_not(None)
_IS_LISTED = _IS_ADDED_BY_USER | sa.exists().where(
    links.c.resource_key == candidates.c.resource_key, links.c.promoted_to_classify
).correlate(candidates)
"""A candidate whose link has been demoted keeps what is known of it, but is left out."""

_DATASET_NAME = "collected"
_ITEMS_PER_PAGE = 1000


class ReadingListEntry(NamedTuple):
    key: str
    at: str
    values: dict[str, Any]


def is_listed_in(phase: Phase) -> sa.ColumnElement[bool]:
    """Every source counts, but only the candidates that are on the list."""
    return _IS_LISTED if phase == "classify" else sa.true()


def read_entries(
    connection: sa.Connection, topic: str, min_score: float | None = None
) -> Iterator[ReadingListEntry]:
    """The list's entries; or, with `min_score`, all that score that much, promoted or not."""
    seen: set[str] = set()
    # A page that was read at one address outranks the text of a link to another of its addresses.
    is_read = candidates.c.work_key.is_not(None) & _IS_LISTED
    read = set(connection.scalars(sa.select(candidates.c.work_key).where(is_read)))
    query = _select_entries(_relevance_column(connection, topic), min_score)
    result = connection.execute(query, execution_options={"yield_per": 1000})
    with result:
        for row in result:
            work = row.work_key or row.key
            if work not in seen and (row.data or work not in read):
                seen.add(work)
                yield ReadingListEntry(row.key, row.at, _entry_values(row))


def _count_unscored(connection: sa.Connection, topic: str) -> int:
    """The sources and fetched pages whose scores are still those of an earlier topic."""
    counts = (
        sa.select(sa.func.count()).where(awaits_score(topic, t)) for t in (sources, candidates)
    )
    return sum(connection.execute(count).scalar_one() for count in counts)


def _relevance_column(connection: sa.Connection, topic: str) -> sa.ColumnElement[Any]:
    """The page's score once it is fetched, or else the link's best. Null if for another topic."""
    of_link: sa.ColumnElement[Any] = links.c.best_relevancy
    if _count_unscored(connection, topic):
        seen, source = sightings.alias(), sources.alias()
        best = sa.select(sa.func.max(seen.c.relevancy)).where(
            seen.c.resource_key == links.c.resource_key,
            seen.c.source_url == source.c.url,
            is_scored_for(topic, source),
        )
        of_link = best.correlate(links).scalar_subquery()
    return sa.case(
        (awaits_score(topic, candidates), sa.null()),
        (candidates.c.status == "done", candidates.c.data["relevance"].as_float()),
        else_=of_link,
    )


def _select_entries(relevance: sa.ColumnElement[Any], min_score: float | None) -> sa.Select[Any]:
    coalesce, is_same = sa.func.coalesce, links.c.resource_key == candidates.c.resource_key
    found_on = coalesce(candidates.c.source_url, links.c.source_url)
    seen_at = coalesce(candidates.c.processed_at, links.c.extracted_at, candidates.c.added_at)
    columns = sa.select(
        coalesce(links.c.resource_key, candidates.c.resource_key).label("key"),
        coalesce(candidates.c.url, links.c.url).label("url"),
        seen_at.label("at"),
        sa.type_coerce(relevance, sa.Double).label("relevance"),
        coalesce(candidates.c.source, sources.c.source).label("source"),
        coalesce(links.c.mentions, 0).label("mentions"),
        found_on.label("found_on"),
        *candidates.c["data", "work_key", "error"],
        *sightings.c["link_text", "context"],
    )

    def select_from(pairs: sa.Join) -> sa.Select[Any]:
        seen = (sightings.c.resource_key == links.c.resource_key) & (
            sightings.c.source_url == found_on
        )
        return columns.select_from(
            pairs.outerjoin(sightings, seen).outerjoin(sources, sources.c.url == found_on)
        )

    is_promoted, is_candidate = links.c.promoted_to_classify, candidates.c.url.is_not(None)
    is_wanted = is_promoted & is_candidate if min_score is None else ~is_promoted | is_candidate
    both = sa.union_all(
        select_from(links.outerjoin(candidates, is_same)).where(is_wanted | _IS_ADDED_BY_USER),
        select_from(candidates.outerjoin(links, is_same)).where(
            links.c.url.is_(None), _IS_ADDED_BY_USER
        ),
    ).subquery()
    query = sa.select(both).where(coalesce(both.c.relevance, 1) >= (min_score or 0))
    return query.order_by(both.c.relevance.desc().nulls_last(), both.c.mentions.desc(), both.c.key)


def _entry_values(row: sa.Row[Any]) -> dict[str, Any]:
    data, text = row.data or {}, row.link_text or ""
    link_title = shorten(row.context or "", 200) if is_label(text) else text
    return {
        "title": data.get("title") or link_title or row.url,
        "link": row.url,
        "relevance": row.relevance,
        **{n: data.get(n) or None for n in ("authors", "date", "kind", "summary", "categories")},
        "context": row.context or None,
        "found_on": row.found_on,
        "source": row.source,
        "mentions": row.mentions,
        "error": row.error,
    }


def publish(
    connection: sa.Connection,
    user_id: str,
    status: catalog.Status,
    reason: str,
    warnings: list[str],
) -> None:
    """Write the list to its dataset, with how the run ended."""
    dataset_id = acquire_write_lock(connection).dataset_id
    if dataset_id is None:
        dataset_id = catalog.create_dataset(connection, user_id, None, FIELDS, "")
        acquire_write_lock(connection, dataset_id=dataset_id)
    _fill_dataset(connection, dataset_id)
    catalog.end_dataset(connection, dataset_id, status, reason, warnings)


def republish(connection: sa.Connection, user_id: str) -> None:
    """Write the list after a change by hand, keeping how the last run ended."""
    if dataset_id := acquire_write_lock(connection).dataset_id:
        _fill_dataset(connection, dataset_id)
    else:
        publish(connection, user_id, "complete", "none_left", [])


def mark_unfinished(connection: sa.Connection) -> None:
    """So that the dataset does not pass for current if the run is killed."""
    if dataset_id := read_state(connection).dataset_id:
        unset = dict.fromkeys(("stop_reason", "completed_at"))
        catalog.update_dataset(connection, dataset_id, status="in_progress", warnings=[], **unset)


def is_dataset_complete(connection: sa.Connection) -> bool:
    own = datasets.c.id == read_state(connection).dataset_id
    status: str | None = connection.scalar(sa.select(datasets.c.status).where(own))
    return status == "complete"


def describe_topic(topic: str) -> str:
    return f"Topic: {topic}"


def _fill_dataset(connection: sa.Connection, dataset_id: str) -> None:
    topic = read_state(connection).topic
    clear_items(connection, dataset_id)
    rows, total = read_entries(connection, topic), 0
    for page in count(1):
        items = [
            NewItem(page, n, key, values, {}, datetime.fromisoformat(at), values["link"], source)
            for n, (key, at, values) in enumerate(islice(rows, _ITEMS_PER_PAGE))
            for source in [values["found_on"] or values["link"]]
        ]
        store_items(connection, dataset_id, items)
        total += len(items)
        if len(items) < _ITEMS_PER_PAGE:
            break
    source_count = sa.select(sa.func.count()).select_from(sources)
    is_done, has_failed = sources.c.status == "done", sources.c.error.is_not(None)
    known = connection.execute(sa.select(datasets.c.metadata).where(datasets.c.id == dataset_id))
    catalog.update_dataset(
        connection,
        dataset_id,
        total_items=total,
        pages_scraped=connection.scalar(source_count.where(is_done)),
        errors=connection.scalar(source_count.where(has_failed)),
        metadata=known.scalar_one() | {"name": _DATASET_NAME, "about": describe_topic(topic)},
    )


def find_topic_notices(connection: sa.Connection) -> list[str]:
    if not (count := _count_unscored(connection, read_state(connection).topic)):
        return []
    message = (
        f"The scores of {counted(count, 'page')} are for an earlier topic, and are left blank."
    )
    return [Notice(message, "scores_outdated")]
