import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
from support.catalogue import card, serve_listing
from support.processes import until, worker
from support.site import Reply, in_turn, redirect

from gleanery import GleaneryError, UsageError
from gleanery.scrape.recipes.schedules import next_run
from gleanery.scrape.recipes.service import start_due_runs
from gleanery.store.schema import recipes, workers
from gleanery.workspace.users import UserWorkspace

NEW_YORK = "America/New_York"


def following(cron, zone, start, count):
    moment, found = datetime.fromisoformat(start).replace(tzinfo=UTC), []
    for _ in range(count):
        moment = next_run(cron, zone, moment)
        found.append(moment.strftime("%d %H:%M"))
    return found


@pytest.mark.parametrize(
    ("cron", "zone", "start", "in_utc"),
    [
        ("0 9 * * *", NEW_YORK, "2027-03-13T00:00", ["13 14:00", "14 13:00", "15 13:00"]),
        ("0 9 * * *", NEW_YORK, "2027-11-06T00:00", ["06 13:00", "07 14:00", "08 14:00"]),
        ("30 2 * * *", NEW_YORK, "2027-03-13T00:00", ["13 07:30", "14 07:00", "15 06:30"]),
        ("30 1 * * *", NEW_YORK, "2027-11-06T00:00", ["06 05:30", "07 05:30", "08 06:30"]),
        ("30 1 * * *", NEW_YORK, "2027-11-07T06:10", ["08 06:30"]),
        ("@hourly", NEW_YORK, "2027-11-07T04:30", ["07 05:00", "07 06:00", "07 07:00"]),
        ("*/30 * * * *", "Europe/Berlin", "2027-03-28T00:15", ["28 00:30", "28 01:00", "28 01:30"]),
        ("0 0 * * *", "America/Santiago", "2027-09-04T00:00", ["04 04:00", "05 04:00", "06 03:00"]),
    ],
)
def test_runs_keep_to_local_time_when_the_clocks_change(cron, zone, start, in_utc):
    assert following(cron, zone, start, len(in_utc)) == in_utc


@pytest.fixture
def works(site, each_workspace):
    each_workspace.scrape(serve_listing(site), name="works")
    return each_workspace


def make_due(workspace):
    schedule = workspace.recipe("works")["schedule"] | {"next_run": "2020-01-01T09:00:00Z"}
    with workspace._database.write() as connection:
        connection.execute(recipes.update().values(schedule=schedule))


def test_a_schedule_is_set_switched_and_removed(works):
    schedule = works.schedule("works", "0 9 * * *", timezone="america/new york")["schedule"]
    assert schedule.pop("next_run")[11:] in ("13:00:00Z", "14:00:00Z")
    assert schedule == {"enabled": True, "cron": "0 9 * * *", "timezone": NEW_YORK}
    off = works.schedule("works", enabled=False)["schedule"]
    assert off == schedule | {"enabled": False, "next_run": None}
    assert works.schedule("works", "none")["schedule"] is None
    for cron, zone, message in (
        ("0 9 * *", None, "five fields"),
        ("0 25 * * *", None, "bad hour"),
        ("0 0 30 2 *", None, "cron expression"),
        ("@daily", "Berlin", "Europe/Berlin"),
        (None, "UTC", "no schedule yet"),
    ):
        with pytest.raises(UsageError, match=message):
            works.schedule("works", cron, timezone=zone)


def test_missed_runs_become_one_and_runs_do_not_overlap(works):
    works.schedule("works", "@yearly")
    for _ in range(2):
        make_due(works)
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(lambda _: start_due_runs(works._context), range(3)))
        assert len(works.jobs(status="queued")) == 1
        assert works.recipe("works")["schedule"]["next_run"] > "2026"
    works.resume()
    works.update_recipe("works", status="paused")
    make_due(works)
    start_due_runs(works._context)
    assert works.jobs(status="queued") == []


def test_a_worker_runs_what_is_due_and_tells_the_webhook_of_changes(
    site, other_site, works, location
):
    other_site.pages["/hook"] = in_turn(Reply(status=503), Reply(status=204))
    recipe = works.schedule("works", "@yearly", webhook=f"{other_site.url}/hook")
    assert "hook" not in recipe["webhook"]
    make_due(works)
    with worker(location):
        until(lambda: len(works.jobs(status="completed")) == 2)
        assert other_site.requests == []
        serve_listing(site, card=lambda n: card(n, price="$1.00") if n == 7 else card(n))
        works.update_recipe("works", keep=1)
        make_due(works)
        until(lambda: len(works.jobs(status="completed")) == 4)
    first, again = other_site.requests
    told = json.loads(again.body)
    assert (told["event"], told["counts"]) == ("changes", {"added": 0, "changed": 1, "removed": 0})
    assert told["changed"][0]["row"]["price"] == 1
    assert first.headers["Idempotency-Key"] == again.headers["Idempotency-Key"] == told["job_id"]


def test_an_on_demand_worker_passes_on_a_tick_only_if_another_worker_is_there(site, workspace):
    workspace.scrape(serve_listing(site), name="works")
    workspace.schedule("works", "@yearly")
    make_due(workspace)
    with closing(UserWorkspace(workspace).on_demand_worker()) as on_demand:
        own = workspace.scrape(f"{site.url}/list", background=True).job_id
        on_demand.request(own)
        assert workspace.wait(own, timeout=100).complete
        assert workspace.jobs(status="queued") == []
        with workspace._database.write() as connection:  # one to which DBOS never hands a tick
            other = {"id": "worker_1", "process": "1@elsewhere", "expires_at": time.time() + 600}
            connection.execute(workers.insert().values(other))
        (scheduled,) = until(lambda: workspace.jobs(status="queued"), 60)
    log = [line["message"] for line in workspace.job_log(scheduled["id"])]
    assert log == ["Queued by the schedule, for 2020-01-01T09:00:00Z."]


def test_a_run_by_hand_that_fails_calls_the_webhook_which_follows_no_redirect(
    site, other_site, works
):
    other_site.pages["/secret"] = redirect(f"{site.url}/inside", 307)
    works.schedule("works", webhook=f"{other_site.url}/secret")
    site.pages["/list?page=2"] = Reply(status=500)
    run = works.run("works")
    (call,) = other_site.requests
    assert (json.loads(call.body)["event"], run.complete) == ("failed", False)
    assert "is not followed" in run.warnings[-1]
    assert "secret" not in run.warnings[-1] + str(works.jobs())
    assert "/inside" not in site.paths
    site.pages["/list"] = Reply(status=404)
    with pytest.raises(GleaneryError, match="404"):
        works.run("works")
    assert "404" in json.loads(other_site.requests[1].body)["warnings"][0]


def test_a_webhook_that_its_user_did_not_grant_cannot_be_a_private_address(site, other_site, works):
    webhook = {"url": other_site.url, "access": {"home": other_site.url, "granted": False}}
    with works._database.write() as connection:
        connection.execute(recipes.update().values(webhook=webhook))
    serve_listing(site, pages=5)
    assert "private address" in works.run("works").warnings[-1]
    assert other_site.requests == []


def test_a_notice_is_retried_at_the_webhook_as_it_is_now(site, other_site, works):
    other_site.pages["/right"] = Reply(status=204)
    works.schedule("works", webhook=f"{other_site.url}/wrong")
    serve_listing(site, pages=5)
    works.run("works")
    works.schedule("works", webhook=f"{other_site.url}/right")
    assert works.retry(works.jobs(status="failed")[0]["id"], background=False).complete
