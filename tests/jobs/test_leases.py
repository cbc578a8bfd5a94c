import threading

import pytest

from gleanery.jobs import runner
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.store import JobTakenError, create_job, get_job, request_cancel
from gleanery.store.schema import jobs


@pytest.fixture
def job(database):
    return create_job(database, "me", "count", {})


def claim(database, job):
    return Lease(database, job, threading.Event())


class Counter(Handler):
    """Counts to three, a step for each advance."""

    def __init__(self, lease, after_step=lambda lease: None):
        super().__init__(lease, None, None)
        self.after_step = after_step
        self.count = (lease.job.checkpoint or {"count": 0})["count"]

    def advance(self):
        self.count += 1
        with self._lease.commit() as connection:
            self._lease.save(connection, {"count": self.count})
            if self.count == 3:
                self._lease.finish(connection, "done")
        self.after_step(self._lease)
        return self.count == 3


def run(database, job, **options):
    ended = runner.run_job(database, job, lambda lease: Counter(lease, **options))
    stored = get_job(database, "me", job)
    return ended, stored.status, stored.checkpoint["count"]


def test_a_job_has_one_runner(database, job):
    claim(database, job)
    with pytest.raises(JobTakenError, match="is running"):
        claim(database, job)


def test_a_silent_runner_loses_its_job_and_can_write_no_more(database, job):
    frozen = claim(database, job)
    with database.write() as connection:
        connection.execute(jobs.update().values(lease_expires_at=0))
    claim(database, job)
    with pytest.raises(JobTakenError, match="taken over"), frozen.commit() as connection:
        frozen.save(connection, {"stale": True})
    assert get_job(database, "me", job).checkpoint is None


def test_a_parked_job_goes_on_from_its_checkpoint_and_ends_once(database, job):
    assert run(database, job, after_step=lambda lease: lease.stop.set()) == (False, "queued", 1)
    assert run(database, job) == (True, "completed", 3)
    with pytest.raises(JobTakenError, match="already ended"):
        run(database, job)


def test_the_heartbeat_sees_a_cancel(database, job, monkeypatch):
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.01)

    def cancel(lease):
        with database.write() as connection:
            request_cancel(connection, job)
        assert lease.stop.wait(30)

    assert run(database, job, after_step=cancel) == (True, "cancelled", 1)


def test_an_error_fails_the_job_and_is_recorded(database, job):
    with pytest.raises(ZeroDivisionError):
        run(database, job, after_step=lambda lease: 1 / 0)
    stored = get_job(database, "me", job)
    assert (stored.status, stored.warnings) == ("failed", ["ZeroDivisionError: division by zero"])
