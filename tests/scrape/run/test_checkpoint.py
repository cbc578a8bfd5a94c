"""A job that an earlier release parked goes on from the phase that it was in.

`parked_jobs.sql` is a workspace of format 0006, as that release left it after three Ctrl-Cs.
"""

import base64
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.catalogue import path_of, serve_listing, titles
from support.item_pages import MEDIA, serve_artworks
from support.stored_workspace import SITE

from gleanery import Workspace
from gleanery.scrape.recipes.sources import SourceSample
from gleanery.scrape.run.checkpoint import ListingState, RunSetup, ScrapeCheckpoint, SourceCheck
from gleanery.scrape.run.job import ScrapePhase


@pytest.fixture
def parked(site):
    """The ids and checkpoints of the parked jobs, by the names of their recipes."""
    serve_listing(site, pages=4, size=4)
    serve_artworks(site, 16)
    dump = Path(__file__).with_name("parked_jobs.sql").read_text("utf-8")
    with closing(sqlite3.connect("parked.db")) as database:
        database.executescript(dump.replace(SITE, site.url))
        jobs = database.execute("SELECT id, checkpoint FROM jobs WHERE status = 'queued'")
        checkpoints = {job_id: json.loads(stored) for job_id, stored in jobs}
    return {stored["recipe_name"]: (job_id, stored) for job_id, stored in checkpoints.items()}


def resume(job_id):
    with Workspace.open("parked.db") as workspace:
        (run,) = workspace.resume(job_id)
        return run, list(workspace.rows(run.dataset_id))


def test_each_checkpoint_tells_its_phase_and_keeps_its_keys(parked):
    states = {name: ScrapeCheckpoint.load(stored) for name, (_, stored) in parked.items()}
    assert {name: ScrapePhase.of(state) for name, state in states.items()} == {
        "check": ScrapePhase.CHECK,
        "listing": ScrapePhase.LISTING,
        "details": ScrapePhase.DETAILS,
    }
    for name, state in states.items():
        assert state.dump().keys() >= parked[name][1].keys()
        assert ScrapeCheckpoint.load(state.dump()) == state


def test_no_two_parts_of_a_checkpoint_share_a_key():
    parts = (RunSetup, SourceCheck, ListingState, ScrapeCheckpoint)
    keys = [key for part in parts for key in part.model_fields]
    assert len(keys) == len(set(keys))


def test_a_rerun_parked_before_its_check_starts_at_page_one(parked, site):
    run, rows = resume(parked["check"][0])
    assert (run.complete, run.stop_reason) == (True, "page_limit")
    assert [row["title"] for row in rows] == titles(8)
    assert site.paths == [path_of(1), path_of(2)]


def test_a_walk_parked_after_page_two_fetches_only_the_rest(parked, site):
    run, rows = resume(parked["listing"][0])
    assert (run.complete, run.pages) == (True, 4)
    assert [row["title"] for row in rows] == titles(16)
    assert site.paths == [path_of(3), path_of(4)]


def test_a_run_parked_among_its_detail_pages_fetches_only_the_unread(parked, site):
    job_id, stored = parked["details"]
    run, rows = resume(job_id)
    assert (run.complete, run.detail_pages) == (True, 16)
    assert [row["medium"] for row in rows] == [MEDIA[n % 3] for n in range(1, 17)]
    assert 0 < len(site.paths) == 16 - stored["details"]["read"] < 16


def test_the_screenshot_of_a_stored_draft_reads_back_whole():
    picture = bytes(range(256))
    texts = {"markdown_excerpt": "", "html_excerpt": "", "sample_items": []}
    as_released = SourceSample(**texts, screenshot=base64.b64encode(picture).decode())
    assert as_released.model_dump()["screenshot"] == picture
    assert SourceSample(**as_released.model_dump(mode="json")).screenshot == picture
