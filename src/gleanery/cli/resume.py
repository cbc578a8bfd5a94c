"""`gleanery resume`."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.collect import report_collection
from gleanery.cli.crawl_report import report_crawl
from gleanery.cli.options import FAILED, INCOMPLETE, AsJson, Db, open_workspace
from gleanery.cli.report import outcome_json, report_run
from gleanery.cli.similarity import report_comparison

# By the name of the outcome's class. Each is called as `report(workspace, outcome, preview=...)`.
_REPORTS: dict[str, Callable[..., None]] = {
    "Run": report_run,
    "Collection": report_collection,
    "Crawl": report_crawl,
    "Comparison": report_comparison,
}


def resume(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(help="One job's id. Without it, all.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Go on with interrupted work, under the flags that it was started with."""
    from gleanery.jobs.outcomes import Interrupted

    workspace = open_workspace(context, db)
    try:
        with screen.progress_bar() as on_progress:
            outcomes = workspace.resume(job, on_progress=on_progress)
    except Interrupted as interruption:
        outcomes = [interruption.outcome]
    if as_json:
        screen.print_json({"runs": [outcome_json(outcome) for outcome in outcomes]})
    for outcome in outcomes:
        _REPORTS[type(outcome).__name__](workspace, outcome, preview=not as_json)
    if not outcomes:
        screen.say("There is nothing to resume.")
    if any(map(_has_failed, outcomes)):
        raise typer.Exit(FAILED)
    raise typer.Exit(0 if all(outcome.complete for outcome in outcomes) else INCOMPLETE)


def _has_failed(outcome: Any) -> bool:
    """A run that an error ended is only incomplete if it has rows."""
    return outcome.stop_reason == "error" and not getattr(outcome, "items", 0)
