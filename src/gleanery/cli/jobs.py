"""The commands about jobs: `jobs`, `resume`, `worker` and `usage`."""

import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands
from gleanery.cli.reports import (
    format_cost,
    note_if_no_worker,
    outcome_json,
    report_and_exit,
    run_and_report,
    run_with_progress,
)
from gleanery.cli.screen import Json
from gleanery.cli.session import Concurrency, PlainSession, Session
from gleanery.core.notices import as_notice, describe_notices
from gleanery.core.options import Background, Option
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

commands = Commands()
jobs = commands.add_group("jobs", "List jobs, and follow, cancel or retry one.")

JobId = Annotated[str, typer.Argument(metavar="JOB", help="A job's id, or `latest`.")]
OnlyJob = Annotated[str | None, typer.Argument(help="Only the job with this id.")]

_CANCEL_SECONDS = 15
_POLL_SECONDS = 0.5
_USAGE_COLUMNS = {
    "calls": "calls",
    "failed": "failed",
    "cached": "cached",
    "tokens in": "input_tokens",
    "tokens out": "output_tokens",
}


@jobs.list_command
def list_jobs(
    session: Session,
    status: Annotated[
        str | None, Option("Such as running, failed, interrupted or incomplete.", "STATUS")
    ] = None,
    limit: Annotated[int, Option("Only the newest N.", "N")] = 50,
) -> None:
    """List the jobs, the newest first."""
    workspace = session.workspace
    found, workers = workspace.jobs(status=status, limit=limit), workspace.workers()
    if session.as_json:
        screen.print_items(found.each(screen.with_notices), workers=workers)
        return
    if found:
        screen.print_table(("id", "kind", "status", "progress", "of"), map(_job_row, found))
    names = f": {', '.join(workers)}" if workers else ""
    screen.say(f"{counted(len(found), 'job')} shown. {counted(len(workers), 'worker')}{names}.")


def _job_row(job: Json) -> list[object]:
    subject = job["subject"] or (job["parent_id"] and f"part of {job['parent_id']}")
    return [job["id"], job["kind"], _format_status(job), _format_progress(job), subject]


@jobs.command()
def show(session: Session, job: JobId) -> None:
    """Show a job's status, progress and log."""
    workspace = session.workspace
    found = workspace.job(_resolve_id(workspace, job))
    lines = workspace.job_log(found["id"])
    if session.as_json:
        screen.print_json(screen.with_notices(found) | {"log": lines})
        return
    screen.print_facts(
        {
            "job": f"{found['id']} ({found['kind']})",
            "of": found["subject"],
            "status": _format_status(found),
            "progress": _format_progress(found),
            "runner": found["runner"],
            "part of": found["parent_id"],
        }
    )
    print()
    _print_log(lines)
    for notice in describe_notices(found["warnings"], "cli"):  # the log lacks their hints
        if notice["hint"]:
            print(notice["hint"])


@jobs.command()
def log(
    session: Session,
    job: JobId,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Print new lines until the job ends.")
    ] = False,
) -> None:
    """Print a job's log."""
    workspace = session.workspace
    job_id, printed = _resolve_id(workspace, job), 0
    while True:
        is_last = not follow or workspace.job(job_id)["finished_at"]
        lines = workspace.job_log(job_id)
        if not session.as_json:
            _print_log(lines[printed:])
        printed = len(lines)
        if is_last:
            break
        time.sleep(_POLL_SECONDS)
    if session.as_json:
        screen.print_items(lines)


@jobs.command()
def wait(session: Session, job: JobId) -> None:
    """Show a job's progress until it ends, and exit as its command would have."""
    from gleanery.jobs.outcomes import SimpleProgress

    workspace = session.workspace
    job_id = _resolve_id(workspace, job)
    found: Json = workspace.job(job_id)
    if _is_interrupted(found):
        screen.say("It was interrupted, and waits for `gleanery resume`.")
    elif found["status"] == "queued":
        note_if_no_worker(workspace)
    with screen.progress_bar("Waiting") as show_progress:
        while not found["finished_at"]:
            show_progress(SimpleProgress(**found["progress"] or {"summary": found["status"]}))
            time.sleep(_POLL_SECONDS)
            found = workspace.job(job_id)
    run_and_report(session, lambda on_progress: workspace.wait(job_id))


@jobs.command()
def cancel(session: Session, job: JobId) -> None:
    """End a job. What it has stored is kept."""
    workspace = session.workspace
    job_id = _resolve_id(workspace, job)
    workspace.cancel(job_id)
    workspace.wait(job_id, timeout=_CANCEL_SECONDS)
    found = workspace.job(job_id)
    session.print_if_json(screen.with_notices(found))
    screen.say(f"{job_id} is {_format_status(found)}.")


@jobs.command()
def retry(
    session: Session,
    job: JobId,
    background: Annotated[
        bool | None,
        Option(
            "Run it on a worker, or here. By default, where it ran before.",
            flag="--background/--foreground",
        ),
    ] = None,
) -> None:
    """Run a job that has ended again."""
    workspace = session.workspace
    work = partial(workspace.retry, _resolve_id(workspace, job), background=background)
    run_and_report(session, work)


@commands.command()
def resume(session: Session, job: OnlyJob = None, background: Background = False) -> None:
    """Continue interrupted jobs, with the flags that they were started with."""
    workspace = session.workspace
    work = partial(workspace.resume, job, background=background)
    result = run_with_progress(session, work)
    outcomes = result if isinstance(result, list) else [result]  # Ctrl-C gives a single one
    for index, outcome in enumerate(outcomes):
        if sys.stdin.isatty() and "password_needed" in (
            as_notice(w).code for w in outcome.warnings
        ):
            again = run_with_progress(session, partial(workspace.resume, outcome.job_id))
            outcomes[index] = again[0] if isinstance(again, list) else again
    session.print_if_json({"runs": [outcome_json(outcome) for outcome in outcomes]})
    if not outcomes:
        screen.say("There is nothing to resume.")
    if queued := [outcome.job_id for outcome in outcomes if outcome.stop_reason == "queued"]:
        screen.say(f"Queued: {', '.join(queued)}.")
        note_if_no_worker(workspace)
    ran_here = [outcome for outcome in outcomes if outcome.job_id not in queued]
    report_and_exit(workspace, ran_here, preview=not session.as_json)


@commands.command()
def worker(
    session: PlainSession,
    concurrency: Concurrency = 8,
    until_idle: Annotated[bool, Option("Exit once no job is left.")] = False,
) -> None:
    """Run queued and scheduled jobs, until Ctrl-C."""
    screen.show_log()
    session.workspace.work(concurrency=concurrency, until_idle=until_idle)


@commands.command()
def usage(session: Session, job: OnlyJob = None) -> None:
    """Show the calls made to language models, and what they cost."""
    found = session.workspace.usage(job)
    if session.as_json:
        screen.print_json(found)
    else:
        print_usage(found)


def print_usage(usage: Json) -> None:
    models, budget = usage["models"], usage["budget"]
    if not models:
        screen.say("No language model has been called.")
        return
    totals = [{**usage, "model": "total"}] if len(models) > 1 else []
    rows = (
        [row["model"], *(f"{row[key]:,}" for key in _USAGE_COLUMNS.values()), format_cost(row)]
        for row in (*models, *totals)
    )
    screen.print_table(["model", *_USAGE_COLUMNS, "cost"], rows)
    screen.say(f"${budget['used']:.4f} of the ${budget['limit']:g} cap for 24 hours is used.")
    if usage["unpriced_calls"]:
        screen.say("Where a model's price is unknown, GLEANERY_MODEL_PRICES can state it.")


def _resolve_id(workspace: "Workspace", reference: str) -> str:
    """`latest` stands for the newest job that is not part of another."""
    if reference != "latest":
        return reference
    top_level = (job["id"] for job in workspace.jobs(limit=100) if not job["parent_id"])
    return next(top_level, reference)


def _is_interrupted(job: Json) -> bool:
    return job["status"] == "queued" and not job["background"]


def _format_status(job: Json) -> str:
    if job["cancel_requested"]:
        return "being cancelled"
    if job["status"] == "completed" and not job["complete"]:
        return f"incomplete ({job['stop_reason']})"
    return "interrupted" if _is_interrupted(job) else str(job["status"])


def _format_progress(job: Json) -> str | None:
    if not (progress := job["progress"]):
        return None
    is_partial = progress["fraction"] is not None and not job["finished_at"]
    return str(progress["summary"]) + (f" ({progress['fraction']:.0%})" if is_partial else "")


def _print_log(lines: Sequence[Json]) -> None:
    for line in lines:
        print(line["at"], line["message"], flush=True)
