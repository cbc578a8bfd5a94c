"""Tells how jobs of any kind came out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.collect import report_collection
from gleanery.cli.crawl_report import report_crawl
from gleanery.cli.options import FAILED, INCOMPLETE
from gleanery.cli.report import report_model_use, report_run
from gleanery.cli.similarity import report_comparison

if TYPE_CHECKING:
    from gleanery.jobs.outcomes import JobOutcome
    from gleanery.scrape.drafts import Draft
    from gleanery.workspace import Workspace


def _report_plain(workspace: "Workspace", outcome: "JobOutcome", *, preview: bool) -> None:
    for warning in outcome.warnings:
        (screen.complain if _has_failed(outcome) else screen.warn)(warning)
    report_model_use(workspace, outcome.job_id)
    style = ("green", "Complete: ") if outcome.complete else ("red", "Incomplete: ")
    if not _has_failed(outcome):
        screen.say(f"{outcome.kind}: {outcome.summary or outcome.stop_reason}.", *style)


def _report_draft(workspace: "Workspace", draft: "Draft", *, preview: bool) -> None:
    for warning in draft.warnings:
        screen.warn(warning)
    screen.say(f"Found {len(draft.fields)} fields at {draft.url}.")


# By the name of the outcome's class. Each is called as `report(workspace, outcome, preview=...)`.
_REPORTS: dict[str, Callable[..., None]] = {
    "Run": report_run,
    "Collection": report_collection,
    "Crawl": report_crawl,
    "Comparison": report_comparison,
    "Draft": _report_draft,
    "JobOutcome": _report_plain,
}


def report_and_exit(workspace: "Workspace", outcomes: list[Any], as_json: bool) -> NoReturn:
    for outcome in outcomes:
        _REPORTS[type(outcome).__name__](workspace, outcome, preview=not as_json)
    if any(map(_has_failed, outcomes)):
        raise typer.Exit(FAILED)
    raise typer.Exit(0 if all(outcome.complete for outcome in outcomes) else INCOMPLETE)


def _has_failed(outcome: Any) -> bool:
    """A run that an error ended is only incomplete if it has rows."""
    return outcome.stop_reason == "error" and not getattr(outcome, "items", 0)
