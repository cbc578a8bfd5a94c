"""The job of `collect` and `classify`: workers take rows, and one thread stores their results."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any

import sqlalchemy as sa

from gleanery.ai.embedding.embedder import EmbedderError
from gleanery.ai.outages import Outages
from gleanery.collect import helpers, publishing, sightings
from gleanery.collect.backlog import Backlog, Task
from gleanery.collect.candidate_reading import CandidateReader
from gleanery.collect.judging import Judge
from gleanery.collect.outcome import count_waiting, notices_of_threshold, verdict_of
from gleanery.collect.recording import Recorder
from gleanery.collect.request import TABLES, Checkpoint, Phase, Request
from gleanery.collect.results import Result
from gleanery.collect.retrieval import Retriever
from gleanery.collect.source_reading import SourceReader
from gleanery.collect.state import read_state, take_turn
from gleanery.collect.status import notices_of_topic
from gleanery.core.errors import (
    GleaneryError,
    MissingPartError,
    ModelCreditError,
    ModelError,
    WorkspaceError,
)
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import INTERRUPTED, OnProgress, SimpleProgress

_WAIT_SECONDS, _HELPERS_SECONDS = 0.2, 0.5


class CollectJob:
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        self._lease, self._settings, self._report = lease, settings, report
        self._request = Request(**lease.job.arguments)
        self._state = Checkpoint(**lease.job.checkpoint or {})
        self._recorder = Recorder(self._request, lease.job.parent_id or lease.job.id, self._state)
        self._closers = ExitStack()
        self._under_way: dict[Future[Result], Task] = {}
        self._outages = Outages()
        self._halted_by: GleaneryError | None = None
        self._judge: Judge | None = None
        self._has_begun = self._has_ended = False
        self._stored = self._expected = 0

    def advance(self) -> bool:
        if not self._has_begun:
            self._begin()
        if self._judge is None and not self._halted_by:
            self._take_up_topic()
        finished = wait(self._under_way, _WAIT_SECONDS, FIRST_COMPLETED).done
        if self._under_way and not finished:
            return False
        results = [(self._under_way.pop(future), future.result()) for future in finished]
        with self._lease.commit() as connection:
            current = take_turn(connection)
            for task, result in results:
                self._store(connection, task, result)
            # Another run may have changed the topic. What is under way then ends first.
            is_outdated = not (self._halted_by or (self._judge and self._judge.is_for(current)))
            tasks = [] if self._halted_by or is_outdated else self._take(connection)
            if tasks and not self._stored:
                publishing.mark_unfinished(connection)
            self._lease.save(connection, self._state.model_dump())
            self._tell()
            if not (tasks or self._under_way or is_outdated):
                self._conclude(connection)
        for task in tasks:
            self._under_way[self._pool.submit(self._work_on, task)] = task
        if is_outdated and not self._under_way:
            self._judge = None
        elif not (self._under_way or self._has_ended):
            self._lease.stop.wait(_HELPERS_SECONDS)
        return self._has_ended

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)
            if not (job := self._lease.job).parent_id:
                helpers.dismiss(connection, job, self._state)
                status: Any = "cancelled" if reason == "cancelled" else "failed"
                publishing.publish(connection, job.user_id, status, reason, [message])
        self._has_ended = True

    def close(self) -> None:
        was_stopped = self._lease.stop.is_set()
        self._lease.stop.set()  # which ends the workers' waits
        self._closers.close()
        if was_stopped and self._stored and not (self._has_ended or self._lease.job.background):
            with self._lease.database.write() as connection:
                user = self._lease.job.user_id
                publishing.publish(connection, user, "in_progress", "interrupted", [INTERRUPTED])

    def _begin(self) -> None:
        lease, request, keep = self._lease, self._request, self._closers.enter_context
        self._judge_closer = keep(ExitStack())
        self._retrievers = {
            trust: keep(closing(Retriever(lease, request, self._settings, is_trusted=trust)))
            for trust in (False, True)
        }
        self._pool = keep(ThreadPoolExecutor(request.workers, "gleanery-collect"))
        self._backlogs = {phase: Backlog(phase, request, lease.job.id) for phase in TABLES}
        self._has_begun = True

    def _take_up_topic(self) -> None:
        """Make a judge for the workspace's topic, and see what it has to do."""
        lease, request = self._lease, self._request
        self._judge_closer.close()
        with lease.database.read() as connection:
            state = read_state(connection)
        try:
            judge = Judge(lease, self._settings, request, state)
        except ModelCreditError as error:
            self._halted_by = error
            return
        self._judge = self._judge_closer.enter_context(closing(judge))
        self._other_phase: Phase | None = "classify" if request.phase == "collect" else "collect"
        with lease.commit() as connection:
            take_turn(connection)
            room = request.limit - self._state.tried
            waiting = sum(
                backlog.begin(connection, room, judge.topic, judge.accepted_stamps)
                for backlog in self._backlogs.values()
            )
            helpers.call_helpers(connection, lease.job, request, waiting)
        self._expected = self._stored + waiting

    def _tell(self) -> None:
        what = "source" if self._request.phase == "collect" else "candidate"
        summary = counted(self._state.tried + self._state.rescored, what)
        self._report(SimpleProgress(summary, min(self._stored / max(self._expected, 1), 1)))

    def _take(self, connection: sa.Connection) -> list[Task]:
        """The other phase's stale rows come first, since their scores decide what is listed."""
        busy = list(self._under_way.values())
        count = self._request.workers - len(busy)
        if self._other_phase:
            tasks = self._backlogs[self._other_phase].take(connection, count, 0, busy)
            if tasks or busy:
                return tasks
            self._other_phase = None
            if self._request.phase == "classify":  # a `collect` asked for first may not have run
                self._state.promoted += sightings.promote_stored(
                    connection, self._request.relevancy
                )
        room = self._request.limit - self._state.tried - sum(task.fetches for task in busy)
        room -= helpers.taken_by_relatives(connection, self._lease.job, self._request)
        return self._backlogs[self._request.phase].take(connection, count, room, busy)

    def _reader_of(self, task: Task) -> SourceReader | CandidateReader:
        assert self._judge is not None
        retriever = self._retrievers[task.is_trusted]
        if task.phase == "classify":
            return CandidateReader(self._lease.database, retriever, self._judge)
        return SourceReader(self._lease.database, self._request, retriever, self._judge)

    def _work_on(self, task: Task) -> Result:
        result = Result()
        try:
            self._reader_of(task).work_on(task, result)
        except (WorkspaceError, MissingPartError):
            raise
        except Exception as error:  # noqa: BLE001  it is stored as this row's failure
            result.error = error
        return result

    def _store(self, connection: sa.Connection, task: Task, result: Result) -> None:
        assert self._judge is not None
        backlog = self._backlogs[task.phase]
        self._stored += 1
        if self._halts(result.error):
            backlog.release(connection, task, {})
        else:
            self._recorder.store(connection, backlog, task, result, self._judge.stamp(task.phase))

    def _halts(self, error: Exception | None) -> bool:
        """Whether the trouble is not the row's, which is then left for a later run."""
        if error is None:
            self._outages.note_answer()
        elif isinstance(error, ModelError):
            self._outages.note(error)
        if isinstance(error, EmbedderError) or (error and error is self._outages.given_up):
            self._halted_by = error
            return True
        return False

    def _conclude(self, connection: sa.Connection) -> None:
        """A helper only ends. Its parent waits for that, and gives the verdict on all."""
        lease, request, state = self._lease, self._request, self._state
        if lease.job.parent_id:
            lease.finish(connection, "completed", complete=True, stop_reason="helped", warnings=[])
        elif helpers.are_at_work(connection, lease.job):
            return
        else:
            state = helpers.dismiss(connection, lease.job, state)
            doubts = [*(self._judge.warnings if self._judge else ()), *notices_of_topic(connection)]
            if request.phase == "collect" and not self._halted_by:
                state.promoted += sightings.promote_stored(connection, request.relevancy)
                doubts += notices_of_threshold(connection, request.relevancy)
            waiting = count_waiting(connection, request)
            verdict = verdict_of(request, state, waiting, self._halted_by, doubts)
            lease.save(connection, state.model_dump())
            lease.finish(connection, "completed", **verdict._asdict())
            if (
                self._stored
                or self._halted_by
                or state != Checkpoint()
                or not publishing.is_complete(connection)
            ):
                status: Any = "complete" if verdict.complete else "failed"
                user = lease.job.user_id
                publishing.publish(connection, user, status, verdict.stop_reason, verdict.warnings)
        self._has_ended = True
