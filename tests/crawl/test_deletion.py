import json
import random
import threading

import pytest
from support.processes import until
from support.venue import marked, page

from gleanery import GleaneryError, UsageError
from gleanery.workspace.users import UserWorkspace


@pytest.fixture
def venue(site):
    site.pages = {"/": page("Home", "", "/a", "/b"), "/a": marked("Night Swim"), "/b": page("B")}
    return site


def test_a_deleted_crawl_leaves_its_records_and_decisions(venue, each_workspace):
    workspace = each_workspace
    crawl = workspace.crawl(venue.url)
    workspace.extract("latest", again=True)
    workspace.approve(job="latest")
    record = workspace.golden_record(workspace.golden_records("events")[0]["entity_id"])
    assert workspace.delete_crawl("latest") == 3
    assert workspace.crawls() == []
    assert not {job["kind"] for job in workspace.jobs()} & {"crawl", "extract"}
    assert workspace.golden_record(record["entity_id"]) == record
    for ask in (workspace.page, workspace.crawl_pages, workspace.delete_crawl):
        with pytest.raises(GleaneryError, match=r"[Nn]o crawl"):
            ask(venue.url)
    assert len(workspace.entities(job=crawl.job_id)) == 1
    assert workspace.crawl(venue.url).reused == 0
    assert [one["review_status"] for one in workspace.entities()] == ["approved"]


def test_pages_that_another_crawl_has_are_kept(venue, each_workspace):
    first = each_workspace.crawl(venue.url)
    each_workspace.crawl(venue.url, exclude="/b")
    assert each_workspace.delete_crawl(first.job_id) == 1
    assert each_workspace.extract("latest", again=True).entities == {"events": 1}
    assert each_workspace.delete_crawl("latest") == 2


def test_the_command_asks_first_and_gives_the_space_back(site, cli, tmp_path):
    noise = random.Random(1)
    site.pages = {"/": page("Home", "", *(f"/{name}" for name in "abcdefgh"))}
    site.fallback = lambda request: page(request.path, noise.randbytes(100_000).hex(" ", 4))
    assert cli("crawl", site.url, "--no-extract", "--no-sitemaps").returncode == 0

    def size():
        return sum(file.stat().st_size for file in tmp_path.glob("workspace.db*"))

    before, refused = size(), cli("crawls", "delete", "latest")
    assert (refused.returncode, "--yes" in refused.stderr) == (2, True)
    done = cli("crawls", "delete", "latest", "--yes", "--json")
    assert json.loads(done.stdout)["pages_deleted"] == 9
    assert size() < before / 4


def test_only_its_user_deletes_a_crawl(venue, server):
    job = UserWorkspace(server.workspace, "ines").crawl(venue.url).job_id
    with pytest.raises(UsageError, match="ines's"):
        UserWorkspace(server.workspace, "bo").delete_crawl(job)
    assert server.delete(f"/api/crawl/jobs/{job}").json() == {"pages": 3}
    assert server.get(f"/api/crawl/jobs/{job}").status_code == 404


def test_pages_are_not_deleted_under_a_running_crawl(venue, workspace):
    first, release = workspace.crawl(venue.url), threading.Event()
    venue.pages["/slow"] = lambda request: release.wait(60) and page("Slow", "", "/a")
    second = threading.Thread(target=workspace.crawl, args=[f"{venue.url}/slow"])
    second.start()
    until(lambda: "/slow" in venue.paths)
    with pytest.raises(GleaneryError, match="is running"):
        workspace.delete_crawl(first.job_id)
    release.set()
    second.join()
    assert workspace.delete_crawl(first.job_id) == 2
