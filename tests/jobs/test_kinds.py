"""A new kind of job needs only its handler and its registration."""

import time
from dataclasses import replace

import pytest

from gleanery.core.errors import NotFoundError
from gleanery.jobs.kinds import JobKind
from gleanery.jobs.launcher import Launcher
from gleanery.jobs.outcomes import make_outcome
from gleanery.jobs.worker import Worker


class Chore:
    """Ends at its first step, unless `is_ready` says no."""

    def __init__(self, lease, is_ready):
        self.lease, self.is_ready = lease, is_ready

    def advance(self):
        if not self.is_ready():
            return False
        with self.lease.commit() as connection:
            self.lease.finish(connection, "done")
        return True

    def close(self):
        pass


def kind(is_ready=lambda: True, **more):
    return JobKind(lambda lease, settings, report: Chore(lease, is_ready), make_outcome, **more)


def launcher(workspace, **kinds):
    return Launcher(workspace._database, workspace._context.settings, "ada", kinds)


def test_a_kind_says_whether_other_users_see_its_jobs(workspace):
    ada = launcher(workspace, wash=kind(is_shared=True), dry=kind())
    shared = ada.submit("wash", {}, background=False).job_id
    owned = ada.submit("wash", {"owner": "ada"}, background=False).job_id
    private = ada.submit("dry", {}, background=False).job_id
    bo = replace(ada, user_id="bo")
    assert [job["id"] for job in bo.list_jobs(None, None, 0)] == [bo.get(shared).id]
    for hidden in (owned, private):
        with pytest.raises(NotFoundError):
            bo.get(hidden)


def test_a_kind_says_what_its_jobs_wait_for(each_workspace):
    ready_at, seen = time.monotonic() + 5, []

    def wash():
        time.sleep(0.1)
        return time.monotonic() > ready_at

    def dry():
        seen.append(ada.get(washing).status)
        return True

    ada = launcher(
        each_workspace,
        wash=kind(wash),
        dry=kind(dry, waits_for=lambda other: other.c.kind == "wash"),
    )
    ada.submit("dry", {}, background=True)
    washing = ada.submit("wash", {}, background=True).job_id
    worker = Worker(ada.database, ada.settings, lambda user: ada.kinds, lambda: None)
    worker.run(4, until_idle=True)
    assert seen == ["completed"]
