import os
import threading
from pathlib import Path

import pytest
from support.catalogue import serve_listing
from support.processes import until, worker

from gleanery import Workspace
from gleanery.store.schema import jobs

DB = "work.db"


@pytest.fixture
def workspace():
    with Workspace.open(DB) as named:
        yield named


@pytest.fixture
def job_writing_to_a_pipe(site, workspace):
    """Its worker is held up in the write until the pipe is read."""
    os.mkfifo("rows.csv")
    return workspace.scrape(serve_listing(site), output="rows.csv", background=True).job_id


def test_waiting_for_a_job_waits_for_its_file(workspace, job_writing_to_a_pipe, cli):
    job, runs = job_writing_to_a_pipe, []
    waiter = threading.Thread(target=lambda: runs.append(workspace.wait(job)), daemon=True)
    with worker(DB):
        until(lambda: workspace.job(job)["finished_at"])
        waiter.start()
        waiter.join(1)
        assert runs == []
        lines = Path("rows.csv").read_text().splitlines()
        waiter.join()
    assert [(run.output, run.items) for run in runs] == [(f"{Path.cwd()}/rows.csv", len(lines) - 1)]
    assert "Written to" in cli("jobs", "wait", job, "--db", DB).stderr


def test_waiting_fails_if_the_worker_died_before_the_file(workspace, job_writing_to_a_pipe, cli):
    with worker(DB):
        until(lambda: workspace.job(job_writing_to_a_pipe)["finished_at"])
    with workspace._database.write() as connection:
        connection.execute(jobs.update().values(lease_expires_at=0))
    done = cli("jobs", "wait", "latest", "--db", DB)
    assert (done.returncode, "worker stopped before" in done.stderr) == (1, True)


def test_waiting_fails_if_the_file_could_not_be_written(site, cli):
    (folder := Path("out")).mkdir()
    cli("scrape", serve_listing(site), "-o", "out/rows.csv", "--background")
    folder.rmdir()
    cli("worker", "--until-idle")
    done = cli("jobs", "wait", "latest")
    assert done.returncode == 1
    assert "/out" in "".join(done.stderr.split())
