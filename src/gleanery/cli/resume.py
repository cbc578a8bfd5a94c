"""`gleanery resume`."""

from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.options import FAILED, INCOMPLETE, AsJson, Db, open_workspace
from gleanery.cli.report import report_run, run_json


def resume(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(help="One job's id. Without it, all.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Go on with interrupted work, under the flags that it was started with."""
    from gleanery.recipes.outcome import Interrupted

    workspace = open_workspace(context, db)
    try:
        with screen.progress_bar() as on_progress:
            runs = workspace.resume(job, on_progress=on_progress)
    except Interrupted as interruption:
        runs = [interruption.run]
    if as_json:
        screen.print_json({"runs": [run_json(run) for run in runs]})
    for run in runs:
        report_run(workspace, run, preview=not as_json)
    if not runs:
        screen.say("There is nothing to resume.")
    if any(run.stop_reason == "error" and not run.items for run in runs):
        raise typer.Exit(FAILED)
    raise typer.Exit(0 if all(run.complete for run in runs) else INCOMPLETE)
