"""What a method returns is what its TypedDict says."""

import inspect
from typing import get_args, get_origin

from pydantic import TypeAdapter
from support import hubs
from support.catalogue import serve_listing
from support.curation import approved, link
from support.venue import marked

from gleanery.core.records import ResultPage


def checked(method, *args, **kwargs):
    """Call the method, and fail if its result lacks a declared key or has the wrong type."""
    result, declared = method(*args, **kwargs), inspect.signature(method).return_annotation
    if get_origin(declared) is ResultPage:
        declared = list[get_args(declared)]
    assert result
    assert TypeAdapter(declared).validate_python(result, strict=True) == result
    return result


def test_recipes_datasets_and_jobs(workspace, site):
    run = workspace.scrape(serve_listing(site, pages=1), name="works")
    workspace.run("works")
    for method in (workspace.recipes, workspace.sources, workspace.datasets, workspace.jobs):
        checked(method)
    for method in (workspace.source, workspace.items, workspace.columns, workspace.changes):
        checked(method, "works")
    checked(workspace.schedule, "works", "@daily")
    checked(workspace.search, "viaduct", "works", mode="keywords")
    checked(workspace.import_dataset, "works", "events", dry_run=True)
    checked(workspace.job_log, run.job_id)
    checked(workspace.usage)
    checked(workspace.create_token, "ines")
    checked(workspace.tokens)
    checked(workspace.create_publication, "works")
    checked(workspace.publications)


def test_crawls_and_the_reading_list(workspace, site):
    site.pages = {"/venue": marked("Kiln Night"), "/hub": hubs.hub(*hubs.ON_BEES)}
    workspace.crawl(f"{site.url}/venue")
    checked(workspace.crawls)
    checked(workspace.crawl_pages, "latest")
    checked(workspace.page, f"{site.url}/venue")
    checked(workspace.add, f"{site.url}/hub")
    workspace.collect(topic=hubs.BEES)
    checked(workspace.links)
    checked(workspace.collect_status)


def test_review_and_golden_records(workspace):
    first, second = approved(workspace, {"name": "Ines Marr"}, {"name": "Inès Marr"})
    link_id = link(workspace, first, second)
    for method in (workspace.types, workspace.entities, workspace.review_pages, workspace.pairs):
        checked(method)
    checked(workspace.preview, link_id)
    checked(workspace.merge_above, 0.5)
    (golden_id,) = checked(workspace.commit)["golden_ids"]
    checked(workspace.golden_records)
    checked(workspace.golden_record, golden_id)
    checked(workspace.reject, first)
    checked(workspace.undo)
    checked(workspace.add_review_rule, "artists")
    checked(workspace.add_entity, "artists", {"name": "Jo Ng"})
    checked(workspace.audit)
