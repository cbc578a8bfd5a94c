"""A job that keeps killing its worker."""

import threading
from types import SimpleNamespace

import pytest
from support.catalogue import path_of, serve_listing
from support.processes import until, worker
from support.site import Reply

from gleanery.jobs.leases import Lease
from gleanery.jobs.runner import run_job
from gleanery.jobs.store import create_job, get_job, hand_to_workers, reopen
from gleanery.store.schema import jobs


def queue_job(database):
    job = create_job(database, "me", "trial", {})
    with database.write() as connection:
        hand_to_workers(connection, job, "Queued.")
    return job


def die_under(database, job, checkpoint):
    lease = Lease(database, job, threading.Event())
    with lease.commit() as connection:
        lease.save(connection, checkpoint)
        connection.execute(jobs.update().values(lease_expires_at=0))


def run_in_worker(database, job):
    def handler(lease):
        def end(status, reason, *warnings):
            with lease.commit() as connection:
                complete = status == "completed"
                lease.finish(connection, reason, warnings, complete=complete, status=status)
            return True

        return SimpleNamespace(
            advance=lambda: end("completed", "done"),
            abandon=lambda reason, message: end("failed", reason, message),
            close=lambda: None,
        )

    run_job(database, job, handler, threading.Event())
    return get_job(database, "me", job)


def test_it_fails_after_three_deaths_at_one_place_and_can_be_retried(database):
    job = queue_job(database)
    for _ in range(3):
        die_under(database, job, {"page": 7})
    failed = run_in_worker(database, job)
    assert (failed.status, "worker died 3 times" in failed.warnings[0]) == ("failed", True)
    with database.write() as connection:
        reopen(connection, job)
    assert run_in_worker(database, job).complete


def test_one_that_gets_further_each_time_goes_on(database):
    job = queue_job(database)
    for page in range(6):
        die_under(database, job, {"page": page})
    assert run_in_worker(database, job).complete


def test_it_fails_too_if_making_its_handler_is_what_kills(database):
    job = queue_job(database)
    for _ in range(4):
        die_under(database, job, {})
    run_job(database, job, lambda lease: pytest.fail("A handler was made."), threading.Event())
    assert "worker died 4 times" in get_job(database, "me", job).warnings[0]


def test_the_job_beside_it_is_not_failed_with_it(site, other_site, workspace):
    deadly, harmless = serve_listing(site), serve_listing(other_site)
    page, current = other_site.pages[path_of(1)], []

    def kill(request):
        other_site.closing.wait(1)  # so that the other job is under way, if it may be
        current[-1].kill()
        return Reply(status=500)

    def outlast(request):
        """It answers only a worker that the other job has not killed meanwhile."""
        other_site.closing.wait(3)
        return page

    site.pages[path_of(3)], other_site.pages[path_of(1)] = kill, outlast
    queued = [workspace.scrape(url, background=True).job_id for url in (deadly, harmless)]

    def statuses():
        return [workspace.job(job)["status"] for job in queued]

    def have_ended():
        return not {"queued", "running"} & set(statuses())

    while not have_ended():
        assert len(current) < 8
        with worker(workspace._database.name) as process:
            current.append(process)
            until(lambda: current[-1].poll() is not None or have_ended())
    assert statuses() == ["failed", "completed"]
    assert "worker died 3 times" in workspace.job(queued[0])["warnings"][0]
    assert sorted(dataset["status"] for dataset in workspace.datasets())[-1] == "failed"
