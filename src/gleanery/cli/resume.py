"""`gleanery resume`."""

from functools import partial
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Background, Db, open_workspace
from gleanery.cli.outcomes import report_and_exit
from gleanery.cli.seeing_through import note_if_no_worker, outcome_json, see_through


def resume(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(help="One job's id. Without it, all.")] = None,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Go on with interrupted work, under the flags that it was started with."""
    workspace = open_workspace(context, db)
    got = see_through(workspace, partial(workspace.resume, job, background=background), as_json)
    outcomes = got if isinstance(got, list) else [got]
    if as_json:
        screen.print_json({"runs": [outcome_json(outcome) for outcome in outcomes]})
    if not outcomes:
        screen.say("There is nothing to resume.")
    if queued := [outcome.job_id for outcome in outcomes if outcome.stop_reason == "queued"]:
        screen.say(f"Queued: {', '.join(queued)}.")
        note_if_no_worker(workspace)
    report_and_exit(workspace, [one for one in outcomes if one.job_id not in queued], as_json)
