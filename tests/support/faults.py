"""Resumes a workspace's jobs in a process that kills itself at a given SQL statement."""

import itertools
import multiprocessing
import os
import signal

import sqlalchemy as sa

from gleanery import Workspace

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["gleanery.workspace", "gleanery.curate.similarity.job"])


def resume_apart(location, killed_at=None):
    """The number of statements that it took, or None if it was killed first."""
    count = _processes.Value("i", 0)
    process = _processes.Process(
        target=_resume, args=(location, dict(os.environ), killed_at, count)
    )
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return None if process.exitcode else count.value


def _resume(location, environment, killed_at, count):
    def before_statement(*arguments):
        if next(numbers) == killed_at:
            os.kill(os.getpid(), signal.SIGKILL)

    os.environ.clear()
    os.environ.update(environment)
    numbers = itertools.count(1)
    with Workspace.open(location) as workspace:
        for event in ("before_cursor_execute", "commit"):
            sa.event.listen(sa.Engine, event, before_statement)
        workspace.resume()
    count.value = next(numbers)
