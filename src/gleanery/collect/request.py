"""What a job of `collect` or `classify` stores about itself: its arguments and its counts."""

from typing import Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel

from gleanery.collect.options import DEFAULT_HTML_TOKENS, DEFAULT_RELEVANCY
from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_WORKERS
from gleanery.fetch.execution import Execution
from gleanery.store.schema import classify_candidates, collect_sources, jobs

Phase = Literal["collect", "classify"]
"""Also the kinds of job."""

TABLES: dict[Phase, sa.Table] = {"collect": collect_sources, "classify": classify_candidates}
BLOCKED = ("blocked", "login")
"""The values of `page_status` for a page that the site holds back."""


class CollectRequest(BaseModel):
    phase: Phase
    limit: int
    workers: int
    execution: Execution
    proxy: str | None
    model: str | None
    notices: list[str]
    asked_at: str
    """A retry or a refresh takes only what was last tried before this."""
    retry_errors: bool = False
    refresh: bool = False
    label: str | None = None
    relevancy: float = DEFAULT_RELEVANCY
    max_html_tokens: int = DEFAULT_HTML_TOKENS


class CollectCounts(BaseModel):
    """What one job has done so far."""

    done: int = 0
    unfetched: int = 0
    unanswered: int = 0
    """Those of the unfetched for which no server answered at all."""
    unread: int = 0
    """Those that were fetched, but could not be read or judged."""
    rescored: int = 0
    links: int = 0
    promoted: int = 0
    problems: list[str] = []
    """The first few failures that make the run incomplete."""

    @property
    def tried(self) -> int:
        return self.done + self.unfetched + self.unread


def latest_relevancy(connection: sa.Connection) -> float:
    """The threshold of the last run of `collect`."""
    runs = sa.select(jobs.c.arguments).where(jobs.c.kind == "collect")
    arguments = connection.scalar(runs.order_by(jobs.c.created_at.desc()).limit(1))
    return CollectRequest(**arguments).relevancy if arguments else DEFAULT_RELEVANCY


def check_phase(phase: object) -> Phase:
    for known in TABLES:
        if phase == known:
            return known
    raise UsageError(f"There is no phase {phase!r}. Use {' or '.join(get_args(Phase))}.")


def check_workers(workers: object) -> int:
    if type(workers) is not int or not 1 <= workers <= MAX_WORKERS:
        raise UsageError(f"workers must be a whole number from 1 to {MAX_WORKERS}.")
    return workers


def check_relevancy(relevancy: object) -> float:
    is_number = not isinstance(relevancy, bool)
    if not (is_number and isinstance(relevancy, int | float) and 0 <= relevancy <= 1):
        raise UsageError(f"The relevancy must be a number from 0 to 1, not {relevancy!r}.")
    return float(relevancy)
