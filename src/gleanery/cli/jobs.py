"""`gleanery jobs` and `gleanery embed`."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Background, Db, is_bare, open_workspace
from gleanery.cli.outcomes import report_and_exit
from gleanery.cli.seeing_through import note_if_no_worker, outcome_json, see_through
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

Json = dict[str, Any]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="Its id, or `latest`.")]
Status = Annotated[
    str | None,
    typer.Option(
        "--status", metavar="STATUS", help="As running, failed, interrupted or incomplete."
    ),
]
Limit = Annotated[int, typer.Option("--limit", metavar="N", help="Only the newest N.")]

_CANCEL_SECONDS = 15

jobs = typer.Typer(help="List jobs, and follow, cancel or retry one.")


@jobs.callback(invoke_without_command=True)
def bare(
    context: typer.Context,
    status: Status = None,
    limit: Limit = 50,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    if is_bare(context):
        list_all(context, status, limit, as_json)


@jobs.command("list")
def list_all(
    context: typer.Context,
    status: Status = None,
    limit: Limit = 50,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the jobs, the newest first."""
    workspace = open_workspace(context, db)
    found, workers = workspace.jobs(status=status, limit=limit), workspace.workers()
    if as_json:
        screen.print_items(found, workers=workers)
        return
    if found:
        rows = ([j["id"], j["kind"], _state(j), _progress(j), _subject(j)] for j in found)
        screen.print_table(("id", "kind", "status", "progress", "of"), rows)
    names = f": {', '.join(workers)}" * bool(workers)
    screen.say(f"{counted(len(found), 'job')} shown. {counted(len(workers), 'worker')}{names}.")


@jobs.command()
def show(context: typer.Context, job: JobId, as_json: AsJson = False, db: Db = None) -> None:
    """Show a job's status, progress and log."""
    workspace = open_workspace(context, db)
    found = workspace.job(job_id := _id(workspace, job))
    if as_json:
        screen.print_json(found | {"log": workspace.job_log(job_id)})
        return
    screen.print_facts(
        {
            "job": f"{found['id']} ({found['kind']})",
            "of": found["subject"],
            "status": _state(found),
            "progress": _progress(found),
            "runner": found["runner"],
            "part of": found["parent_id"],
        }
    )
    print()
    _print_lines(workspace.job_log(job_id))


@jobs.command()
def log(
    context: typer.Context,
    job: JobId,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until it ends.")] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Print a job's log."""
    workspace = open_workspace(context, db)
    job_id, printed = _id(workspace, job), 0
    while True:
        is_last = not follow or workspace.job(job_id)["finished_at"]
        lines = workspace.job_log(job_id)
        _print_lines([] if as_json else lines[printed:])
        printed = len(lines)
        if is_last:
            break
        time.sleep(0.5)
    if as_json:
        screen.print_items(lines)


@jobs.command()
def wait(context: typer.Context, job: JobId, as_json: AsJson = False, db: Db = None) -> None:
    """Show a job's progress until it ends, and exit as its command would have."""
    from gleanery.jobs.outcomes import SimpleProgress

    workspace = open_workspace(context, db)
    found = workspace.job(job_id := _id(workspace, job))
    if found["status"] == "queued" and not found["background"]:
        screen.say("It was interrupted, and waits for `gleanery resume`.")
    elif found["status"] == "queued":
        note_if_no_worker(workspace)
    with screen.progress_bar("Waiting") as show_progress:
        while not (found := workspace.job(job_id))["finished_at"]:
            show_progress(SimpleProgress(**found["progress"] or {"summary": found["status"]}))
            time.sleep(0.5)
    _conclude(workspace, lambda on_progress: workspace.wait(job_id), as_json)


@jobs.command()
def cancel(context: typer.Context, job: JobId, as_json: AsJson = False, db: Db = None) -> None:
    """End a job. What it has stored is kept."""
    workspace = open_workspace(context, db)
    workspace.cancel(job_id := _id(workspace, job))
    workspace.wait(job_id, timeout=_CANCEL_SECONDS)
    found = workspace.job(job_id)
    if as_json:
        screen.print_json(found)
    screen.say(f"{job_id} is {_state(found)}.")


@jobs.command()
def retry(
    context: typer.Context,
    job: JobId,
    background: Annotated[
        bool | None,
        typer.Option(
            "--background/--foreground", help="Where. Else as before.", show_default=False
        ),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Try a job that has ended again."""
    workspace = open_workspace(context, db)
    work = partial(workspace.retry, _id(workspace, job), background=background)
    _conclude(workspace, work, as_json)


def embed(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(help="A dataset's id, or a recipe's name.")],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Make and keep the embeddings of a dataset's rows."""
    workspace = open_workspace(context, db)
    _conclude(workspace, partial(workspace.embed, dataset, background=background), as_json)


def _conclude(workspace: "Workspace", work: Callable[..., Any], as_json: bool) -> NoReturn:
    outcome = see_through(workspace, work, as_json)
    if as_json:
        screen.print_json(outcome_json(outcome))
    report_and_exit(workspace, [outcome], as_json)


def _id(workspace: "Workspace", named: str) -> str:
    if named != "latest":
        return named
    own = (job["id"] for job in workspace.jobs(limit=100) if not job["parent_id"])
    return next(own, named)


def _state(job: Json) -> str:
    if job["cancel_requested"]:
        return "being cancelled"
    if job["status"] == "completed" and not job["complete"]:
        return f"incomplete ({job['stop_reason']})"
    is_parked = job["status"] == "queued" and not job["background"]
    return "interrupted" if is_parked else str(job["status"])


def _subject(job: Json) -> str | None:
    return job["subject"] or (job["parent_id"] and f"part of {job['parent_id']}")


def _progress(job: Json) -> str | None:
    if not (progress := job["progress"]):
        return None
    is_partial = progress["fraction"] is not None and not job["finished_at"]
    return str(progress["summary"]) + (f" ({progress['fraction']:.0%})" if is_partial else "")


def _print_lines(lines: list[Json]) -> None:
    for line in lines:
        print(line["at"], line["message"], flush=True)
