"""What someone does is not lost to a slow connection, or to a page that refreshes itself."""

import re
import threading

import pytest
from playwright.sync_api import expect
from support.catalogue import serve_listing
from support.processes import until
from support.server import served

from gleanery.workspace.users import UserWorkspace

KEEP_WHAT_ARRIVES = """document.addEventListener("shown", ({detail}) =>
    window.arrived = detail.querySelector("td .badge") ?? document.querySelector("td .badge"))"""


@pytest.fixture
def without_worker(workspace):
    with served(concurrency=None) as server:
        yield server


def test_a_page_is_not_shown_before_its_controls_work(server, visitor):
    page, held = visitor.page, []
    visitor.open(server.url)
    page.route("**/controls.js", lambda route: held.append(route))
    page.goto(f"{server.url}/jobs", wait_until="commit")
    until(lambda: page.evaluate("document.readyState") == "interactive" and held)
    page.wait_for_timeout(500)  # a chance to paint, which it must not take
    painted = page.evaluate("performance.getEntriesByType('paint').length")
    held[0].continue_()
    visitor.sees_heading("Jobs")
    assert painted == 0


def test_a_click_counts_when_the_page_refreshes_during_it(site, without_worker, visitor):
    workspace = without_worker.workspace
    job = workspace.crawl(site.url, background=True).job_id
    visitor.open(f"{without_worker.url}/jobs")
    visitor.page.get_by_role("main").get_by_role("link", name="Crawl").hover()
    visitor.page.mouse.down()
    visitor.page.evaluate(KEEP_WHAT_ARRIVES)
    workspace.cancel(job)
    until(lambda: visitor.page.evaluate("window.arrived?.textContent") == "Cancelled", 60)
    visitor.page.mouse.up()
    visitor.sees_heading("Crawl Cancelled")


def test_a_part_that_was_in_use_catches_up_afterwards(site, server, visitor):
    server.workspace.scrape(serve_listing(site), name="works")
    site.pages["/list?page=3"] = site.hang
    visitor.open(f"{server.url}/datasets/works")
    visitor.press("Run again")
    visitor.sees_heading("Running")
    visitor.page.get_by_role("heading", level=1).hover()
    visitor.page.mouse.down()
    (running,) = server.workspace.jobs(status="running")
    server.workspace.cancel(running["id"])
    expect(visitor.page.locator(".progress")).to_have_count(0)
    visitor.page.mouse.up()
    visitor.sees_heading("Cancelled")


def test_a_dataset_is_not_left_running_by_a_run_that_ends_as_it_is_shown(site, server, monkeypatch):
    url, asked, released = serve_listing(site), threading.Event(), threading.Event()
    page, under_way = site.pages["/list?page=3"], UserWorkspace.run_under_way
    site.pages["/list?page=3"] = lambda request: asked.set() or (released.wait(100) and page)
    job = server.workspace.scrape(url, background=True).job_id
    assert asked.wait(100)
    (dataset,) = until(server.workspace.datasets)

    def after_the_end(workspace, recipe_id):
        released.set()
        server.workspace.wait(job)
        return under_way(workspace, recipe_id)

    monkeypatch.setattr(UserWorkspace, "run_under_way", after_the_end)
    assert re.search("<h1>.*Complete</span>", server.get(f"/datasets/{dataset['id']}").text)


def test_a_run_that_ends_as_its_job_is_shown_still_leads_to_its_dataset(
    site, without_worker, monkeypatch
):
    job = without_worker.workspace.scrape(serve_listing(site), background=True).job_id
    read = UserWorkspace.job_with_result

    def before_the_run(workspace, job_id):
        found = read(workspace, job_id)
        if found["status"] == "queued":
            workspace.resume(job_id)
        return found

    monkeypatch.setattr(UserWorkspace, "job_with_result", before_the_run)
    assert "data-poll" in without_worker.get(f"/jobs/{job}/dataset").text
    assert without_worker.get(f"/jobs/{job}/dataset").headers["Location"].startswith("/datasets/")
