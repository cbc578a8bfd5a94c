"""The job of `collect` and `classify`: threads take rows, and one thread stores their results.

In the background, child jobs spread a run over the workers. They take from the same backlog,
within the same limit.
"""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from gleanery.ai.embedding import EmbedderError
from gleanery.ai.model import CircuitBreaker
from gleanery.collect.backlog import Backlog, CollectTask, Recorder, TaskResult, count_waiting
from gleanery.collect.judge import RelevanceJudge
from gleanery.collect.links import meets_threshold, promote_stored
from gleanery.collect.options import DEFAULT_RELEVANCY
from gleanery.collect.readers import TaskReader
from gleanery.collect.reading_list import (
    find_topic_notices,
    is_dataset_complete,
    mark_unfinished,
    publish,
)
from gleanery.collect.state import (
    OTHER_PHASE,
    ROW_NOUNS,
    TABLES,
    CollectCounts,
    CollectRequest,
    Phase,
    acquire_write_lock,
    read_state,
)
from gleanery.core.errors import (
    GleaneryError,
    MissingPartError,
    ModelCreditError,
    ModelError,
    SpendingCapError,
    WorkspaceError,
)
from gleanery.core.notices import Notice, restate
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.core.urls import Origin, origin
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.loader import Loader
from gleanery.fetch.options import Access
from gleanery.jobs.kinds import Handler
from gleanery.jobs.leases import Lease
from gleanery.jobs.liveness import live_workers, running_jobs
from gleanery.jobs.outcomes import INTERRUPTED, Completion, OnProgress, SimpleProgress
from gleanery.jobs.store import UNFINISHED, Job, add_job, hand_to_workers
from gleanery.store.pacing import SharedPacer
from gleanery.store.schema import collect_links as links
from gleanery.store.schema import jobs

_WAIT_SECONDS, _CHILD_POLL_SECONDS = 0.2, 0.5
_MIN_UNANSWERED_FOR_OUTAGE = 5


class CollectJob(Handler):
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress) -> None:
        super().__init__(lease, settings, report)
        self._request = CollectRequest(**lease.job.arguments)
        self._state = CollectCounts(**lease.job.checkpoint or {})
        self._recorder = Recorder(self._request, lease.job.parent_id or lease.job.id, self._state)
        self._closers = ExitStack()
        self._under_way: dict[Future[TaskResult], CollectTask] = {}
        self._breaker = CircuitBreaker()
        self._halted_by: GleaneryError | None = None
        self._judge: RelevanceJudge | None = None
        self._has_begun = self._has_ended = False
        self._stored = self._expected = 0

    def advance(self) -> bool:
        if not self._has_begun:
            self._begin()
        if self._judge is None and not self._halted_by:
            self._start_topic()
        finished = wait(self._under_way, _WAIT_SECONDS, FIRST_COMPLETED).done
        if self._under_way and not finished:
            return False
        results = [(self._under_way.pop(future), future.result()) for future in finished]
        tasks, is_outdated = self._commit_step(results)
        for task in tasks:
            self._under_way[self._pool.submit(self._run_task, task)] = task
        if is_outdated and not self._under_way:
            self._judge = None
        elif not (self._under_way or self._has_ended):
            self._lease.stop.wait(_CHILD_POLL_SECONDS)
        return self._has_ended

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)
            if not (job := self._lease.job).parent_id:
                _end_child_jobs(connection, job, self._state)
                status: Any = "cancelled" if reason == "cancelled" else "failed"
                publish(connection, job.user_id, status, reason, [message])
        self._has_ended = True

    def close(self) -> None:
        was_stopped = self._lease.stop.is_set()
        self._lease.stop.set()  # which ends the workers' waits
        self._closers.close()
        if was_stopped and self._stored and not (self._has_ended or self._lease.job.background):
            with self._lease.database.write() as connection:
                user = self._lease.job.user_id
                publish(connection, user, "in_progress", "interrupted", [INTERRUPTED])

    def _begin(self) -> None:
        lease, request, enter = self._lease, self._request, self._closers.enter_context
        self._judge_closer = enter(ExitStack())
        self._loaders = {
            is_trusted: enter(closing(self._open_loader(is_trusted)))
            for is_trusted in (False, True)
        }
        self._pool = enter(ThreadPoolExecutor(request.workers, "gleanery-collect"))
        self._backlogs = {phase: Backlog(phase, request, lease.job.id) for phase in TABLES}
        self._has_begun = True

    def _open_loader(self, is_trusted: bool) -> Loader:
        """Only a trusted one may reach the private origins that the local user named."""
        lease, request = self._lease, self._request
        with lease.database.read() as connection:
            granted = _granted_origins(connection) if is_trusted else frozenset()
        options = request.execution.options(Access("", proxy=request.proxy), self._settings)
        options = replace(options, allow_origins=granted)
        return Loader(Fetcher(options, SharedPacer(lease.database), lease.stop))

    def _commit_step(
        self, results: list[tuple[CollectTask, TaskResult]]
    ) -> tuple[list[CollectTask], bool]:
        """Store the results and take new tasks. Also returns whether the topic has changed."""
        with self._lease.commit() as connection:
            current = acquire_write_lock(connection)
            for task, result in results:
                self._store(connection, task, result)
            # Another run may have changed the topic. What is under way then ends first.
            is_outdated = not (self._halted_by or (self._judge and self._judge.is_for(current)))
            tasks = [] if self._halted_by or is_outdated else self._take_tasks(connection)
            if tasks and not self._stored:
                mark_unfinished(connection)
            self._lease.save(connection, self._state.model_dump())
            self._report_progress()
            if not (tasks or self._under_way or is_outdated):
                self._finish(connection)
        return tasks, is_outdated

    def _start_topic(self) -> None:
        """Make a judge for the workspace's topic, and see what it has to do."""
        lease, request = self._lease, self._request
        self._judge_closer.close()
        with lease.database.read() as connection:
            state = read_state(connection)
        try:
            judge = RelevanceJudge(lease, self._settings, request, state)
        except ModelCreditError as error:
            self._halted_by = error
            return
        self._judge = self._judge_closer.enter_context(closing(judge))
        self._other_phase: Phase | None = OTHER_PHASE[request.phase]
        with lease.commit() as connection:
            acquire_write_lock(connection)
            budget = request.limit - self._state.tried
            waiting = sum(
                backlog.begin(connection, budget, judge.topic, judge.accepted_stamps)
                for backlog in self._backlogs.values()
            )
            _start_child_jobs(connection, lease.job, request, waiting)
        self._expected = self._stored + waiting

    def _report_progress(self) -> None:
        summary = counted(self._state.tried + self._state.rescored, ROW_NOUNS[self._request.phase])
        self._report(SimpleProgress(summary, min(self._stored / max(self._expected, 1), 1)))

    def _take_tasks(self, connection: sa.Connection) -> list[CollectTask]:
        """The other phase's stale rows come first, since their scores decide what is listed."""
        busy = list(self._under_way.values())
        count = self._request.workers - len(busy)
        if self._other_phase:
            tasks = self._backlogs[self._other_phase].take(connection, count, 0, busy)
            if tasks or busy:
                return tasks
            self._other_phase = None
            if self._request.phase == "classify":  # a `collect` asked for first may not have run
                self._state.promoted += promote_stored(connection, self._request.relevancy)
        budget = self._request.limit - self._state.tried - sum(task.fetches for task in busy)
        budget -= _count_taken_by_others(connection, self._lease.job, self._request)
        return self._backlogs[self._request.phase].take(connection, count, budget, busy)

    def _run_task(self, task: CollectTask) -> TaskResult:
        assert self._judge is not None
        loader, result = self._loaders[task.is_trusted], TaskResult()
        try:
            TaskReader(self._lease.database, self._request, loader, self._judge).read(task, result)
        except (WorkspaceError, MissingPartError):
            raise
        except Exception as error:  # noqa: BLE001  it is stored as this row's failure
            result.error = error
        return result

    def _store(self, connection: sa.Connection, task: CollectTask, result: TaskResult) -> None:
        assert self._judge is not None
        backlog = self._backlogs[task.phase]
        self._stored += 1
        if self._halts_run(result.error):
            backlog.release(connection, task, {})
        else:
            self._recorder.store(connection, backlog, task, result, self._judge.stamp(task.phase))

    def _halts_run(self, error: Exception | None) -> bool:
        """Whether the model or embedder is at fault. The row is then left for a later run."""
        if error is None:
            self._breaker.record_success()
        elif isinstance(error, ModelError):
            self._breaker.record_error(error)
        if isinstance(error, EmbedderError) or (error and error is self._breaker.fatal_error):
            self._halted_by = error
            return True
        return False

    def _finish(self, connection: sa.Connection) -> None:
        """A child job only ends. Its parent waits for that, and reports on the whole run."""
        lease, request, state = self._lease, self._request, self._state
        if lease.job.parent_id:
            lease.finish(connection, "helped")
        elif _are_others_running(connection, lease.job):
            return
        else:
            state = _end_child_jobs(connection, lease.job, state)
            notices = list(self._judge.warnings) if self._judge else []
            notices += find_topic_notices(connection)
            if request.phase == "collect" and not self._halted_by:
                state.promoted += promote_stored(connection, request.relevancy)
                notices += _find_threshold_notices(connection, request.relevancy)
            waiting = count_waiting(connection, request)
            completion = _decide_completion(request, state, waiting, self._halted_by, notices)
            lease.save(connection, state.model_dump())
            lease.finish(connection, **completion._asdict())
            has_changes = self._stored or self._halted_by or state != CollectCounts()
            if has_changes or not is_dataset_complete(connection):
                status: Any = "complete" if completion.complete else "failed"
                user = lease.job.user_id
                publish(connection, user, status, completion.stop_reason, completion.warnings)
        self._has_ended = True


def _granted_origins(connection: sa.Connection) -> frozenset[Origin]:
    urls = (
        url
        for table in TABLES.values()
        for url in connection.scalars(sa.select(table.c.url).where(table.c.granted))
    )
    return frozenset(twin for site in set(map(origin, urls)) for twin in site.twins())


def _find_threshold_notices(connection: sa.Connection, threshold: float) -> list[str]:
    is_lower = links.c.promoted_to_classify & ~meets_threshold(connection, threshold)
    lower = sa.select(sa.func.count()).select_from(links).where(is_lower)
    if threshold <= DEFAULT_RELEVANCY or not (count := connection.scalar(lower)):
        return []
    return [
        Notice(
            f"The list keeps {counted(count, 'link')} promoted earlier with a score under "
            f"{threshold:g}.",
            "promoted_earlier",
        )
    ]


def _decide_completion(
    request: CollectRequest,
    counts: CollectCounts,
    waiting: int,
    halted_by: GleaneryError | None,
    notices: list[str],
) -> Completion:
    """Dead links leave a run complete. A bad page, or one that could not be read, does not."""
    what = ROW_NOUNS[request.phase]
    warnings = [*request.notices, *notices, *counts.problems]
    if failed := counts.unfetched + counts.unread:
        warnings.append(
            Notice(f"{counted(failed, what)} failed.", "collect_errors", phase=request.phase)
        )
    if halted_by:
        reason = "spending_cap" if isinstance(halted_by, SpendingCapError) else "model_failed"
        halt = restate(f"{halted_by} The rest waits for the next run.", halted_by)
        return Completion(False, reason, [halt, *warnings])
    if counts.unanswered == counts.tried >= _MIN_UNANSWERED_FOR_OUTAGE:
        return Completion(False, "no_answer", ["No server answered. Check the network.", *warnings])
    if counts.problems:
        return Completion(False, "unread", warnings)
    is_limited = waiting and counts.tried >= request.limit
    return Completion(True, "limit" if is_limited else "none_left", warnings)


def _start_child_jobs(
    connection: sa.Connection, job: Job, request: CollectRequest, tasks: int
) -> None:
    """Queue one for each other worker, as far as there is work for them."""
    if job.background and job.parent_id is None:
        wanted = min(len(live_workers(connection)), tasks // request.workers) - 1
        started = sum(row.status in UNFINISHED for row in _other_jobs(connection, job))
        for _ in range(wanted - started):
            child = add_job(connection, job.user_id, job.kind, job.arguments, parent_id=job.id)
            hand_to_workers(connection, child, f"Queued to help {job.id}.")


def _count_taken_by_others(connection: sa.Connection, job: Job, request: CollectRequest) -> int:
    """How much of the limit the other jobs of the run have used, or are using."""
    if not (others := _other_jobs(connection, job)):
        return 0
    table, running = TABLES[request.phase], set(running_jobs(connection))
    is_taken = table.c.taken_by.in_([row.id for row in others if row.id in running])
    held = connection.execute(sa.select(sa.func.count()).where(is_taken)).scalar_one()
    return held + sum(CollectCounts(**row.checkpoint or {}).tried for row in others)


def _are_others_running(connection: sa.Connection, job: Job) -> bool:
    return not {row.id for row in _other_jobs(connection, job)}.isdisjoint(running_jobs(connection))


def _end_child_jobs(connection: sa.Connection, job: Job, own: CollectCounts) -> CollectCounts:
    """End the child jobs that have not ended, and return the counts of the whole run."""
    unfinished = jobs.update().where(jobs.c.parent_id == job.id, jobs.c.status.in_(UNFINISHED))
    ending = {"status": "completed", "complete": True, "stop_reason": "not_needed"}
    connection.execute(
        unfinished.values(
            **ending, finished_at=utc_now(), lease_owner=None, lease_epoch=jobs.c.lease_epoch + 1
        )
    )
    totals = own.model_dump()
    for row in _other_jobs(connection, job):
        totals = {name: totals[name] + part for name, part in CollectCounts(**row.checkpoint or {})}
    return CollectCounts(**totals)


def _other_jobs(connection: sa.Connection, job: Job) -> list[sa.Row[Any]]:
    """The run's other jobs: this job's parent and siblings, or its children."""
    root = job.parent_id or job.id
    query = sa.select(*jobs.c["id", "status", "checkpoint"]).where(jobs.c.id != job.id)
    return list(connection.execute(query.where((jobs.c.id == root) | (jobs.c.parent_id == root))))
