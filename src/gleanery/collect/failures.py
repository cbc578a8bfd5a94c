"""What a failure means for its row, and for the run."""

from typing import Any

from gleanery.collect.backlog import Task
from gleanery.collect.request import BLOCKED, Checkpoint
from gleanery.core.errors import FetchError, GleaneryError
from gleanery.core.text import clean
from gleanery.extract.links.preprocessing import Stats
from gleanery.fetch.errors import BROKE_OFF, BadPageError, HostPausedError, TransientError
from gleanery.html.page_status import Status

_GONE = (404, 410)
_PROBLEMS_TOLD = 3


def failed_row(task: Task, error: Exception, stats: Stats | None) -> dict[str, Any]:
    """The columns to write. A row with a `page_status` is fetched again by the next run."""
    if not task.fetches:
        return {}
    page_status, cause = _page_status(error), _cause(error)
    if task.row.status == "done":  # what an earlier run got stays
        return {"error": f"It could not be refreshed: {cause}", "page_status": page_status}
    unread = "extract_error" if task.phase == "collect" else "classify_error"
    is_blocked_hub = task.phase == "collect" and page_status in BLOCKED
    return {
        "status": "scrape_error" if isinstance(error, FetchError) else unread,
        "error": cause,
        "page_status": page_status,
        "preprocessing_stats": stats,
        "data": _blocked_hub(task.row.url, cause) if is_blocked_hub else None,
    }


def count_failure(counts: Checkpoint, task: Task, error: Exception) -> None:
    """A run with `problems` is incomplete."""
    if isinstance(error, FetchError):
        counts.unfetched += 1
        counts.unanswered += _is_transient(error) and _page_status(error) is None
    else:
        counts.unread += task.fetches
    if not _is_dead_link(task, error) and len(counts.problems) < _PROBLEMS_TOLD:
        counts.problems.append(f"{task.row.url}: {_cause(error)}")


def _is_dead_link(task: Task, error: Exception) -> bool:
    """Whether the page is gone, or was never to be had: no later run would do better."""
    if not isinstance(error, FetchError):
        return False
    if error.status in _GONE or task.row.status == "done":
        return error.status in _GONE
    page_status = _page_status(error)
    return page_status is None or (page_status == "login" and task.phase == "classify")


def _page_status(error: Exception) -> Status | None:
    """What the site sent in place of the page, unless that was a plain refusal or nothing."""
    if isinstance(error, BadPageError):
        return error.judgement.status
    if not isinstance(error, FetchError):
        return None
    if isinstance(error, HostPausedError) or error.status == 429:
        return "rate_limited"
    if error.reason.startswith(BROKE_OFF):
        return "cut_off"
    return "error" if error.status and _is_transient(error) else None


def _is_transient(error: FetchError) -> bool:
    causes = (error, error.__cause__, getattr(error.__cause__, "__cause__", None))
    return any(isinstance(cause, TransientError) for cause in causes)


def _blocked_hub(url: str, cause: str) -> dict[str, Any]:
    return {
        "title": url,
        "kind": "blocked_content",
        "collection_quality_score": 0.0,
        "comments": f"No links were taken: {cause}.",
    }


def _cause(error: Exception) -> str:
    is_known = isinstance(error, GleaneryError)
    text = getattr(error, "reason", error) if is_known else f"{type(error).__name__}: {error}"
    return clean(str(text))
