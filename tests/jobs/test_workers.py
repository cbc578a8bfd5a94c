import json
import signal
import threading
import time
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path

import pytest
from support import hubs
from support.assistant import assistant
from support.catalogue import path_of, serve_listing, titles
from support.postgres import running_server
from support.processes import descendants, is_running, until, worker
from support.providers import MODELS
from support.scripted import serve_scripted
from support.site import Reply, Site, in_turn
from support.venue import marked

from gleanery import GleaneryError, UsageError, Workspace
from gleanery.store.schema import jobs, workers


def stall_once(site, path):
    """The event is set when the page is first asked for, and that request gets no answer."""
    reached = threading.Event()
    page = site.pages[path]

    def stall(request):
        site.pages[path] = page
        reached.set()
        return site.hang(request)

    site.pages[path] = stall
    return reached


def titles_of(workspace, name):
    return [row["title"] for row in workspace.rows(name)]


def test_a_worker_takes_jobs_of_every_kind(site, location, cli):
    site.pages = {"/venue": marked("Kiln Night"), "/hub": hubs.hub(*hubs.ON_BEES, base=site.url)}
    with Workspace.open(location) as workspace:
        workspace.scrape(serve_listing(site), name="works")
        workspace.crawl(f"{site.url}/venue", extract=False)
        workspace.add(f"{site.url}/hub")
        workspace.add(f"{site.url}/venue", phase="classify")
        site.requests.clear()
        queued = cli("run", "works", "--background", "--db", location)
        assert (queued.returncode, site.requests) == (0, [])
        assert "No worker is running" in queued.stderr
        for outcome in (
            workspace.scrape(f"{site.url}/list", name="more", background=True),
            workspace.crawl(f"{site.url}/hub", max_pages=1, background=True),
            workspace.extract(f"{site.url}/venue", background=True),
            workspace.find_duplicates(background=True),
            workspace.embed("works", background=True),
            workspace.collect(topic=hubs.BEES, background=True),
            workspace.classify(background=True),
        ):
            assert (outcome.stop_reason, outcome.complete) == ("queued", False)
        assert len(workspace.jobs(status="queued")) == 8

        assert cli("worker", "--until-idle", "--db", location).returncode == 0

        assert [job["complete"] for job in workspace.jobs()] == [True] * 10
        assert titles_of(workspace, "more") == titles(20)
        assert [event["title"] for event in workspace.entities("events")] == ["Kiln Night"]
        assert workspace.workers() == []
        job = queued.stdout.strip()
        assert workspace.job(job)["progress"]["summary"] == "20 rows from 4 pages"
        assert [line["message"].split()[0] for line in workspace.job_log(job)] == [
            "Queued.",
            "Started",
            "20",
            "Complete",
        ]
    assert json.loads(cli("jobs", "wait", job, "--json", "--db", location).stdout)["items"] == 20


def test_three_workers_outlast_a_kill_and_a_restart_and_keep_to_the_delay(postgres_programs):
    delay = 0.5
    with ExitStack() as stack:
        location, restart = stack.enter_context(running_server(postgres_programs))
        workspace = stack.enter_context(Workspace.open(location))
        sites = [stack.enter_context(closing(Site(address=f"127.0.0.{n}"))) for n in (1, 2, 3)]
        three = [stack.enter_context(worker(location, "--concurrency", 4, name=n)) for n in "abc"]
        names = {f"{site.port}-{n}": serve_listing(site, pages=12) for site in sites for n in "xy"}
        for name, url in names.items():
            workspace.scrape(url, name=name, delay=int(delay * 1000), background=True)
        until(lambda: all(len(site.paths) > 5 for site in sites))
        runners = [job["runner"] for job in workspace.jobs(status="running")]
        victim = next(one for one in three if f"{one.pid}@" in runners[0])
        victim.kill()
        until(lambda: all(len(site.paths) > 12 for site in sites))
        restart()

        until(lambda: len(workspace.jobs(status="completed")) == 6, 200)

        assert [titles_of(workspace, name) for name in names] == [titles(60)] * 6
        assert len(workspace.datasets()) == 6
        assert len(set(runners)) > 1
        assert [one.poll() for one in three if one is not victim] == [None, None]
    for site in sites:
        times = sorted(r.at for r in site.requests if r.path != "/robots.txt")
        gaps = [later - earlier for earlier, later in pairwise(times)]
        # A request may be slow to arrive, and so come close to the next, but none is added.
        assert all(sum(gaps[n : n + 4]) > 3.2 * delay for n in range(len(gaps) - 3)), gaps


def test_a_frozen_worker_that_returns_cannot_overwrite_newer_work(site, new_postgres):
    url, location = serve_listing(site), new_postgres()
    asked, thawed = threading.Event(), threading.Event()
    page = site.pages[path_of(3)]

    def late(request):
        site.pages[path_of(3)] = page
        asked.set()
        thawed.wait(100)
        return page.replace("no. ", "stale no. ")

    site.pages[path_of(3)] = late
    with Workspace.open(location) as workspace, worker(location, name="frozen") as frozen:
        job = workspace.scrape(url, name="works", timeout=100_000, background=True).job_id
        assert asked.wait(60)
        frozen.send_signal(signal.SIGSTOP)
        with workspace._database.write() as connection:  # as after half a minute
            connection.execute(jobs.update().values(lease_expires_at=0))
            connection.execute(workers.update().values(expires_at=0))
        with worker(location, name="other"):
            assert workspace.wait(job, timeout=100).complete
        thawed.set()
        frozen.send_signal(signal.SIGCONT)
        until(
            lambda: "has taken over" in frozen.log.read_text() or "ended" in frozen.log.read_text()
        )
        assert titles_of(workspace, "works") == titles(20)
        assert workspace.job(job)["complete"]
        assert f"Taken over from {frozen.pid}@" in str(workspace.job_log(job))


def test_a_slow_host_does_not_hold_up_another_and_a_stopped_worker_hands_back(
    site, other_site, workspace
):
    site.fallback = site.hang
    slow = [workspace.crawl(f"{site.url}/{n}", background=True).job_id for n in range(6)]
    with worker(workspace._database.name, "--concurrency", 4) as process:
        until(lambda: site.requests)
        quick = workspace.scrape(serve_listing(other_site), background=True)
        assert workspace.wait(quick.job_id, timeout=25).complete
        process.terminate()
        assert process.wait(60) == 0
    assert {workspace.job(job)["status"] for job in slow} == {"queued"}


@pytest.mark.parametrize("sizes", [(1, 3), (3, 1)])
def test_each_worker_has_its_own_concurrency(location, sizes):
    with ExitStack() as stack:
        workspace = stack.enter_context(Workspace.open(location))
        two = [stack.enter_context(worker(location, "--concurrency", n, name=n)) for n in sizes]
        sites = [stack.enter_context(closing(Site())) for _ in range(6)]
        released = threading.Event()
        for site in sites:
            url, page = serve_listing(site, pages=1), site.pages["/list"]
            site.pages["/list"] = lambda request, page=page: released.wait(100) and page
            workspace.scrape(url, timeout=100_000, background=True)
        until(lambda: len(workspace.jobs(status="running")) >= 4)
        time.sleep(2)  # for a worker that would take too many
        runners = [job["runner"].partition("@")[0] for job in workspace.jobs(status="running")]
        assert tuple(runners.count(str(one.pid)) for one in two) == sizes
        released.set()
        until(lambda: len(workspace.jobs(status="completed")) == 6)
        for job in workspace.jobs():
            assert str(workspace.job_log(job["id"])).count(" by ") == 1


def test_an_assistant_runs_its_own_jobs_and_leaves_the_others_to_workers(
    site, other_site, workspace, loopback_allowed
):
    other = workspace.scrape(serve_listing(other_site), background=True).job_id
    with assistant() as mcp:
        assert mcp.call("scrape_url", url=serve_listing(site), wait=50)["complete"]
        assert workspace.workers() == []
    assert (workspace.job(other)["status"], other_site.requests) == ("queued", [])


def test_a_cancel_ends_a_browser_run_and_its_browser(site, workspace, chromium, cli):
    url = serve_scripted(site, "button", pages=5)
    reached = stall_once(site, "/batch/4")
    job = workspace.scrape(url, background=True).job_id
    with worker(workspace._database.name) as process:
        assert reached.wait(120)
        browser = descendants(process.pid)
        assert "is cancelled" in cli("jobs", "cancel", job).stderr
        until(lambda: not any(map(is_running, browser)), 20)
        assert browser and process.poll() is None
    assert workspace.wait(job).status == "cancelled"


def test_a_job_that_no_one_runs_is_cancelled_at_once_and_can_be_tried_again(site, each_workspace):
    workspace = each_workspace
    site.pages["/"] = in_turn(Reply(status=404), marked("Kiln Night"))
    job = workspace.scrape(serve_listing(site), background=True).job_id
    with pytest.raises(UsageError, match="has not ended"):
        workspace.retry(job)
    assert (workspace.cancel(job)["status"], site.requests) == ("cancelled", [])
    with pytest.raises(GleaneryError, match="already ended"):
        workspace.cancel(job)
    assert workspace.retry(job, background=False).items == 20
    with pytest.raises(GleaneryError, match="404"):
        workspace.crawl(site.url)
    (failed,) = workspace.jobs(status="failed")
    assert workspace.retry(failed["id"]).entities["events"] == 1


def test_a_job_that_a_worker_cannot_start_fails_with_the_cause(site, workspace, monkeypatch, cli):
    workspace.scrape(serve_listing(site), name="works")
    job = workspace.embed("works", background=True).job_id
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")
    cli("worker", "--until-idle")
    assert workspace.job(job)["status"] == "failed"
    assert "embedder setting is none" in cli("jobs", "log", "latest").stdout


def test_a_queued_run_writes_its_file_only_where_the_worker_shares_the_disk(site, location, cli):
    done = cli("scrape", serve_listing(site), "-o", "rows.csv", "--background", "--db", location)
    if "://" in location:
        assert (done.returncode, "another machine" in done.stderr) == (2, True)
    cli("worker", "--until-idle", "--db", location)
    assert Path("rows.csv").exists() == bool(site.paths) == ("://" not in location)


def test_workers_share_one_collect_within_its_limit_and_one_cap(
    provider, site, new_postgres, monkeypatch
):
    def answer(call):
        time.sleep(0.3)
        return {"kind": "other", "comments": "Nothing."}

    provider.answers(answer)
    site.fallback = lambda request: f"<p>Issue {request.path[1:]} has no links."
    monkeypatch.setenv("GLEANERY_MODEL_RATE", "240")
    monkeypatch.setenv("GLEANERY_MODEL_MAX_TOKENS", "100")
    monkeypatch.setenv("GLEANERY_MODEL_PRICES", "claude-haiku-4-5=0/1000")  # 10 cents a call
    monkeypatch.setenv("GLEANERY_MODEL_BUDGET", "4.55")
    location, options = new_postgres(), {"model": MODELS["anthropic"], "background": True}
    with (
        Workspace.open(location) as workspace,
        worker(location, "--concurrency", 1, name="a"),
        worker(location, "--concurrency", 1, name="b"),
    ):
        workspace.add([f"{site.url}/{n}" for n in range(60)])
        run = workspace.wait(workspace.collect(limit=40, workers=2, **options).job_id)
        helper, _ = workspace.jobs()
        assert (run.done, run.stop_reason, len(site.paths), len(set(site.paths))) == (
            40,
            "limit",
            40,
            40,
        )
        assert (helper["parent_id"], helper["stop_reason"]) == (run.job_id, "helped")
        assert workspace.usage(helper["id"])["calls"] > 0
        times = [request.at for request in provider.site.requests]
        assert times[-1] - times[0] > 30 * 0.25
        rest = workspace.wait(workspace.collect(workers=2, **options).job_id)
        assert (rest.stop_reason, len(provider.calls)) == ("spending_cap", 45)


def test_extraction_waits_for_its_crawl(site, location, cli):
    site.pages = {f"/{n}": marked(f"Night {n}", "2031-03-04", f"/{n + 1}") for n in range(5)}
    with Workspace.open(location) as workspace:
        crawl = workspace.crawl(f"{site.url}/0", extract=False, delay=400, background=True)
        workspace.extract(crawl.job_id, background=True)
        cli("worker", "--until-idle", "--db", location)
        assert len(workspace.entities("events")) == 5


def test_jobs_that_need_attention_can_be_listed(site, workspace):
    url = serve_listing(site)
    site.pages[path_of(2)] = Reply(status=500)
    run = workspace.scrape(url)
    assert [job["id"] for job in workspace.jobs(status="incomplete")] == [run.job_id]
    assert workspace.jobs(status="interrupted") == []
