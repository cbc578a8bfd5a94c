"""The links that sources have, and their promotion to candidates.

A sighting is one link seen on one source. All are kept, and the links and their promotions are
derived from them.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.state import is_scored_for, read_state, timestamp
from gleanery.extract.links.links import HubLink
from gleanery.store.batches import changed_values, insert_rows, rows_where_in, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import classify_candidates as candidates
from gleanery.store.schema import collect_links as links
from gleanery.store.schema import collect_sightings as sightings
from gleanery.store.schema import collect_sources as sources

_BATCH = 2_000
_UNREACHABLE_SCORE = 2.0


class ScoredLink(NamedTuple):
    link: HubLink
    relevancy: float


class LinkCounts(NamedTuple):
    """How many links are new, and how many were newly promoted."""

    links: int = 0
    promoted: int = 0


def read_sightings(connection: sa.Connection, source_url: str) -> list[ScoredLink]:
    query = sightings.select().where(sightings.c.source_url == source_url)
    return [
        ScoredLink(HubLink(row.url, row.resource_key, row.link_text, row.context), row.relevancy)
        for row in connection.execute(query.order_by(sightings.c.resource_key))
    ]


def read_link_text(connection: sa.Connection, key: str, source_url: str | None) -> str:
    is_same = (sightings.c.resource_key == key) & (sightings.c.source_url == source_url)
    return connection.scalar(sa.select(sightings.c.link_text).where(is_same)) or ""


def record_sightings(
    connection: sa.Connection, source: sa.Row[Any], job_id: str, found: Sequence[ScoredLink]
) -> None:
    """Store the links that were seen on a source.

    Within a run, the source that was added first counts as the first to see a link, whichever
    answered first.
    """
    if not found:
        return
    shared = {
        "source_url": source.url,
        "extracted_at": timestamp(connection),
        "precedence": f"{job_id} {source.added_at}",
    }
    rows = [
        {"resource_key": key, "url": url, "link_text": text, "context": context, "relevancy": score}
        | shared
        for (url, key, text, context), score in found
    ]
    insert = upsert(connection, sightings)
    renewed = {name: insert.excluded[name] for name in ("relevancy", "context")}
    keys = ["resource_key", "source_url"]
    connection.execute(insert.on_conflict_do_update(index_elements=keys, set_=renewed), rows)


def sync_links(
    connection: sa.Connection, keys: Collection[str], threshold: float, *, demote: bool = False
) -> LinkCounts:
    """Update these links, and their candidates, to match their sightings."""
    ordered, counts = sorted(keys), LinkCounts()
    for start in range(0, len(ordered), _BATCH):
        more = _sync_batch(connection, ordered[start : start + _BATCH], threshold, demote)
        counts = LinkCounts(counts.links + more.links, counts.promoted + more.promoted)
    return counts


def promote_stored(connection: sa.Connection, threshold: float) -> int:
    """Promote the links that an earlier run, with a higher threshold, passed over."""
    passed_over = ~links.c.promoted_to_classify & meets_threshold(connection, threshold)
    keys = connection.scalars(sa.select(links.c.resource_key).where(passed_over)).all()
    return sync_links(connection, keys, threshold).promoted


def meets_threshold(connection: sa.Connection, threshold: float) -> sa.ColumnElement[bool]:
    """Whether a link meets the threshold, by a sighting or by the page that it leads to."""
    by_page = links.c.resource_key.in_(_select_relevant_pages(connection, threshold))
    return (links.c.best_relevancy >= threshold) | by_page


def forget_source(connection: sa.Connection, source_url: str, *, since: str = "") -> None:
    """Delete a source's sightings, or only those first made `since` a time."""
    is_chosen = (sightings.c.source_url == source_url) & (sightings.c.extracted_at >= since)
    forgotten = sightings.delete().where(is_chosen)
    keys = connection.scalars(forgotten.returning(sightings.c.resource_key)).all()
    sync_links(connection, keys, _UNREACHABLE_SCORE)


def _sync_batch(
    connection: sa.Connection, keys: list[str], threshold: float, demote: bool
) -> LinkCounts:
    stored, listed = (_rows_by_key(connection, table, keys) for table in (links, candidates))
    new: dict[sa.Table, list[dict[str, Any]]] = {links: [], candidates: []}
    changes: dict[sa.Table, dict[str, dict[str, Any]]] = {links: {}, candidates: {}}
    pages = _select_relevant_pages(connection, threshold).where(candidates.c.resource_key.in_(keys))
    relevant_pages = set(connection.scalars(pages))
    demoted, promoted, added_at = [], 0, timestamp(connection)
    for first in connection.execute(_select_first_and_best(), {"keys": keys}).all():
        key = first.resource_key
        link, candidate = stored.pop(key, None), listed.get(key)
        was_promoted = bool(link and link.promoted_to_classify)
        is_relevant = first.best_relevancy >= threshold or key in relevant_pages
        # A promoted link with no candidate is one that the user removed, and that stands.
        is_demoted = demote and candidate is not None and not is_relevant
        values = _link_values(first, is_promoted=(was_promoted or is_relevant) and not is_demoted)
        if link is None:
            new[links].append(values)
        else:
            changes[links][link.url] = changed_values(link, values)
        if is_demoted:
            demoted.append(key)
        elif is_relevant and not was_promoted:
            promoted += 1
            if candidate is None:
                row = {"url": first.url, "resource_key": key, "status": "new", "added_at": added_at}
                new[candidates].append(row | _best_source(first))
        if candidate is not None and candidate.source_url is not None:
            changes[candidates][candidate.url] = _candidate_changes(candidate, first)
    for table in (links, candidates):
        insert_rows(connection, table, new[table])
        update_rows(connection, table, changes[table])
    if stored or demoted:  # what is left in `stored` has no sighting any more
        connection.execute(links.delete().where(links.c.resource_key.in_(stored)))
        unwanted = candidates.c.resource_key.in_([*stored, *demoted])
        is_spare = (candidates.c.status == "new") & candidates.c.granted.is_(None)
        connection.execute(candidates.delete().where(unwanted, is_spare))
    return LinkCounts(len(new[links]), promoted)


def _link_values(first: sa.Row[Any], *, is_promoted: bool) -> dict[str, Any]:
    names = "url resource_key source_url link_text context extracted_at best_relevancy mentions"
    values = {name: getattr(first, name) for name in names.split()}
    return values | {"ai_safety_relevancy": first.relevancy, "promoted_to_classify": is_promoted}


def _best_source(first: sa.Row[Any]) -> dict[str, Any]:
    return {
        "source": first.best_source,
        "source_url": first.best_source_url,
        "collect_relevancy": first.best_relevancy,
    }


def _candidate_changes(candidate: sa.Row[Any], first: sa.Row[Any]) -> dict[str, Any]:
    values = _best_source(first)
    if candidate.status == "new" and not candidate.taken_by:
        values["url"] = first.url
    return changed_values(candidate, values)


def _select_relevant_pages(connection: sa.Connection, threshold: float) -> sa.Select[Any]:
    is_current = is_scored_for(read_state(connection).topic, candidates)
    is_relevant = candidates.c.data["relevance"].as_float() >= threshold
    return sa.select(candidates.c.resource_key).where(is_current, is_relevant)


def _rows_by_key(
    connection: sa.Connection, table: sa.Table, keys: list[str]
) -> dict[str, sa.Row[Any]]:
    query = sa.select(*(column for column in table.c if column.name != "data"))
    rows = rows_where_in(connection, query, table.c.resource_key, keys)
    return {row.resource_key: row for row in rows}


@cache
def _select_first_and_best() -> sa.Select[Any]:
    """Each link's first sighting, with the source and score of its best. Indexes find both."""
    key = sightings.c.resource_key
    counts = sa.select(key, sa.func.count().label("mentions"))
    seen = counts.where(key.in_(sa.bindparam("keys", expanding=True))).group_by(key).subquery()
    other, best = sightings.alias(), sightings.alias()
    among = sa.select(other.c.source_url).where(other.c.resource_key == seen.c.resource_key)

    def top(table: sa.FromClause, *order: Any) -> sa.ColumnElement[bool]:
        source = among.order_by(*order, other.c.precedence).limit(1).correlate(seen)
        is_same = table.c.resource_key == seen.c.resource_key
        return is_same & (table.c.source_url == source.scalar_subquery())

    joined = seen.join(sightings, top(sightings)).join(best, top(best, other.c.relevancy.desc()))
    return sa.select(
        sightings,
        seen.c.mentions,
        best.c.source_url.label("best_source_url"),
        best.c.relevancy.label("best_relevancy"),
        sources.c.source.label("best_source"),
    ).select_from(joined.join(sources, sources.c.url == best.c.source_url))
