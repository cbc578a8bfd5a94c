"""The reading list as rows: links and candidates together, the most relevant first."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.state import awaits_score, is_scored_for
from gleanery.core.sentences import shorten
from gleanery.extract.links.context import is_label
from gleanery.store.schema import classify_candidates as candidates
from gleanery.store.schema import collect_links as links
from gleanery.store.schema import collect_sightings as sightings
from gleanery.store.schema import collect_sources as sources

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

_IS_CHOSEN = candidates.c.granted.is_not(None)
IS_LISTED = _IS_CHOSEN | sa.exists().where(
    links.c.resource_key == candidates.c.resource_key, links.c.promoted_to_classify
).correlate(candidates)
"""A candidate whose link has been demoted keeps what is known of it, but is left out."""


class Entry(NamedTuple):
    key: str
    at: str
    values: dict[str, Any]


def entries(connection: sa.Connection, topic: str, least: float | None = None) -> Iterator[Entry]:
    """Those on the list; or, with `least`, all that score that much, promoted or not."""
    seen: set[str] = set()
    # A page that was read at one address outranks the text of a link to another of its addresses.
    is_read = candidates.c.work_key.is_not(None) & IS_LISTED
    read = set(connection.scalars(sa.select(candidates.c.work_key).where(is_read)))
    query = _query(_relevance(connection, topic), least)
    result = connection.execute(query, execution_options={"yield_per": 1000})
    with result:
        for row in result:
            work = row.work_key or row.key
            if work not in seen and (row.data or work not in read):
                seen.add(work)
                yield Entry(row.key, row.at, _values(row))


def count_unscored(connection: sa.Connection, topic: str) -> int:
    """The sources and fetched pages whose scores are still those of an earlier topic."""
    counts = (
        sa.select(sa.func.count()).where(awaits_score(topic, t)) for t in (sources, candidates)
    )
    return sum(connection.execute(count).scalar_one() for count in counts)


def _relevance(connection: sa.Connection, topic: str) -> sa.ColumnElement[Any]:
    """The page's score once it is fetched, or else the link's best. Null if for another topic."""
    of_link: sa.ColumnElement[Any] = links.c.best_relevancy
    if count_unscored(connection, topic):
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


def _query(relevance: sa.ColumnElement[Any], least: float | None) -> sa.Select[Any]:
    first, is_same = sa.func.coalesce, links.c.resource_key == candidates.c.resource_key
    found_on = first(candidates.c.source_url, links.c.source_url)
    columns = sa.select(
        first(links.c.resource_key, candidates.c.resource_key).label("key"),
        first(candidates.c.url, links.c.url).label("url"),
        first(candidates.c.processed_at, links.c.extracted_at, candidates.c.added_at).label("at"),
        sa.type_coerce(relevance, sa.Double).label("relevance"),
        first(candidates.c.source, sources.c.source).label("source"),
        first(links.c.mentions, 0).label("mentions"),
        found_on.label("found_on"),
        *candidates.c["data", "work_key", "error"],
        *sightings.c["link_text", "context"],
    )

    def among(pairs: sa.Join) -> sa.Select[Any]:
        seen = (sightings.c.resource_key == links.c.resource_key) & (
            sightings.c.source_url == found_on
        )
        return columns.select_from(
            pairs.outerjoin(sightings, seen).outerjoin(sources, sources.c.url == found_on)
        )

    is_promoted, is_candidate = links.c.promoted_to_classify, candidates.c.url.is_not(None)
    is_wanted = is_promoted & is_candidate if least is None else ~is_promoted | is_candidate
    both = sa.union_all(
        among(links.outerjoin(candidates, is_same)).where(is_wanted | _IS_CHOSEN),
        among(candidates.outerjoin(links, is_same)).where(links.c.url.is_(None), _IS_CHOSEN),
    ).subquery()
    query = sa.select(both).where(first(both.c.relevance, 1) >= (least or 0))
    return query.order_by(both.c.relevance.desc().nulls_last(), both.c.mentions.desc(), both.c.key)


def _values(row: sa.Row[Any]) -> dict[str, Any]:
    data, text = row.data or {}, row.link_text or ""
    named = shorten(row.context or "", 200) if is_label(text) else text
    return {
        "title": data.get("title") or named or row.url,
        "link": row.url,
        "relevance": row.relevance,
        **{n: data.get(n) or None for n in ("authors", "date", "kind", "summary", "categories")},
        "context": row.context or None,
        "found_on": row.found_on,
        "source": row.source,
        "mentions": row.mentions,
        "error": row.error,
    }
