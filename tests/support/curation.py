"""Puts entities and scored pairs straight into a workspace, as a crawl and matching would."""

from gleanery.core.entities.cleaning import clean_values
from gleanery.core.entities.found import FoundEntity
from gleanery.core.records import utc_now
from gleanery.core.settings import load_settings
from gleanery.crawl.request import CrawlRequest
from gleanery.curate.observations import EntityWriter, Observation, origin_hash
from gleanery.curate.similarity.links import ensure_links, store_scores
from gleanery.curate.type_store import find_type
from gleanery.fetch.options import Access, build_execution
from gleanery.jobs.store import create_job
from gleanery.store.schema import crawl_jobs, jobs


def new_job(workspace, seed="https://north.example/"):
    request = CrawlRequest(
        url=seed,
        max_pages=1,
        search_term=None,
        include_subdomains=False,
        include=[],
        exclude=[],
        sitemaps=False,
        refresh=False,
        execution=build_execution(load_settings(), obey_robots=True),
        access=Access(seed),
        extraction=None,
        notices=[],
    )
    job = create_job(workspace._database, "local", "crawl", request.model_dump(mode="json"))
    with workspace._database.write() as connection:
        connection.execute(jobs.update().where(jobs.c.id == job).values(status="completed"))
        row = {"user_id": "local", "kind": "crawl", "status": "completed", "created_at": utc_now()}
        connection.execute(crawl_jobs.insert().values(id=job, seed_url=seed, **row))
    return job


def read(workspace, *records, type="artists", page="https://north.example/", job=None, **how):
    """Store what a page says now, and return the ids of its entities that are present."""
    job = job or new_job(workspace, page)
    how = {"method": "list", "confidence": 0.8} | how
    with workspace._database.write() as connection:
        entity_type = find_type(connection, type)
        rows = [{entity_type.label: r} if isinstance(r, str) else r for r in records]
        found = [FoundEntity(clean_values(entity_type, r), source_text=str(r), **how) for r in rows]
        sightings = [Observation(one, page) for one in found]
        EntityWriter(job, origin_hash("page", page), entity_type).store(connection, sightings)
    return [e["id"] for e in workspace.entities(type, page=page) if not e["vanished_at"]]


def approved(workspace, *records, type="artists"):
    """One approved entity for each record, each from a page of its own."""
    first = len(workspace.review_pages())
    ids = [
        read(workspace, record, type=type, page=f"https://north.example/{first + number}")[0]
        for number, record in enumerate(records)
    ]
    workspace.approve(ids)
    return ids


def link(workspace, a, b, score=0.9):
    type = workspace.entity(a)["entity_type"]
    with workspace._database.write() as connection:
        store_scores(connection, type, [(a, b, score, ["alike"])])
        return ensure_links(connection, type, [(a, b)])[0].link_id


def clusters(workspace):
    records = [workspace.golden_record(r["entity_id"]) for r in workspace.golden_records()]
    return {frozenset(record["source_ids"]) for record in records}
