"""Every sighting of a link is kept. Links and their promotions are derived from those."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.state import as_text, is_scored_for, now, read_state
from gleanery.extract.links.links import Link
from gleanery.store.batches import changed_values, insert_rows, rows_where_in, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import classify_candidates as candidates
from gleanery.store.schema import collect_links as links
from gleanery.store.schema import collect_sightings as sightings
from gleanery.store.schema import collect_sources as sources

_BATCH = 2_000
_NEVER = 2.0  # a threshold that no score meets


class Scored(NamedTuple):
    link: Link
    relevancy: float


class Gain(NamedTuple):
    links: int = 0
    promoted: int = 0


def sighted_on(connection: sa.Connection, source_url: str) -> list[Scored]:
    query = sightings.select().where(sightings.c.source_url == source_url)
    return [
        Scored(Link(row.url, row.resource_key, row.link_text, row.context), row.relevancy)
        for row in connection.execute(query.order_by(sightings.c.resource_key))
    ]


def text_of_link(connection: sa.Connection, key: str, source_url: str | None) -> str:
    is_same = (sightings.c.resource_key == key) & (sightings.c.source_url == source_url)
    return connection.scalar(sa.select(sightings.c.link_text).where(is_same)) or ""


def record(
    connection: sa.Connection, source: sa.Row[Any], job_id: str, found: Sequence[Scored]
) -> None:
    """Within a run, the source added first is the first to see a link, whichever answers first."""
    if not found:
        return
    shared = {
        "source_url": source.url,
        "extracted_at": as_text(now(connection)),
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


def settle(
    connection: sa.Connection, keys: Collection[str], threshold: float, *, demote: bool = False
) -> Gain:
    """Bring these links, and their candidates, into line with their sightings."""
    ordered, gain = sorted(keys), Gain()
    for start in range(0, len(ordered), _BATCH):
        more = _settle(connection, ordered[start : start + _BATCH], threshold, demote)
        gain = Gain(gain.links + more.links, gain.promoted + more.promoted)
    return gain


def promote_stored(connection: sa.Connection, threshold: float) -> int:
    """Promote the links that an earlier run, with a higher threshold, passed over."""
    passed_over = ~links.c.promoted_to_classify & scores_enough(connection, threshold)
    keys = connection.scalars(sa.select(links.c.resource_key).where(passed_over)).all()
    return settle(connection, keys, threshold).promoted


def scores_enough(connection: sa.Connection, threshold: float) -> sa.ColumnElement[bool]:
    """Whether a link meets the threshold, by a sighting or by the page that it leads to."""
    by_page = links.c.resource_key.in_(_relevant_pages(connection, threshold))
    return (links.c.best_relevancy >= threshold) | by_page


def forget_source(connection: sa.Connection, source_url: str, *, since: str = "") -> None:
    """Take away its sightings, or those first made `since` a time."""
    is_chosen = (sightings.c.source_url == source_url) & (sightings.c.extracted_at >= since)
    forgotten = sightings.delete().where(is_chosen)
    settle(
        connection, connection.scalars(forgotten.returning(sightings.c.resource_key)).all(), _NEVER
    )


def _settle(connection: sa.Connection, keys: list[str], threshold: float, demote: bool) -> Gain:
    stored, listed = (_by_key(connection, table, keys) for table in (links, candidates))
    new: dict[sa.Table, list[dict[str, Any]]] = {links: [], candidates: []}
    changes: dict[sa.Table, dict[str, dict[str, Any]]] = {links: {}, candidates: {}}
    pages = _relevant_pages(connection, threshold).where(candidates.c.resource_key.in_(keys))
    relevant_pages = set(connection.scalars(pages))
    demoted, promoted, moment = [], 0, as_text(now(connection))
    for first in connection.execute(_first_and_best(), {"keys": keys}).all():
        key, best = first.resource_key, first.best_relevancy
        link, candidate = stored.pop(key, None), listed.get(key)
        was_promoted = bool(link and link.promoted_to_classify)
        is_relevant = best >= threshold or key in relevant_pages
        # A promoted link with no candidate is one that the user removed, and that stands.
        is_demoted = demote and candidate is not None and not is_relevant
        is_promoted = (was_promoted or is_relevant) and not is_demoted
        promoted += is_promoted and not was_promoted
        wanted = {
            **{
                n: getattr(first, n)
                for n in "url source_url link_text context extracted_at".split()
            },
            "resource_key": key,
            "ai_safety_relevancy": first.relevancy,
            "best_relevancy": best,
            "mentions": first.mentions,
            "promoted_to_classify": is_promoted,
        }
        if link is None:
            new[links].append(wanted)
        else:
            changes[links][link.url] = changed_values(link, wanted)
        origin = {"source": first.best_source, "source_url": first.best_source_url}
        origin["collect_relevancy"] = best
        if candidate is None and is_promoted and not was_promoted:
            row = {"url": first.url, "resource_key": key, "status": "new", "added_at": moment}
            new[candidates].append(row | origin)
        elif candidate is not None and candidate.source_url is not None:
            is_untouched = candidate.status == "new" and not candidate.taken_by
            address = {"url": first.url} if is_untouched else {}
            changes[candidates][candidate.url] = changed_values(candidate, origin | address)
        demoted += [key] * is_demoted
    for table in (links, candidates):
        insert_rows(connection, table, new[table])
        update_rows(connection, table, changes[table])
    if stored or demoted:  # what is left in `stored` has no sighting any more
        connection.execute(links.delete().where(links.c.resource_key.in_(stored)))
        unwanted = candidates.c.resource_key.in_([*stored, *demoted])
        is_spare = (candidates.c.status == "new") & candidates.c.granted.is_(None)
        connection.execute(candidates.delete().where(unwanted, is_spare))
    return Gain(len(new[links]), promoted)


def _relevant_pages(connection: sa.Connection, threshold: float) -> sa.Select[Any]:
    is_current = is_scored_for(read_state(connection).topic, candidates)
    is_relevant = candidates.c.data["relevance"].as_float() >= threshold
    return sa.select(candidates.c.resource_key).where(is_current, is_relevant)


def _by_key(connection: sa.Connection, table: sa.Table, keys: list[str]) -> dict[str, sa.Row[Any]]:
    query = sa.select(*(column for column in table.c if column.name != "data"))
    rows = rows_where_in(connection, query, table.c.resource_key, keys)
    return {row.resource_key: row for row in rows}


@cache
def _first_and_best() -> sa.Select[Any]:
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
