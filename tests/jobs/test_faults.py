"""Kills each kind of job at random points. The long form: FAULT_KILLS=50."""

import json
import os
import random
from pathlib import Path

import pytest
from support import hubs
from support.catalogue import numbers, serve_listing, work
from support.faults import resume_apart
from support.venue import marked, page

from gleanery import Workspace

KILLS = int(os.environ.get("FAULT_KILLS", "2"))
PAGES = 260 if "FAULT_KILLS" in os.environ else 140
MOST_FETCHED_AGAIN = 120


def scrape(workspace, site):
    workspace.scrape(serve_listing(site, PAGES, 3), name="works", background=True)
    return lambda: (list(workspace.rows("works")), len(workspace.datasets()))


def run(workspace, site):
    workspace.scrape(serve_listing(site, 3, 3, numbers), name="works")
    workspace.schedule("works", webhook=f"{site.url}/hook")
    site.pages["/hook"] = ""
    serve_listing(site, PAGES, 3, numbers)
    workspace.run("works", concurrency=8, background=True)
    return lambda: (
        list(workspace.rows("works")),
        workspace.recipe("works")["datasets"]["total_runs"],
        [job["complete"] for job in workspace.jobs() if job["kind"] == "webhook"],
    )


def crawl(workspace, site, pages=PAGES, **options):
    events = {f"/e/{n}": marked(work(n)["title"]) for n in range(1, pages)}
    site.pages = events | {"/": page("Programme", "", *events)}
    options = {"background": True, "max_pages": 1000, "concurrency": 8} | options
    workspace.crawl(site.url, **options)
    return lambda: (
        sorted((one["url"], one["status"]) for one in workspace.crawl_pages("latest")),
        sorted((one["title"], one["start_ts"]) for one in workspace.entities("events")),
    )


def extract(workspace, site):
    result = crawl(workspace, site, 40, background=False, extract=False)
    workspace.extract("latest", background=True)
    return result


def similarity(workspace, site):
    names = [f"{work(n)['artist']} {work(n)['title'].split()[0]}{n % 20 * 'a'}" for n in range(40)]
    rows = [{"name": name + ending} for name in names for ending in ("", ".")]
    Path("artists.json").write_text(json.dumps(rows))
    workspace.import_file("artists.json", type="artists")
    workspace.approve([entity["id"] for entity in workspace.entities("artists")])
    workspace.find_duplicates(background=True)
    return lambda: sorted(pair["similarity_score"] for pair in workspace.pairs(min_similarity=0))


def embed(workspace, site):
    workspace.scrape(serve_listing(site, 3, 100), name="works")
    workspace.embed("works", background=True)
    return lambda: hubs.stored(workspace, "embeddings", "text_hash")


def collect(workspace, site):
    titles = hubs.ON_BEES + hubs.ON_NEITHER
    site.pages = {f"/{n}": hubs.hub(*random.Random(n).sample(titles, 3)) for n in range(PAGES // 2)}
    workspace.add([site.url + path for path in site.pages])
    workspace.collect(topic=hubs.BEES, workers=8, limit=1000, background=True)
    return lambda: (
        list(workspace.rows("collected")),
        [(link["url"], link["source_url"]) for link in hubs.stored(workspace, "collect_links")],
        workspace.collect_status()["sources"],
    )


def classify(workspace, site):
    site.pages = {f"/{n}": page(work(n)["title"]) for n in range(PAGES // 2)}
    workspace.add([site.url + path for path in site.pages], phase="classify")
    workspace.classify(workers=8, limit=1000, background=True)
    return lambda: list(workspace.rows("collected"))


@pytest.mark.timeout(600 + 30 * KILLS)
@pytest.mark.parametrize(
    "queue", [scrape, run, crawl, extract, similarity, embed, collect, classify]
)
def test_a_job_that_is_killed_ends_as_if_it_had_not_been(site, new_location, queue):
    with Workspace.open(location := new_location()) as workspace:
        result = queue(workspace, site)
        statements = resume_apart(location)
        undisturbed = result()
    assert undisturbed and all(undisturbed)
    chance, kills = random.Random(f"{queue.__name__} {location[:8]}"), 0
    while kills < KILLS:
        with Workspace.open(location := new_location()) as workspace:
            result, fetched, has_ended = queue(workspace, site), set(), False
            while not has_ended:
                site.requests.clear()
                point = chance.randint(1, statements * 9 // 10) if kills < KILLS else None
                has_ended = resume_apart(location, point) is not None
                kills += not has_ended
                assert len(fetched.intersection(site.paths)) <= MOST_FETCHED_AGAIN
                fetched.update(site.paths)
            assert result() == undisturbed
            assert all(job["complete"] for job in workspace.jobs())
