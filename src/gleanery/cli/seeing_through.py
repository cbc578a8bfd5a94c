"""Runs a command's job with a progress bar, or queues it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import typer

from gleanery.cli import screen

if TYPE_CHECKING:
    from gleanery.workspace import Workspace


def see_through(
    workspace: "Workspace", work: Callable[..., Any], as_json: bool, start: str = "Starting"
) -> Any:
    """The outcome of a verb, also if Ctrl-C parks it. If it was queued, the command ends here."""
    from gleanery.jobs.outcomes import QUEUED, Interrupted

    try:
        with screen.progress_bar(start) as on_progress:
            outcome = work(on_progress=on_progress)
    except Interrupted as interruption:
        return interruption.outcome
    if getattr(outcome, "stop_reason", None) != QUEUED:
        return outcome
    if as_json:
        screen.print_json(outcome_json(outcome) | {"status": "queued"})
    else:
        print(outcome.job_id)
    screen.say(f"Queued. To follow it: gleanery jobs wait {outcome.job_id}")
    note_if_no_worker(workspace)
    raise typer.Exit


def note_if_no_worker(workspace: "Workspace") -> None:
    if not workspace.workers():
        screen.say("No worker is running. `gleanery worker` starts one.")


def outcome_json(outcome: Any) -> dict[str, Any]:
    return screen.with_notices(asdict(outcome) | {"complete": outcome.complete})
